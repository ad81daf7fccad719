#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "flitwise/topology/canonical/colored_graph.hpp"

namespace flitwise {

/// An ordered partition of the vertices of a graph into cells, kept equitable by colour refinement:
/// the vertices of one cell have the same edge colours to each cell. The cells and their order do
/// not depend on the vertex numbering. Each refinement takes O(m log n) time at most.
class OrderedPartition {
 public:
  /// One hash per cell split. Isomorphic refinements have equal traces.
  using Trace = std::vector<std::uint64_t>;

  /// The coarsest equitable refinement of the vertex colours, which keeps their ascending order.
  /// `graph` must outlive the partition.
  explicit OrderedPartition(const ColoredGraph& graph);

  /// Moves `vertex` to a cell of its own, at the start of its current cell, and refines.
  void individualize_vertex(int vertex);
  /// Replaces `min_trace` with the trace of `individualize_vertex(vertex)` if that is
  /// lexicographically smaller or `min_trace` is empty. Returns the order of the new trace relative
  /// to the previous `min_trace`. Leaves the cells unchanged.
  std::strong_ordering update_min_trace(int vertex, Trace& min_trace);

  /// All vertices, cell by cell. The order within a cell is arbitrary.
  const std::vector<int>& get_vertices() const { return vertices_; }
  std::span<const int> get_cell_vertices(int vertex) const {
    const Cell& cell = cells_[cell_by_vertex_[vertex]];
    return std::span(vertices_).subspan(cell.begin, cell.end - cell.begin);
  }
  /// The index in `get_vertices()` at which the cell of `vertex` starts.
  int get_cell_offset(int vertex) const { return cells_[cell_by_vertex_[vertex]].begin; }
  /// The number of edges that all refinements have visited.
  std::int64_t get_work() const { return work_; }

 private:
  struct Cell {
    int begin = 0;
    int end = 0;
    int parent = 0;  ///< the cell from whose start this one was split
    bool is_queued = false;
  };

  /// Stops early if `trace_` becomes greater than `max_trace`, unless that is empty.
  void individualize_and_refine(int vertex, const Trace& max_trace);
  void refine_cells(const Trace& max_trace);
  /// Splits the cells of `touched_vertices_` by `signatures_`, and clears both.
  void split_touched_cells();
  /// `vertices` belong to one cell, and are sorted by signature.
  void split_cell(std::span<const int> vertices);
  void enqueue_cell(int cell);

  const ColoredGraph& graph_;
  std::vector<int> vertices_;
  std::vector<int> index_by_vertex_;
  std::vector<int> cell_by_vertex_;
  std::vector<Cell> cells_;
  std::vector<int> splitter_queue_;
  /// For each vertex, a hash of its edge colours to the current splitter; 0 if it has no such edge.
  std::vector<std::uint64_t> signatures_;
  std::vector<int> touched_vertices_;
  Trace trace_;
  std::int64_t work_ = 0;
};

}  // namespace flitwise

#include "flitwise/study/search/enumeration.hpp"

#include <algorithm>
#include <array>
#include <cstddef>
#include <numeric>
#include <utility>

namespace flitwise {
namespace {

constexpr int max_enumerated_node_count = 16;

/// Orderly generation: backtracks over adjacency matrices and accepts only the canonical
/// (lexicographically largest) matrix of each graph, so no pairwise isomorphism test is needed.
class GraphEnumerator {
 public:
  GraphEnumerator(const DegreeSequence& sequence, std::int64_t max_step_count)
      : gpu_count_(sequence.gpu_count),
        node_count_(static_cast<int>(sequence.degrees.size())),
        remaining_steps_(max_step_count) {
    std::ranges::copy(sequence.degrees, free_ports_.begin());
    for (int node = 1; node < node_count_; ++node) {
      const bool is_new_cell = node == gpu_count_ || free_ports_[node] != free_ports_[node - 1];
      cells_[0][node] = cells_[0][node - 1] + is_new_cell;
    }
  }

  std::optional<std::vector<CandidateGraph>> run_enumeration() {
    assign_entry(0, 1);
    if (remaining_steps_ < 0) return std::nullopt;
    return std::move(graphs_);
  }

 private:
  using Row = std::array<int, max_enumerated_node_count>;

  /// Recurses over every feasible multiplicity of the upper-triangle entry (`row`, `column`).
  void assign_entry(int row, int column) {
    if (--remaining_steps_ < 0) return;
    if (column == node_count_) return complete_row(row);
    int max_count = std::min(free_ports_[row], free_ports_[column]);
    // In a canonical matrix, the entries of a row are non-increasing within each cell.
    if (column > row + 1 && cells_[row][column] == cells_[row][column - 1]) {
      max_count = std::min(max_count, adjacency_[row][column - 1]);
    }
    const int later_free_ports =
        std::accumulate(&free_ports_[column] + 1, free_ports_.data() + node_count_, 0);
    for (int count = std::max(0, free_ports_[row] - later_free_ports); count <= max_count;
         ++count) {
      set_multiplicity(row, column, count);
      assign_entry(row, column + 1);
      set_multiplicity(row, column, 0);
    }
  }

  void set_multiplicity(int first, int second, int count) {
    free_ports_[first] -= count - adjacency_[first][second];
    free_ports_[second] -= count - adjacency_[first][second];
    adjacency_[first][second] = adjacency_[second][first] = count;
  }

  /// Refines the column partition by the entries of `row`, and continues with the next row.
  void complete_row(int row) {
    if (free_ports_[row] > 0) return;
    if (row == node_count_ - 1) return add_graph_if_canonical();
    for (int column = row + 2; column < node_count_; ++column) {
      const bool is_new_cell = cells_[row][column] != cells_[row][column - 1] ||
                               adjacency_[row][column] != adjacency_[row][column - 1];
      cells_[row + 1][column] = cells_[row + 1][column - 1] + is_new_cell;
    }
    assign_entry(row + 1, row + 2);
  }

  void add_graph_if_canonical() {
    Row identity;
    std::ranges::iota(identity, 0);
    if (!is_connected() || has_larger_permutation(identity, 0)) return;
    CandidateGraph& graph = graphs_.emplace_back(CandidateGraph{gpu_count_, node_count_});
    for (int row = 0; row < node_count_; ++row) {
      for (int column = row + 1; column < node_count_; ++column) {
        graph.links.insert(graph.links.end(), adjacency_[row][column], {row, column});
      }
    }
  }

  /// Breadth-first search from node 0.
  bool is_connected() const {
    std::vector<int> visited{0};
    for (std::size_t i = 0; i < visited.size(); ++i) {
      for (int node = 0; node < node_count_; ++node) {
        if (adjacency_[visited[i]][node] > 0 && !std::ranges::contains(visited, node)) {
          visited.push_back(node);
        }
      }
    }
    return std::ssize(visited) == node_count_;
  }

  /// True if reordering `permutation` from index `row` onward yields a lexicographically larger
  /// matrix. Under `permutation`, the rows before `row` must equal those of `adjacency_`.
  bool has_larger_permutation(const Row& permutation, int row) {
    if (row == node_count_ - 1 || --remaining_steps_ < 0) return false;
    const Row& cells = cells_[row];
    for (int pivot = row; pivot < node_count_ && cells[pivot] == cells[row]; ++pivot) {
      Row next = permutation;
      std::swap(next[row], next[pivot]);
      const Row& counts = adjacency_[next[row]];
      // Insertion sort of each cell by descending multiplicity, which maximizes the permuted row.
      for (int i = row + 2; i < node_count_; ++i) {
        for (int j = i;
             j > row + 1 && cells[j] == cells[j - 1] && counts[next[j]] > counts[next[j - 1]];
             --j) {
          std::swap(next[j], next[j - 1]);
        }
      }
      int column = row + 1;
      while (column < node_count_ && counts[next[column]] == adjacency_[row][column]) ++column;
      const bool is_larger = column < node_count_ ? counts[next[column]] > adjacency_[row][column]
                                                  : has_larger_permutation(next, row + 1);
      if (is_larger) return true;
    }
    return false;
  }

  int gpu_count_;
  int node_count_;
  std::int64_t remaining_steps_;
  Row free_ports_{};
  std::array<Row, max_enumerated_node_count> adjacency_{};  ///< link multiplicities
  /// `cells_[row][column]` is a partition cell ID. Adjacent columns share a cell if their nodes
  /// have the same kind, the same degree and equal entries in all rows before `row`.
  std::array<Row, max_enumerated_node_count> cells_{};
  std::vector<CandidateGraph> graphs_;
};

}  // namespace

std::optional<std::vector<CandidateGraph>> enumerate_graphs(const DegreeSequence& sequence,
                                                            std::int64_t max_step_count) {
  if (sequence.degrees.size() > max_enumerated_node_count) return std::nullopt;
  return GraphEnumerator(sequence, max_step_count).run_enumeration();
}

}  // namespace flitwise

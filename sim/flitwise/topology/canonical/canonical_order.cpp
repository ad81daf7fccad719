#include "flitwise/topology/canonical/canonical_order.hpp"

#include <algorithm>
#include <compare>
#include <cstdint>
#include <ranges>
#include <span>

#include "flitwise/core/random_stream.hpp"
#include "flitwise/topology/canonical/ordered_partition.hpp"

namespace flitwise {
namespace {

/// After this much work, a large cell is sampled first. If all samples have the same trace, the
/// cell is assumed to be an orbit, which keeps the search near-linear on large symmetric graphs.
constexpr std::int64_t max_exhaustive_work = 400'000;
constexpr int orbit_sample_count = 12;

/// The vertex with the smallest trace in the cell of `first_vertex`, which wins a tie.
int select_vertex(OrderedPartition& partition, int first_vertex, RandomStream& random) {
  OrderedPartition::Trace min_trace;
  partition.update_min_trace(first_vertex, min_trace);
  int best_vertex = first_vertex;
  bool has_distinct_traces = false;
  const auto evaluate_vertex = [&](int vertex) {
    const std::strong_ordering order = partition.update_min_trace(vertex, min_trace);
    if (std::is_lt(order)) best_vertex = vertex;
    has_distinct_traces |= std::is_neq(order);
  };
  const std::span<const int> cell = partition.get_cell_vertices(first_vertex);
  if (std::ssize(cell) > orbit_sample_count) {
    const std::int64_t initial_work = partition.get_work();
    for (int i = 0; i < orbit_sample_count; ++i) evaluate_vertex(cell[random.below(cell.size())]);
    const std::int64_t expected_work =
        (partition.get_work() - initial_work) * std::ssize(cell) / orbit_sample_count;
    if (!has_distinct_traces && partition.get_work() + expected_work > max_exhaustive_work) {
      return first_vertex;
    }
  }
  // An evaluation permutes the cell, so the loop needs a copy.
  for (const int vertex : std::vector(std::from_range, cell)) {
    if (vertex != first_vertex) evaluate_vertex(vertex);
  }
  return best_vertex;
}

}  // namespace

std::vector<int> compute_canonical_order(const ColoredGraph& graph, int prefix_size) {
  constexpr int max_scanned_vertices = 128;
  OrderedPartition partition(graph);
  RandomStream random(0, "orbit samples");
  for (int index = 0; index < prefix_size; ++index) {
    const std::span<const int> cell = partition.get_cell_vertices(partition.get_vertices()[index]);
    if (cell.size() == 1) continue;
    // Among symmetric vertices, those with low numbers come first.
    const int first_vertex = std::ranges::min(cell | std::views::take(max_scanned_vertices));
    partition.individualize_vertex(select_vertex(partition, first_vertex, random));
  }
  return partition.get_vertices();
}

}  // namespace flitwise

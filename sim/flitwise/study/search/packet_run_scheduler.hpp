#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <vector>

namespace flitwise {

/// A graph with one routing algorithm. Times are per byte, and infinite for a failed run.
struct SearchTrial {
  double score = 0;  ///< identifies the graph; see `are_scores_equal`
  /// Trials of one group are assumed to have a similar ratio of `packet_time` to `flow_time`.
  std::size_t group = 0;
  double flow_time = 0;
  std::optional<double> packet_time;  ///< unset until the packet-fidelity run
};

/// Returns the index of the fastest trial of each graph by `packet_time`, fastest first. Omits the
/// trials without a `packet_time`.
std::vector<std::size_t> rank_distinct_graphs(std::span<const SearchTrial> trials);

/// Returns the indices of up to `max_batch_size` trials to simulate next at packet fidelity, or
/// none if no trial is predicted to come near the `graph_count` fastest graphs.
///
/// Flow fidelity does not model back-pressure, whose cost depends on the switches and the routing
/// algorithm. The prediction is therefore `flow_time` multiplied by the lowest ratio measured in
/// the trial's group. A group without a measurement has the ratio 1, and gets one run per batch.
std::vector<std::size_t> select_packet_batch(std::span<const SearchTrial> trials,
                                             std::size_t graph_count, std::size_t max_batch_size);

}  // namespace flitwise

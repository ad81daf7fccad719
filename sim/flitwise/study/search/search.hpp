#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "flitwise/study/run_summary.hpp"
#include "flitwise/study/runner.hpp"
#include "flitwise/study/search/search_plan.hpp"

namespace flitwise {

/// The maximum time of a finalist, relative to the fastest baseline.
inline constexpr double max_finalist_slowdown = 1.1;

/// A topology that the search simulated at flow fidelity, then confirmed at `SearchPlan::fidelity`.
struct SearchCandidate {
  std::string name;
  Value topology;
  std::shared_ptr<const Machine> machine;
  std::string routing_algorithm;
  int switch_count = 0;
  int diameter = 0;
  /// The run time if the workload's full-mesh traffic matrix loaded all channels equally.
  /// Collectives may be faster, because their traffic matrix depends on the topology.
  Time balanced_load_time{};
  RunSummary flow_run;
  RunSummary confirmed_run;
  std::vector<double>
      channel_utilization;  ///< utilization in `confirmed_run`, indexed by `ChannelId`

  /// Returns the time per byte of `baseline` divided by that of this candidate, in `confirmed_run`.
  double get_speedup_over(const SearchCandidate& baseline) const;
};

struct SearchResult {
  bool exhaustive = true;  ///< true if every graph was scored, up to isomorphism
  std::int64_t scored_graph_count = 0;
  std::size_t flow_run_count = 0;
  std::size_t packet_run_count = 0;
  std::vector<SearchCandidate> finalists;  ///< fastest first; may include baseline graphs
  /// The number of graphs that `max_finalist_slowdown` excludes from `finalists`.
  std::size_t omitted_finalist_count = 0;
  std::vector<SearchCandidate> baselines;  ///< matching built-in machines, then the fastest torus
};

/// Scores graphs by estimated channel load, simulates the best at flow fidelity with each routing
/// algorithm, and ranks the best of those at `plan.fidelity`. The result does not depend on the
/// thread count of `runner`.
SearchResult search_topologies(const SearchPlan& plan, Runner& runner);

}  // namespace flitwise

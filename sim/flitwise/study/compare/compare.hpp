#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "flitwise/study/run_summary.hpp"
#include "flitwise/study/runner.hpp"
#include "flitwise/topology/analysis/cuts.hpp"
#include "flitwise/topology/analysis/failures.hpp"

namespace flitwise {

/// One topology of a comparison. `link_count`, `switch_count` and `cost` cover only the inter-GPU
/// fabric.
struct ComparedMachine {
  std::string name;  ///< unique within the comparison
  std::shared_ptr<const Machine> machine;
  std::size_t link_count = 0;  ///< each link occupies two ports
  std::size_t switch_count = 0;
  std::optional<double> cost;  ///< unset if the comparison has no `prices`
  UniformLoad load;
  Bisection bisection;
  std::optional<SingleFailure> worst_failure;
  std::vector<RunSummary> runs;  ///< indexed by workload
  /// True if no other topology Pareto-dominates this one in `cost` and the time per byte of every
  /// workload. `link_count` replaces `cost` if that is unset.
  bool on_pareto_front = false;
  /// Pareto optimality in cost and the time per byte of a single workload, indexed by workload.
  std::vector<bool> on_workload_front;
};

struct Comparison {
  std::string name;
  std::uint64_t seed = 1;
  std::vector<std::string> workloads;
  std::vector<ComparedMachine> machines;
};

/// Validates every combination of topology and workload in `definition`, then simulates each one.
Comparison compare_topologies(const Value& definition, Runner& runner);

}  // namespace flitwise

#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "flitwise/topology/analysis/uniform_load.hpp"

namespace flitwise {

/// Uniform-traffic metrics after rerouting around one failed `link` or one failed switch `node`.
struct SingleFailure {
  std::optional<LinkId> link;
  std::optional<NodeId> node;
  std::int64_t unreachable_pairs = 0;
  double throughput_GBps = 0;
  int diameter = 0;
};

struct FailureAnalysis {
  std::vector<SingleFailure> evaluated;  ///< evaluated failures in descending order of severity
  std::size_t candidate_count = 0;       ///< switches and gangs that carry GPU-to-GPU traffic
  bool is_exhaustive() const { return evaluated.size() == candidate_count; }
};

/// Evaluates up to `max_failures` single failures, starting with one per symmetry class in
/// descending order of utilization in `fault_free_load`. The default for `max_failures` is the
/// count that takes about one second, which is 0 for the largest fabrics.
FailureAnalysis analyse_single_failures(const Machine& machine, const UniformLoad& fault_free_load,
                                        std::optional<std::size_t> max_failures = {});

}  // namespace flitwise

#pragma once

#include <cstddef>
#include <memory>
#include <optional>

#include "flitwise/topology/analysis/cuts.hpp"
#include "flitwise/topology/analysis/failures.hpp"
#include "flitwise/topology/machine.hpp"

namespace flitwise {

/// The results of static analysis of a machine's GPU fabric; no simulation is involved.
struct TopologyProfile {
  std::shared_ptr<const Machine> machine;
  UniformLoad load;
  Bisection bisection;
  EdgeConnectivity connectivity;
  FailureAnalysis failures;
};

/// Throws InputError if two GPUs have no route. `max_failure_count` is the `max_failures` argument
/// of `analyse_single_failures`.
TopologyProfile profile_topology(std::shared_ptr<const Machine> machine,
                                 std::optional<std::size_t> max_failure_count = {});

}  // namespace flitwise

#include "flitwise/study/fidelity/fidelity_choice.hpp"

#include <cmath>
#include <format>
#include <utility>

namespace flitwise {

std::string FidelityChoice::describe_reason() const {
  const double percent = std::ceil(1000 * probe_error) / 10;
  switch (reason) {
    case Reason::requested:
      return "as specified";
    case Reason::small_workload:
      return "the workload is small enough to simulate exactly";
    case Reason::unscalable_workload:
      return "kernels, traces and operations with a duration cannot be reduced to a probe";
    case Reason::concurrent_collective:
      return "a collective overlaps another operation that moves data";
    case Reason::valiant_routing:
      return "the random paths of Valiant routing build queues that a probe does not reach";
    case Reason::arbitration_sensitivity:
      return "the time depends on the order in which contending transfers are served";
    case Reason::faults:
      return "a link fails or changes during the run, or a transfer has no route";
    case Reason::errors:
      return "bit errors are not negligible";
    case Reason::probe_disagreement:
      return std::format("flow differed from a packet-level probe by up to {:.1f}%", percent);
    case Reason::probe_inconclusive:
      return "no packet-level probe reached the steady state of the workload";
    case Reason::probe_agreement:
      return std::format("flow was within {:.1f}% of a packet-level probe", percent);
  }
  std::unreachable();
}

}  // namespace flitwise

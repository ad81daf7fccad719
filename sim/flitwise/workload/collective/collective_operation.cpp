#include "flitwise/workload/collective/collective_operation.hpp"

#include <utility>

#include "flitwise/collective/algorithms.hpp"
#include "flitwise/collective/communicator.hpp"
#include "flitwise/collective/program.hpp"
#include "flitwise/collective/tuner.hpp"
#include "flitwise/workload/collective/scheduled_operation.hpp"

namespace flitwise {
namespace {

/// Plans the last `size` bytes of the collective `spec` on the communicator `live`.
CollectiveLaunch plan_collective_launch(const std::shared_ptr<const Communicator>& fault_free,
                                        std::shared_ptr<const Communicator> live,
                                        CollectiveSpec spec, Bytes size) {
  if (spec.algorithm != Algorithm::automatic &&
      !check_algorithm_support(spec.algorithm, spec.kind, live->layout)) {
    // Rerouting can serve any fault-free schedule, except one that needs a reduction switch.
    if (spec.algorithm == Algorithm::nvls) {
      spec.algorithm = Algorithm::automatic;
    } else {
      live = fault_free;
    }
  }
  if (spec.protocol == CollectiveProtocol::nvls && live->layout.chassis.front().planes.empty() &&
      live != fault_free) {
    spec.protocol.reset();
  }
  const KernelChoice choice = choose_kernel(*live, spec);
  spec.size = size;
  CollectiveProgram program = make_collective_program(*live, spec, choice);
  return {std::move(live), get_name(choice.algorithm), std::move(program)};
}

}  // namespace

std::unique_ptr<Operation> make_collective(std::shared_ptr<const Communicator> communicator,
                                           const CollectiveSpec& spec) {
  const KernelChoice choice = choose_kernel(*communicator, spec);
  auto plan_launch = [fault_free = communicator, spec](std::shared_ptr<const Communicator> live,
                                                       Bytes size) {
    return plan_collective_launch(fault_free, std::move(live), spec, size);
  };
  return std::make_unique<ScheduledOperation>(
      ScheduledOperation::Definition{std::move(communicator), get_name(choice.algorithm), spec.size,
                                     spec.fold, std::move(plan_launch)});
}

std::unique_ptr<Operation> read_collective(const std::string& op, const Value& spec,
                                           const Machine& machine) {
  spec.allow({"size", "gpus", "root", "algorithm", "protocol", "launch", "library", "fold"});
  const auto kind = static_cast<Collective>(Value::of_text(op).keyword(get_collective_names()));
  const auto communicator = read_communicator(spec, machine, machine.topology().gpus.size());
  const CollectiveSpec defaults{kind, read_collective_size(spec.at("size"))};
  return make_collective(communicator, apply_collective_options(defaults, spec, *communicator));
}

}  // namespace flitwise

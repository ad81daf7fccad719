#pragma once

#include <memory>
#include <string>

#include "flitwise/collective/collective.hpp"
#include "flitwise/workload/operation.hpp"

namespace flitwise {

/// The operation starts on all ranks simultaneously and completes when the last rank finishes.
/// Throws InputError if `spec.algorithm` does not support `spec.kind` on `communicator`.
std::unique_ptr<Operation> make_collective(std::shared_ptr<const Communicator> communicator,
                                           const CollectiveSpec& spec);

/// The OperationReader of the six built-in collectives; `op` is the name of the collective.
std::unique_ptr<Operation> read_collective(const std::string& op, const Value& spec,
                                           const Machine& machine);
/// The OperationReader of `msccl`, which executes an MSCCL XML schedule.
std::unique_ptr<Operation> read_msccl(const std::string& op, const Value& spec,
                                      const Machine& machine);

}  // namespace flitwise

#pragma once

#include <memory>
#include <string>

#include "flitwise/workload/operation.hpp"

namespace flitwise {

/// The OperationReader of `chakra`, which replays Chakra execution traces with one rank per GPU.
std::unique_ptr<Operation> read_chakra(const std::string& op, const Value& spec,
                                       const Machine& machine);

}  // namespace flitwise

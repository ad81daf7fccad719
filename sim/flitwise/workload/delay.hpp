#pragma once

#include <memory>
#include <string>

#include "flitwise/workload/operation.hpp"

namespace flitwise {

/// Reads the `delay` operation, which completes after `duration` and uses no resources.
std::unique_ptr<Operation> read_delay(const std::string& op, const Value& spec,
                                      const Machine& machine);

}  // namespace flitwise

#pragma once

#include <memory>
#include <string>

#include "flitwise/workload/operation.hpp"

namespace flitwise {

/// Reads the `read`, `write` and `atomic` operations. They model only the fabric, without launch
/// latency or memory latency.
std::unique_ptr<Operation> read_remote_access(const std::string& op, const Value& spec,
                                              const Machine& machine);

}  // namespace flitwise

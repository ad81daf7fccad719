#pragma once

#include <memory>
#include <string>

#include "flitwise/workload/operation.hpp"
#include "flitwise/workload/traffic/traffic_patterns.hpp"

namespace flitwise {

/// Reads the `traffic` operation: open-loop writes with Poisson arrivals and a built-in pattern.
std::unique_ptr<Operation> read_traffic(const std::string& op, const Value& spec,
                                        const Machine& machine);

/// Creates a `traffic` operation with a user-defined `pattern`, for `Workload::add`. `spec` has the
/// required keys `rate` and `duration`, and the optional keys `warmup` and `payload`.
std::unique_ptr<Operation> make_traffic(TrafficPattern pattern, const Value& spec,
                                        const Machine& machine);

}  // namespace flitwise

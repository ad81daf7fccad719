#pragma once

#include <cstdint>

#include "flitwise/fabric/fabric.hpp"

namespace flitwise::flow {

/// Approximates open-loop `traffic` by one constant-rate transfer per source-destination pair. The
/// rate of a pair is `traffic.rate` times its frequency in a sample of `traffic.destinations`.
void start_traffic_flows(const Traffic& traffic, std::uint64_t seed, Fabric& fabric,
                         Scheduler& scheduler, Action done);

}  // namespace flitwise::flow

#pragma once

#include "flitwise/config/value.hpp"
#include "flitwise/topology/topology.hpp"

namespace flitwise {

/// Parses `routing`, an algorithm name or a map, into `topology.routing` and `topology.relay`. The
/// nodes and links of `topology` must be complete.
void read_routing(const Value& routing, Topology& topology);

}  // namespace flitwise

#pragma once

#include "flitwise/topology/routing/routes.hpp"

namespace flitwise::routing {

/// Builds algorithmic dimension-order routes for a fault-free `topology.grid`. The next hops equal
/// the table-based ones, but time and memory grow with the link count instead of the pair count.
Routes build_grid_routes(const Topology& topology, Forwarding forwarding);

}  // namespace flitwise::routing

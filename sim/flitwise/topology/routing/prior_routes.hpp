#pragma once

#include <span>

#include "flitwise/topology/routing/routes.hpp"

namespace flitwise {

/// Routes that were in use before a fault, and the link health for which they were computed.
struct PriorRoutes {
  const Routes* routes = nullptr;
  LinkHealth health;
};

/// Like `build_routes`, but retains each route of `priors` that crosses only links whose health is
/// unchanged, unless a repaired link offers a shorter or wider route. The other routes are balanced
/// around the retained ones. A later element of `priors` has precedence over an earlier one, and
/// the first must be the most recent. `health` must not be empty if there are `priors`.
Routes rebuild_routes(const Topology& topology, Forwarding forwarding, const LinkHealth& health,
                      std::span<const PriorRoutes> priors);

}  // namespace flitwise

#pragma once

#include <cstdint>
#include <unordered_map>
#include <vector>

#include "flitwise/topology/routing/prior_routes.hpp"
#include "flitwise/topology/routing/shortest_paths.hpp"
#include "flitwise/topology/routing/zone.hpp"

namespace flitwise::routing {

/// The difference between the link health of `PriorRoutes` and the current link health.
struct HealthChange {
  HealthChange(const PriorRoutes& prior, const LinkHealth& health);

  const Routes& prior_routes;
  std::vector<bool> is_link_changed;  ///< indexed by LinkId
  bool has_repaired_link = false;     ///< the health of at least one link has increased
};

/// Copies the routes that a `HealthChange` does not affect into the columns of one zone.
///
/// The next hops of a vertex are retained only if those of all its successors are. A packet
/// therefore never leaves the retained routes, so they form no loop with the new routes.
class RouteRetainer {
 public:
  RouteRetainer(const HealthChange& change, Zone& zone) : change_(change), zone_(zone) {}

  /// Identifies the prior table column of `destination`. Destinations with different values had
  /// different routes, and must not share a column.
  std::uint32_t get_prior_column(const Destination& destination) const;

  /// Overwrites the newly computed next hops of `column` with the unaffected prior ones, and
  /// removes their vertices from `ties`.
  void retain_routes(const Destination& first_member, const Destination& last_member,
                     TableColumn& column, std::vector<EqualCostTie>& ties);

 private:
  /// Returns the prior next hops of `vertex` toward `destination` as a group of the zone, or
  /// `no_group` if they include a changed link or leave the zone.
  GroupId find_prior_group(Vertex vertex, const Destination& destination);
  GroupId convert_prior_group(Vertex vertex, Routes::NextHopGroupId prior_group);

  const HealthChange& change_;
  Zone& zone_;
  /// Caches `convert_prior_group`. It is never iterated.
  std::unordered_map<Routes::NextHopGroupId, GroupId> converted_groups_;
};

}  // namespace flitwise::routing

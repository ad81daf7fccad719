#pragma once

#include <span>
#include <vector>

#include "flitwise/topology/routing/arc_ranking.hpp"

namespace flitwise::routing {

struct HealthChange;

struct Destination {
  NodeId node = 0;
  NodeKind kind = NodeKind::gpu;
  /// The vertices at which routes to `node` end within the zone: the vertex of `node`, or NICs if
  /// `node` is outside the zone.
  std::vector<Vertex> terminals;
};

/// The forwarding table and arc ranking of one RoutingGraph.
struct Zone {
  RoutingGraph graph;
  NextHopGroupTable groups;
  std::vector<TableColumn> columns;
  /// One per destination. Within a Zone, TableEntry::column is an index into `columns`.
  std::vector<Routes::TableEntry> entries;
  ArcRanking ranking;
};

/// Routes `graph` to `destinations` with `topology.routing.algorithm`, and retains the prior
/// routes that `health_changes` do not affect; see `rebuild_routes`. Throws InputError if the
/// table exceeds the size limit, or if `validate_table` is set and the user-defined routing table
/// has a forwarding loop or can deadlock.
Zone route_zone(const Topology& topology, RoutingGraph graph,
                const std::vector<Destination>& destinations, Forwarding forwarding,
                bool validate_table, std::span<const HealthChange> health_changes);

}  // namespace flitwise::routing

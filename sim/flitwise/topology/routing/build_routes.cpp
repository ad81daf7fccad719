#include <boost/graph/connected_components.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "flitwise/topology/routing/csr_graph.hpp"
#include "flitwise/topology/routing/grid_routes.hpp"
#include "flitwise/topology/routing/prior_routes.hpp"
#include "flitwise/topology/routing/route_retention.hpp"
#include "flitwise/topology/routing/routes.hpp"
#include "flitwise/topology/routing/zone.hpp"

namespace flitwise::routing {
namespace {

struct ZoneMembers {
  std::vector<NodeId> nodes;
  std::vector<LinkId> links;
};

/// Returns one zone per chassis, followed by the network zone. A NIC belongs both to its chassis
/// and to the network.
std::vector<ZoneMembers> partition_cluster(const Topology& topology) {
  std::vector<ZoneMembers> zones(topology.chassis_count + 1);
  ZoneMembers& network = zones.back();
  for (NodeId id = 0; id < topology.nodes.size(); ++id) {
    const Node& node = topology.nodes[id];
    if (!node.is_inter_chassis_switch) zones[node.chassis].nodes.push_back(id);
    if (node.is_inter_chassis_switch || topology.get_kind(id) == NodeKind::nic)
      network.nodes.push_back(id);
  }
  for (LinkId id = 0; id < topology.links.size(); ++id) {
    const Node& first = topology.nodes[topology.links[id].ends[0]];
    const Node& second = topology.nodes[topology.links[id].ends[1]];
    (first.is_inter_chassis_switch || second.is_inter_chassis_switch ? network
                                                                     : zones[first.chassis])
        .links.push_back(id);
  }
  return zones;
}

std::vector<Destination> find_destinations(const Topology& topology, const RoutingGraph& graph) {
  std::vector<Destination> destinations;
  for (const Vertex vertex : graph.get_vertices()) {
    const Device& device = topology.get_device(graph.get_node(vertex));
    if (is_destination(device)) {
      destinations.push_back({graph.get_node(vertex), device.kind, {vertex}});
    }
  }
  return destinations;
}

/// Flags the vertices in the largest connected component of `network`, which faults may have
/// partitioned. An isolated vertex is never flagged.
std::vector<bool> find_largest_component(const RoutingGraph& network) {
  std::vector<std::pair<Vertex, Vertex>> edges;
  edges.reserve(network.get_arc_count());
  for (ArcId arc = 0; arc < network.get_arc_count(); ++arc) {
    edges.emplace_back(network.get_arc(arc).source, network.get_arc(arc).target);
  }
  // Every arc has a reverse arc, so the directed graph is a valid input to connected_components.
  const CsrGraph<> graph(boost::edges_are_sorted, edges.begin(), edges.end(),
                         network.get_vertex_count());
  std::vector<std::uint32_t> components(network.get_vertex_count());
  std::vector<std::uint32_t> sizes(boost::connected_components(graph, components.data()));
  for (const std::uint32_t component : components) ++sizes[component];
  const auto largest = std::ranges::max_element(sizes) - sizes.begin();
  return {std::from_range, components | std::views::transform([&](std::uint32_t component) {
                             return component == largest && sizes[component] > 1;
                           })};
}

/// For each vertex of `chassis`, the NICs through which `default_routes` leaves the chassis, as
/// sorted vertices of `network`. `nics` holds the candidates as vertices of `chassis`.
std::vector<std::vector<Vertex>> find_egress_nics(const Zone& chassis,
                                                  const std::vector<Vertex>& nics,
                                                  const TableColumn& default_routes,
                                                  const RoutingGraph& network) {
  const RoutingGraph& graph = chassis.graph;
  std::vector<std::vector<Vertex>> egress_nics(graph.get_vertex_count());
  for (const Vertex nic : nics) egress_nics[nic] = {network.find_vertex(graph.get_node(nic))};
  for (const Vertex vertex :
       sort_vertices_topologically(graph, chassis.groups, default_routes) | std::views::reverse) {
    std::vector<Vertex>& reachable_nics = egress_nics[vertex];
    for (const ArcId arc : chassis.groups.get_arcs(default_routes.next_hops[vertex])) {
      reachable_nics.append_range(egress_nics[graph.get_arc(arc).target]);
    }
    std::ranges::sort(reachable_nics);
    reachable_nics.erase(std::ranges::unique(reachable_nics).begin(), reachable_nics.end());
  }
  return egress_nics;
}

/// Flags the vertices that use one next-hop group for all destinations and so need no table row,
/// such as a GPU or NIC attached to a single switch.
std::vector<bool> find_stub_vertices(const Zone& zone) {
  std::vector<bool> is_stub(zone.graph.get_vertex_count(), true);
  for (const TableColumn& column : zone.columns) {
    for (const Vertex vertex : column.last_hop_switches) is_stub[vertex] = false;
    for (const Vertex vertex : zone.graph.get_vertices()) {
      if (column.next_hops[vertex] != zone.columns.front().next_hops[vertex]) {
        is_stub[vertex] = false;
      }
    }
  }
  return is_stub;
}

/// Routes each zone of a topology and merges the results into the compact tables of Routes.
class RoutesBuilder {
 public:
  RoutesBuilder(const Topology& topology, Forwarding forwarding, const LinkHealth& health,
                std::span<const PriorRoutes> priors)
      : topology_(topology), forwarding_(forwarding), health_(health) {
    for (const PriorRoutes& prior : priors) health_changes_.emplace_back(prior, health);
    routes_.channel_ranks.resize(topology.get_channel_count());
    routes_.group_offsets = {0, 0};
    routes_.locations.resize(topology.nodes.size());
    routes_.addresses.resize(topology.nodes.size());
  }

  Routes build_single_zone_routes() && {
    ZoneMembers members{std::vector<NodeId>(topology_.nodes.size()),
                        std::vector<LinkId>(topology_.links.size())};
    std::ranges::iota(members.nodes, 0);
    std::ranges::iota(members.links, 0);
    RoutingGraph graph = make_graph(members);
    const std::vector<Destination> destinations = find_destinations(topology_, graph);
    routes_.vc_level_count = 1 + add_core_zone(std::move(graph), destinations, 0);
    return std::move(routes_);
  }

  Routes build_cluster_routes() && {
    const std::vector<ZoneMembers> zones = partition_cluster(topology_);
    RoutingGraph network = make_graph(zones.back());
    const std::vector<bool> is_connected = find_largest_component(network);
    std::vector<Destination> network_destinations;
    int chassis_transitions = 0;
    for (std::uint32_t chassis = 0; chassis < topology_.chassis_count; ++chassis) {
      chassis_transitions = std::max(
          chassis_transitions,
          add_chassis_zone(chassis, zones[chassis], network, is_connected, network_destinations));
    }
    // Network channels rank above all chassis channels, so a route makes one additional VC
    // transition where it leaves the network.
    const int network_transitions =
        add_core_zone(std::move(network), network_destinations, topology_.get_channel_count());
    routes_.vc_level_count = 2 + network_transitions + 2 * chassis_transitions;
    return std::move(routes_);
  }

 private:
  RoutingGraph make_graph(const ZoneMembers& members) const {
    return {topology_, members.nodes, members.links, health_};
  }

  Zone make_zone(RoutingGraph graph, const std::vector<Destination>& destinations,
                 bool can_have_user_table) const {
    const bool validate_table =
        can_have_user_table && health_.empty() && forwarding_ == Forwarding::through_gpus;
    return route_zone(topology_, std::move(graph), destinations, forwarding_, validate_table,
                      health_changes_);
  }

  /// Returns the maximum VC transitions within the chassis. Appends its GPUs and CPUs that reach a
  /// NIC flagged in `is_connected` to `network_destinations`.
  int add_chassis_zone(std::uint32_t chassis, const ZoneMembers& members,
                       const RoutingGraph& network, const std::vector<bool>& is_connected,
                       std::vector<Destination>& network_destinations) {
    RoutingGraph graph = make_graph(members);
    const std::vector<Vertex> vertices(std::from_range, graph.get_vertices());
    std::vector<Vertex> nics;
    for (const Vertex vertex : vertices) {
      if (graph.get_kind(vertex) == NodeKind::nic &&
          is_connected[network.find_vertex(graph.get_node(vertex))]) {
        nics.push_back(vertex);
      }
    }
    // The column of a temporary pseudo-destination that terminates at `nics` is the default route.
    std::vector<Destination> destinations = find_destinations(topology_, graph);
    destinations.push_back({.node = ~NodeId{0}, .kind = NodeKind::nic, .terminals = nics});
    Zone zone = make_zone(std::move(graph), destinations, /*can_have_user_table=*/true);
    destinations.pop_back();
    const TableColumn default_routes = std::move(zone.columns.back());
    zone.columns.pop_back();

    const auto egress_nics = find_egress_nics(zone, nics, default_routes, network);
    append_groups_and_ranks(zone, 0);
    for (const Vertex vertex : vertices) {
      routes_.locations[zone.graph.get_node(vertex)] = {
          chassis, vertex, convert_to_global_group_id(default_routes.next_hops[vertex])};
    }
    const std::vector<Routes::TableEntry> entries = append_columns(zone, vertices);
    for (const auto& [destination, entry] : std::views::zip(destinations, entries)) {
      routes_.addresses[destination.node] = {.zone = chassis, .local_entry = entry};
      const std::vector<Vertex>& terminals = egress_nics[destination.terminals.front()];
      if (destination.kind != NodeKind::network_switch && !terminals.empty()) {
        network_destinations.push_back({destination.node, destination.kind, terminals});
      }
    }
    return zone.ranking.max_vc_transitions;
  }

  /// Returns the maximum VC transitions within the core zone.
  int add_core_zone(RoutingGraph graph, const std::vector<Destination>& destinations,
                    std::uint32_t base_rank) {
    Zone zone = make_zone(std::move(graph), destinations, topology_.chassis_count == 1);
    append_groups_and_ranks(zone, base_rank);
    const std::vector<bool> is_stub = find_stub_vertices(zone);
    std::vector<Vertex> row_vertices;
    for (const Vertex vertex : zone.graph.get_vertices()) {
      Routes::NodeLocation& location = routes_.locations[zone.graph.get_node(vertex)];
      if (!is_stub[vertex]) {
        location = {.zone = Routes::NodeLocation::core_zone,
                    .row = static_cast<std::uint32_t>(row_vertices.size())};
        row_vertices.push_back(vertex);
      } else if (!zone.columns.empty() && zone.columns.front().next_hops[vertex] != no_group) {
        location.default_route = convert_to_global_group_id(zone.columns.front().next_hops[vertex]);
      }
    }
    const std::vector<Routes::TableEntry> entries = append_columns(zone, row_vertices);
    for (const auto& [destination, entry] : std::views::zip(destinations, entries)) {
      routes_.addresses[destination.node].core_entry = entry;
    }
    return zone.ranking.max_vc_transitions;
  }

  void append_groups_and_ranks(const Zone& zone, std::uint32_t base_rank) {
    group_id_offset_ = routes_.get_next_hop_group_count() - 1;
    for (GroupId group = 1; group < zone.groups.size(); ++group) {
      routes_.group_channels.append_range(zone.groups.get_channels(group));
      routes_.group_offsets.push_back(routes_.group_channels.size());
    }
    for (ArcId arc = 0; arc < zone.graph.get_arc_count(); ++arc) {
      for (const MemberChannel& member : zone.graph.get_member_channels(arc)) {
        routes_.channel_ranks[member.channel] = base_rank + zone.ranking.ranks[arc];
      }
    }
  }

  /// `group` belongs to the zone last passed to `append_groups_and_ranks`.
  Routes::NextHopGroupId convert_to_global_group_id(GroupId group) const {
    return group == no_group ? Routes::no_route : group_id_offset_ + group;
  }

  /// Moves the rows of `row_vertices` from the columns of `zone` to Routes::cells, and returns the
  /// table entry of each destination whose column is still in `zone`.
  std::vector<Routes::TableEntry> append_columns(Zone& zone,
                                                 const std::vector<Vertex>& row_vertices) {
    std::vector<std::uint32_t>& cells = routes_.cells;
    std::vector<std::uint32_t> column_offsets;
    for (TableColumn& column : zone.columns) {
      std::vector<std::uint32_t> column_cells = std::move(column.next_hops);
      for (std::uint32_t& cell : column_cells) cell = convert_to_global_group_id(cell);
      for (const auto [index, vertex] : std::views::enumerate(column.last_hop_switches)) {
        column_cells[vertex] = Routes::indirect_flag + cells.size() + index * column.member_count;
      }
      for (const GroupId group : column.last_hops)
        cells.push_back(convert_to_global_group_id(group));
      column_offsets.push_back(cells.size());
      for (const Vertex vertex : row_vertices) cells.push_back(column_cells[vertex]);
    }
    std::vector<Routes::TableEntry> entries;
    for (const auto& [column, member] : zone.entries) {
      if (column < column_offsets.size()) entries.push_back({column_offsets[column], member});
    }
    return entries;
  }

  const Topology& topology_;
  Forwarding forwarding_;
  const LinkHealth& health_;
  std::vector<HealthChange> health_changes_;
  Routes routes_;
  std::uint32_t group_id_offset_ = 0;  ///< number of next-hop groups in the preceding zones
};

}  // namespace
}  // namespace flitwise::routing

namespace flitwise {

Routes build_routes(const Topology& topology, Forwarding forwarding, const LinkHealth& health) {
  return rebuild_routes(topology, forwarding, health, {});
}

Routes rebuild_routes(const Topology& topology, Forwarding forwarding, const LinkHealth& health,
                      std::span<const PriorRoutes> priors) {
  if (topology.grid && health.empty() &&
      topology.routing.algorithm == RoutingAlgorithm::dimension_order) {
    return routing::build_grid_routes(topology, forwarding);
  }
  routing::RoutesBuilder builder(topology, forwarding, health, priors);
  Routes routes = topology.chassis_count > 1 ? std::move(builder).build_cluster_routes()
                                             : std::move(builder).build_single_zone_routes();
  if (topology.routing.algorithm == RoutingAlgorithm::adaptive) {
    routes.path_selection = PathSelection::adaptive;
  } else if (topology.routing.algorithm == RoutingAlgorithm::valiant) {
    routes.path_selection = PathSelection::valiant;
    routes.vc_level_count *= 2;
  }
  return routes;
}

}  // namespace flitwise

#include "flitwise/topology/routing/user_table.hpp"

#include <algorithm>
#include <format>
#include <string>
#include <utility>
#include <vector>

namespace flitwise::routing {
namespace {

const std::string& get_vertex_name(const Topology& topology, const Zone& zone, Vertex vertex) {
  return topology.nodes[zone.graph.get_node(vertex)].name;
}

/// The arcs from `rule.node` to the nodes of `rule.next_hops` that equal `rule.destination` or can
/// forward to it.
std::vector<WeightedArc> find_usable_arcs(const RoutingGraph& graph, const TableColumn& column,
                                          const RouteRule& rule, Forwarding forwarding) {
  std::vector<WeightedArc> arcs;
  for (const ArcId arc_id : graph.get_out_arcs(graph.find_vertex(rule.node))) {
    const Arc& arc = graph.get_arc(arc_id);
    const NodeId neighbour = graph.get_node(arc.target);
    const bool can_forward =
        column.next_hops[arc.target] != no_group &&
        (graph.get_kind(arc.target) != NodeKind::gpu || forwarding == Forwarding::through_gpus);
    if ((neighbour == rule.destination || can_forward) &&
        std::ranges::contains(rule.next_hops, neighbour)) {
      arcs.push_back({arc_id, arc.capacity});
    }
  }
  return arcs;
}

/// Formats one forwarding loop of `column`. Every vertex missing from `topological_order` has a
/// predecessor that is also missing, so following predecessors must enter a loop.
std::string format_forwarding_loop(const Topology& topology, const Zone& zone,
                                   const TableColumn& column,
                                   const std::vector<Vertex>& topological_order) {
  const RoutingGraph& graph = zone.graph;
  std::vector<bool> is_ordered(graph.get_vertex_count());
  for (const Vertex vertex : topological_order) is_ordered[vertex] = true;
  std::vector<Vertex> predecessors(graph.get_vertex_count());
  Vertex start = 0;
  for (const Vertex vertex : graph.get_vertices()) {
    if (is_ordered[vertex]) continue;
    start = vertex;
    for (const ArcId arc : zone.groups.get_arcs(column.next_hops[vertex])) {
      predecessors[graph.get_arc(arc).target] = vertex;
    }
  }
  for (Vertex step = 0; step < graph.get_vertex_count(); ++step) start = predecessors[start];
  std::string text = get_vertex_name(topology, zone, start);
  Vertex vertex = start;
  do {
    vertex = predecessors[vertex];
    text.insert(0, get_vertex_name(topology, zone, vertex) + " > ");
  } while (vertex != start);
  return text;
}

}  // namespace

void apply_user_table(const Topology& topology, Zone& zone, const Destination& destination,
                      Forwarding forwarding, bool validate_table, TableColumn& column) {
  const RoutingGraph& graph = zone.graph;
  // Rules apply only within a chassis, where a destination is its own single terminal.
  if (destination.terminals.size() != 1 ||
      graph.get_node(destination.terminals[0]) != destination.node) {
    return;
  }
  const auto rules = std::ranges::equal_range(topology.routing.table, destination.node, {},
                                              &RouteRule::destination);
  TableColumn updated_column = column;
  for (const RouteRule& rule : rules) {
    const std::vector<WeightedArc> arcs = find_usable_arcs(graph, column, rule, forwarding);
    if (arcs.empty()) continue;
    updated_column.next_hops[graph.find_vertex(rule.node)] = zone.groups.intern_group(graph, arcs);
  }
  const std::vector<Vertex> order = sort_vertices_topologically(graph, zone.groups, updated_column);
  if (order.size() == graph.get_vertex_count()) {
    column = std::move(updated_column);
  } else if (validate_table) {
    rules.front().origin.throw_error(
        std::format("the routes to {} contain the forwarding loop {}; add or change a rule at one "
                    "of these nodes",
                    topology.nodes[destination.node].name,
                    format_forwarding_loop(topology, zone, updated_column, order)));
  }
}

void check_deadlock_freedom(const Topology& topology, const Zone& zone) {
  const int required_levels = zone.ranking.max_vc_transitions + 1;
  if (required_levels <= topology.routing.table_vc_count) return;
  const std::vector<ArcId>& cycle = zone.ranking.dependency_cycle;
  std::string text = get_vertex_name(topology, zone, zone.graph.get_arc(cycle.front()).source);
  for (const ArcId arc : cycle) {
    text += " > " + get_vertex_name(topology, zone, zone.graph.get_arc(arc).target);
  }
  topology.routing.table.front().origin.throw_error(
      std::format("the routing table can deadlock on the channel dependency cycle {}; change a "
                  "rule to remove one turn of the cycle, or raise `routing.virtual_channels` from "
                  "{} to {}",
                  text, topology.routing.table_vc_count, required_levels));
}

}  // namespace flitwise::routing

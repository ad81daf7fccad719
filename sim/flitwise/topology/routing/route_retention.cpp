#include "flitwise/topology/routing/route_retention.hpp"

#include <algorithm>
#include <ranges>
#include <span>

namespace flitwise::routing {
namespace {

/// Clears each next hop of `prior_column` that the route search has neither selected in `column`
/// nor listed in `ties`, because a repaired link offers a shorter or wider route there.
void clear_superseded_next_hops(const TableColumn& column, const std::vector<EqualCostTie>& ties,
                                TableColumn& prior_column) {
  std::vector<GroupId> eligible_groups = column.next_hops;
  for (const EqualCostTie& tie : ties) {
    const GroupId prior_group = prior_column.next_hops[tie.vertex];
    if (std::ranges::contains(tie.arcs, prior_group, convert_to_single_arc_group))
      eligible_groups[tie.vertex] = prior_group;
  }
  for (auto [prior_group, eligible_group] :
       std::views::zip(prior_column.next_hops, eligible_groups)) {
    if (prior_group != eligible_group) prior_group = no_group;
  }
}

}  // namespace

HealthChange::HealthChange(const PriorRoutes& prior, const LinkHealth& health)
    : prior_routes(*prior.routes), is_link_changed(health.size()) {
  for (LinkId link = 0; link < health.size(); ++link) {
    const double prior_health = prior.health.empty() ? 1 : prior.health[link];
    is_link_changed[link] = health[link] != prior_health;
    has_repaired_link |= health[link] > prior_health;
  }
}

std::uint32_t RouteRetainer::get_prior_column(const Destination& destination) const {
  const Routes::DestinationAddress& address = change_.prior_routes.addresses[destination.node];
  const bool is_in_own_chassis = address.zone != Routes::DestinationAddress::no_zone &&
                                 zone_.graph.get_node(destination.terminals[0]) == destination.node;
  return is_in_own_chassis ? address.local_entry.column : address.core_entry.column;
}

void RouteRetainer::retain_routes(const Destination& first_member, const Destination& last_member,
                                  TableColumn& column, std::vector<EqualCostTie>& ties) {
  const RoutingGraph& graph = zone_.graph;
  TableColumn prior_column{.next_hops = std::vector<GroupId>(graph.get_vertex_count(), no_group)};
  for (const Vertex vertex : graph.get_vertices()) {
    if (column.next_hops[vertex] == no_group || column.is_last_hop_switch(vertex)) continue;
    prior_column.next_hops[vertex] = find_prior_group(
        vertex, graph.get_node(vertex) == first_member.node ? last_member : first_member);
  }
  if (change_.has_repaired_link) clear_superseded_next_hops(column, ties, prior_column);

  std::vector<bool> is_retained(graph.get_vertex_count());
  if (column.last_hop_switches.empty()) {
    for (const Vertex terminal : first_member.terminals) is_retained[terminal] = true;
  }
  for (const auto [index, vertex] : std::views::enumerate(column.last_hop_switches)) {
    is_retained[vertex] =
        find_prior_group(vertex, first_member) == column.last_hops[index * column.member_count];
  }
  const auto has_retained_target = [&](ArcId arc) -> bool {
    return is_retained[graph.get_arc(arc).target];
  };
  for (const Vertex vertex :
       sort_vertices_topologically(graph, zone_.groups, prior_column) | std::views::reverse) {
    const GroupId group = prior_column.next_hops[vertex];
    if (group != no_group &&
        std::ranges::all_of(zone_.groups.get_arcs(group), has_retained_target)) {
      is_retained[vertex] = true;
      column.next_hops[vertex] = group;
    }
  }
  std::erase_if(ties, [&](const EqualCostTie& tie) -> bool { return is_retained[tie.vertex]; });
}

GroupId RouteRetainer::find_prior_group(Vertex vertex, const Destination& destination) {
  const Routes& routes = change_.prior_routes;
  const NodeId node = zone_.graph.get_node(vertex);
  // The destination of kind `nic` represents the default route of a chassis.
  const Routes::NextHopGroupId prior_group =
      destination.kind == NodeKind::nic ? routes.locations[node].default_route
                                        : routes.get_next_hop_group(node, destination.node);
  if (prior_group == Routes::no_route) return no_group;
  const auto [entry, is_new] = converted_groups_.try_emplace(prior_group);
  if (is_new) entry->second = convert_prior_group(vertex, prior_group);
  return entry->second;
}

GroupId RouteRetainer::convert_prior_group(Vertex vertex, Routes::NextHopGroupId prior_group) {
  const RoutingGraph& graph = zone_.graph;
  const std::span<const ChannelId> channels = change_.prior_routes.get_channels(prior_group);
  const auto out_arcs = graph.get_out_arcs(vertex);
  std::vector<ArcId> arcs;
  for (const ChannelId channel : channels) {
    const auto arc = std::ranges::find_if(out_arcs, [&](ArcId candidate) {
      return std::ranges::contains(graph.get_member_channels(candidate), channel,
                                   &MemberChannel::channel);
    });
    if (arc == out_arcs.end() || change_.is_link_changed[get_link_id(channel)]) return no_group;
    if (!std::ranges::contains(arcs, *arc)) arcs.push_back(*arc);
  }
  if (arcs.size() > 1) return zone_.groups.intern_channel_sequence(arcs, channels);
  // The channels differ if a parallel link has been repaired.
  const GroupId group = convert_to_single_arc_group(arcs.front());
  return std::ranges::equal(zone_.groups.get_channels(group), channels) ? group : no_group;
}

}  // namespace flitwise::routing

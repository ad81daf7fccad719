#include "flitwise/topology/routing/zone.hpp"

#include <cstddef>
#include <cstdint>
#include <format>
#include <limits>
#include <map>
#include <ranges>
#include <tuple>
#include <utility>

#include "flitwise/topology/routing/load_balancing.hpp"
#include "flitwise/topology/routing/route_retention.hpp"
#include "flitwise/topology/routing/shortest_paths.hpp"
#include "flitwise/topology/routing/user_table.hpp"
#include "flitwise/topology/routing/vc_transitions.hpp"

namespace flitwise::routing {
namespace {

constexpr std::size_t max_table_cells = std::size_t{5} << 26;
/// Larger tables skip load balancing, and resolve every tie to the first-declared link.
constexpr std::size_t max_balanced_cells = std::size_t{1} << 21;
/// Adaptive routes that need more VC levels are restricted by `minimize_vc_transitions`.
constexpr int max_adaptive_vc_levels = 16;

/// Destinations that share one table column.
struct DestinationSet {
  /// The search targets of the set. Empty for a single member, whose terminals are the targets.
  std::vector<SearchTarget> last_hop_switches;
  std::vector<std::size_t> member_indices;  ///< indices into the zone's destinations
};

/// The switches adjacent to the terminals of `destination`. Empty unless all arcs of the terminals
/// lead to switches and have the same cost.
std::vector<SearchTarget> find_last_hop_switches(const RoutingGraph& graph,
                                                 const Destination& destination) {
  std::map<Vertex, double> bandwidths;
  Cost cost = 0;
  for (const Vertex terminal : destination.terminals) {
    for (const ArcId arc_id : graph.get_out_arcs(terminal)) {
      const Arc& arc = graph.get_arc(arc_id);
      if (graph.get_kind(arc.target) != NodeKind::network_switch) return {};
      if (cost > 0 && arc.cost != cost) return {};
      cost = arc.cost;
      bandwidths[arc.target] += arc.capacity;
    }
  }
  std::vector<SearchTarget> switches;
  switches.reserve(bandwidths.size());
  for (const auto& [vertex, bandwidth] : bandwidths) switches.push_back({vertex, bandwidth});
  return switches;
}

std::vector<DestinationSet> partition_destinations(const RoutingGraph& graph,
                                                   const std::vector<Destination>& destinations,
                                                   const std::vector<RouteRule>& user_rules,
                                                   std::span<const RouteRetainer> retainers) {
  std::vector<DestinationSet> sets;
  std::map<std::tuple<NodeKind, std::uint32_t, std::vector<SearchTarget>>, std::size_t> set_indices;
  for (std::size_t index = 0; index < destinations.size(); ++index) {
    const Destination& destination = destinations[index];
    // A chassis's default route (kind `nic`) continues past its terminals, and user-defined rules
    // apply to individual destinations within a chassis. Both need a column of their own.
    const bool can_share_column =
        destination.kind != NodeKind::nic &&
        (user_rules.empty() || graph.get_kind(destination.terminals[0]) == NodeKind::nic);
    std::vector<SearchTarget> switches;
    if (can_share_column) switches = find_last_hop_switches(graph, destination);
    std::size_t set_index = sets.size();
    if (!switches.empty()) {
      const std::uint32_t prior_column =
          retainers.empty() ? 0 : retainers.front().get_prior_column(destination);
      set_index = set_indices.try_emplace({destination.kind, prior_column, switches}, set_index)
                      .first->second;
    }
    if (set_index == sets.size()) sets.push_back({std::move(switches), {}});
    sets[set_index].member_indices.push_back(index);
  }
  return sets;
}

std::vector<SearchTarget> make_terminal_targets(const Destination& destination) {
  std::vector<SearchTarget> targets;
  targets.reserve(destination.terminals.size());
  for (const Vertex terminal : destination.terminals) {
    targets.push_back({terminal, std::numeric_limits<double>::infinity()});
  }
  return targets;
}

/// Adds to `column` the next-hop group from each last-hop switch of `set` to each member.
void add_last_hops(Zone& zone, const DestinationSet& set,
                   const std::vector<Destination>& destinations, TableColumn& column) {
  const RoutingGraph& graph = zone.graph;
  const std::size_t member_count = set.member_indices.size();
  std::map<Vertex, std::vector<std::vector<WeightedArc>>> arcs_by_switch;
  for (const SearchTarget& target : set.last_hop_switches) {
    arcs_by_switch[target.vertex].resize(member_count);
  }
  for (std::size_t member = 0; member < member_count; ++member) {
    for (const Vertex terminal : destinations[set.member_indices[member]].terminals) {
      for (const ArcId arc_id : graph.get_out_arcs(terminal)) {
        const Arc& arc = graph.get_arc(arc_id);
        arcs_by_switch[arc.target][member].push_back({arc.reverse, arc.capacity});
      }
    }
  }
  for (const auto& [vertex, arcs_by_member] : arcs_by_switch) {
    std::vector<WeightedArc> all_arcs;
    for (const auto& arcs : arcs_by_member) {
      column.last_hops.push_back(zone.groups.intern_group(graph, arcs));
      all_arcs.append_range(arcs);
    }
    column.last_hop_switches.push_back(vertex);
    column.next_hops[vertex] = zone.groups.intern_group(graph, all_arcs);
  }
}

}  // namespace

Zone route_zone(const Topology& topology, RoutingGraph graph,
                const std::vector<Destination>& destinations, Forwarding forwarding,
                bool validate_table, std::span<const HealthChange> health_changes) {
  const RoutingAlgorithm algorithm = topology.routing.algorithm;
  const bool has_user_table = algorithm == RoutingAlgorithm::table;
  NextHopGroupTable groups(graph);
  Zone zone{std::move(graph), std::move(groups)};
  std::vector<RouteRetainer> retainers;
  for (const HealthChange& change : health_changes) retainers.emplace_back(change, zone);
  const auto retain_routes = [&](const DestinationSet& set, TableColumn& column,
                                 std::vector<EqualCostTie>& ties) {
    for (RouteRetainer& retainer : retainers) {
      retainer.retain_routes(destinations[set.member_indices.front()],
                             destinations[set.member_indices.back()], column, ties);
    }
  };
  const auto destination_sets =
      partition_destinations(zone.graph, destinations, topology.routing.table, retainers);
  const std::size_t cell_count = destination_sets.size() * zone.graph.get_vertex_count();
  if (cell_count > max_table_cells) {
    topology.origin.throw_error(
        std::format("the routing table size ({} entries) exceeds the limit of {}; reduce the GPU "
                    "count or attach more GPUs to each switch",
                    cell_count, max_table_cells));
  }

  zone.entries.resize(destinations.size());
  ShortestPathSearch search(zone.graph, zone.groups, algorithm, forwarding);
  std::vector<ColumnTies> column_ties;
  for (const DestinationSet& set : destination_sets) {
    const Destination& first_member = destinations[set.member_indices.front()];
    const auto column_index = static_cast<std::uint32_t>(zone.columns.size());
    const bool is_balanced = algorithm == RoutingAlgorithm::minimal &&
                             first_member.kind == NodeKind::gpu && cell_count <= max_balanced_cells;
    std::vector<EqualCostTie> ties;
    TableColumn column;
    column.next_hops = search.compute_next_hops(
        set.last_hop_switches.empty() ? make_terminal_targets(first_member) : set.last_hop_switches,
        first_member.kind, is_balanced ? &ties : nullptr);
    column.member_count = set.member_indices.size();
    if (!set.last_hop_switches.empty()) add_last_hops(zone, set, destinations, column);
    if (has_user_table) {
      apply_user_table(topology, zone, first_member, forwarding, validate_table, column);
    }
    retain_routes(set, column, ties);
    if (is_balanced) column_ties.push_back({column_index, std::move(ties)});
    zone.columns.push_back(std::move(column));
    for (std::uint32_t member = 0; member < set.member_indices.size(); ++member) {
      zone.entries[set.member_indices[member]] = {column_index, member};
    }
  }
  balance_channel_load(zone.graph, zone.groups, std::move(column_ties), zone.columns);
  zone.ranking = rank_arcs(zone.graph, zone.groups, zone.columns);
  if (algorithm == RoutingAlgorithm::adaptive &&
      zone.ranking.max_vc_transitions >= max_adaptive_vc_levels) {
    const std::vector<std::uint32_t> ranks = compute_up_down_ranks(zone.graph);
    std::vector<EqualCostTie> no_ties;
    for (const auto& [set, column] : std::views::zip(destination_sets, zone.columns)) {
      minimize_vc_transitions(zone.graph, zone.groups, column, ranks);
      retain_routes(set, column, no_ties);
    }
    zone.ranking = rank_arcs(zone.graph, zone.groups, zone.columns);
  }
  if (has_user_table && validate_table) check_deadlock_freedom(topology, zone);
  return zone;
}

}  // namespace flitwise::routing

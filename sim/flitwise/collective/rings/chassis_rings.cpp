#include "flitwise/collective/rings/chassis_rings.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <ranges>

#include "flitwise/collective/rings/peer_search.hpp"
#include "flitwise/collective/rings/relayed_hops.hpp"
#include "flitwise/collective/rings/tour.hpp"

namespace flitwise {
namespace {

/// The members of a chassis, partitioned into groups that every ring visits consecutively.
struct MemberGroups {
  std::vector<std::vector<int>> groups;
  /// The vertices whose mutual links make two groups adjacent: GPUs, or the groups' switches.
  std::map<int, int> group_by_router;
};

std::vector<int> list_fabric_neighbours(const ChassisGraph& graph, int vertex) {
  std::vector<int> neighbours;
  for (const auto& [target, arc] : graph.arcs[vertex]) {
    if (arc.is_fabric()) neighbours.push_back(target);
  }
  return neighbours;
}

/// True if the fabric connects all members, and links them only to switches.
bool is_switched_fabric(const ChassisGraph& graph) {
  for (const int member : graph.members) {
    const auto is_gpu = [&](int vertex) { return graph.is_gpu(vertex); };
    if (std::ranges::any_of(list_fabric_neighbours(graph, member), is_gpu)) return false;
  }
  std::vector<bool> is_reached(graph.arcs.size());
  PeerSearch(graph).visit_vertices(graph.members.front(), PeerPathClass::fabric,
                                   [&](int vertex, routing::Cost /*distance*/) {
                                     is_reached[vertex] = true;
                                     return false;
                                   });
  return std::ranges::all_of(graph.members, [&](int member) { return is_reached[member]; });
}

MemberGroups group_members_by_gpu(const ChassisGraph& graph) {
  MemberGroups result;
  for (const int member : graph.members) {
    result.group_by_router[member] = static_cast<int>(result.groups.size());
    result.groups.push_back({member});
  }
  return result;
}

/// Members that are linked to the same switches form a group. If a switch serves several groups,
/// the result has no routers.
MemberGroups group_members_by_switches(const ChassisGraph& graph) {
  MemberGroups result;
  std::map<std::vector<int>, int> group_by_switches;
  bool has_shared_switch = false;
  for (const int member : graph.members) {
    const auto [entry, inserted] = group_by_switches.try_emplace(
        list_fabric_neighbours(graph, member), static_cast<int>(result.groups.size()));
    if (inserted) {
      result.groups.emplace_back();
      for (const int router : entry->first) {
        has_shared_switch |= !result.group_by_router.emplace(router, entry->second).second;
      }
    }
    result.groups[entry->second].push_back(member);
  }
  if (has_shared_switch) result.group_by_router.clear();
  return result;
}

RateGraph make_group_graph(const ChassisGraph& graph, const MemberGroups& members) {
  RateGraph group_graph(members.groups.size());
  for (const auto& [router, group] : members.group_by_router) {
    for (const auto& [target, arc] : graph.arcs[router]) {
      const auto peer = members.group_by_router.find(target);
      if (!arc.is_fabric() || peer == members.group_by_router.end() || peer->second == group)
        continue;
      BundleRates& rates =
          group_graph[group].try_emplace(peer->second, BundleRates{0, INFINITY}).first->second;
      rates.total_rate += arc.rates.total_rate;
      rates.min_link_rate = std::min(rates.min_link_rate, arc.rates.min_link_rate);
    }
  }
  return group_graph;
}

double compute_degree_bound(const ChassisGraph& graph) {
  std::vector<bool> is_member(graph.arcs.size());
  for (const int member : graph.members) is_member[member] = true;
  double bound = INFINITY;
  for (const int member : graph.members) {
    double rate = 0;
    for (const auto& [target, arc] : graph.arcs[member]) {
      if (arc.is_fabric() && (is_member[target] || !graph.is_gpu(target)))
        rate += arc.rates.total_rate;
    }
    bound = std::min(bound, rate);
  }
  return bound;
}

/// A cycle that is Hamiltonian except for two-link hops at one vertex of low degree, as exists in a
/// mesh with an odd vertex count. Empty if the search finds none.
std::vector<int> find_near_hamiltonian_cycle(const RateGraph& graph) {
  constexpr int max_candidates = 3;
  std::vector<int> vertices(std::from_range, std::views::iota(0, static_cast<int>(graph.size())));
  std::ranges::stable_sort(vertices, {}, [&](int vertex) { return graph[vertex].size(); });
  for (const int vertex : vertices | std::views::take(max_candidates)) {
    RateGraph extended = graph;
    for (const int neighbour : std::views::keys(graph[vertex])) {
      for (const int target : std::views::keys(graph[neighbour])) {
        if (target != vertex) extended[vertex][target] = extended[target][vertex] = {};
      }
    }
    for (BundleRates& rates : extended | std::views::join | std::views::values) rates = {1, 1};
    RingSet set = find_rings(extended, /*max_rate=*/1);
    if (!set.rings.empty()) return std::move(set.rings.front().members);
  }
  return {};
}

/// True if a path between two members can cross a third GPU.
bool has_relay_gpu(const ChassisGraph& graph, bool is_switched, const MemberGroups& members) {
  return graph.relay != Relay::none &&
         (!is_switched || (members.groups.size() > 1 && members.group_by_router.empty()));
}

}  // namespace

ChassisRings plan_chassis_rings(const ChassisGraph& graph) {
  ChassisRings result{.locality_order = graph.members, .degree_bound = compute_degree_bound(graph)};
  const bool is_switched = is_switched_fabric(graph);
  const MemberGroups members =
      is_switched ? group_members_by_switches(graph) : group_members_by_gpu(graph);
  RingSet& set = result.ring_set;
  if (members.groups.size() == 1) {
    set.rings = {{graph.members}};
    return result;
  }
  const RateGraph group_graph = make_group_graph(graph, members);
  set = find_rings(group_graph, result.degree_bound);
  const bool is_hamiltonian = !set.rings.empty();
  const bool has_relays = has_relay_gpu(graph, is_switched, members);
  result.is_direct_network = is_hamiltonian && members.groups.size() > 2;
  if (!is_hamiltonian) {
    std::vector<int> terminals;
    terminals.reserve(members.groups.size());
    for (const std::vector<int>& group : members.groups) terminals.push_back(group.front());
    std::vector<int> cycle;
    if (is_switched || has_relays) cycle = find_near_hamiltonian_cycle(group_graph);
    result.is_direct_network = !cycle.empty();
    set.rings = {{find_short_tour(graph, terminals, std::move(cycle), has_relays && !is_switched)}};
  }
  for (Ring& ring : set.rings) {
    std::vector<int> vertices;
    for (const int group : ring.members) vertices.append_range(members.groups[group]);
    ring.members = std::move(vertices);
  }
  if (is_switched || !is_hamiltonian) result.locality_order = set.rings.front().members;
  if (!is_hamiltonian && has_relays) plan_relayed_hops(graph, result);
  return result;
}

bool has_intact_hops(const ChassisRings& rings, const ChassisGraph& nominal_graph,
                     const ChassisGraph& degraded_graph) {
  PeerSearch search(nominal_graph);
  for (const Ring& ring : rings.ring_set.rings) {
    for (std::size_t i = 0; i < ring.members.size(); ++i) {
      const std::pair hop(ring.members[i], ring.members[(i + 1) % ring.members.size()]);
      std::vector<int> path;
      if (rings.hop_paths.contains(hop)) path = rings.hop_paths.at(hop);
      for (const PeerPathClass path_class : peer_path_classes) {
        if (path.empty()) path = search.find_path(hop.first, hop.second, path_class);
      }
      for (const auto [source, target] : std::views::pairwise(path)) {
        const auto arc = degraded_graph.arcs[source].find(target);
        if (arc == degraded_graph.arcs[source].end() ||
            arc->second != nominal_graph.arcs[source].at(target)) {
          return false;
        }
      }
    }
  }
  return true;
}

}  // namespace flitwise

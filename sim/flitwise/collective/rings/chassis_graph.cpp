#include "flitwise/collective/rings/chassis_graph.hpp"

#include <boost/graph/depth_first_search.hpp>

#include <algorithm>
#include <cstdint>
#include <iterator>
#include <ranges>
#include <tuple>
#include <utility>

#include "flitwise/topology/canonical/canonical_order.hpp"
#include "flitwise/topology/routing/csr_graph.hpp"

namespace flitwise {
namespace {

/// The parts of one chassis. All chassis are copies of one machine, so a local index, which is an
/// index into `nodes`, identifies the same part in each.
struct ChassisParts {
  std::vector<NodeId> nodes;
  std::vector<LinkId> links;
  std::vector<bool> is_rank;  ///< by local index
};

std::map<std::uint32_t, ChassisParts> collect_chassis_parts(const Topology& topology,
                                                            const std::vector<NodeId>& gpus) {
  std::map<std::uint32_t, ChassisParts> parts_by_chassis;
  std::vector<bool> is_rank(topology.nodes.size());
  for (const NodeId gpu : gpus) {
    parts_by_chassis.try_emplace(topology.nodes[gpu].chassis);
    is_rank[gpu] = true;
  }
  std::vector<ChassisParts*> parts_by_node(topology.nodes.size());
  for (NodeId node = 0; node < topology.nodes.size(); ++node) {
    const auto entry = parts_by_chassis.find(topology.nodes[node].chassis);
    if (entry == parts_by_chassis.end() || topology.nodes[node].is_inter_chassis_switch) continue;
    parts_by_node[node] = &entry->second;
    entry->second.nodes.push_back(node);
    entry->second.is_rank.push_back(is_rank[node]);
  }
  for (LinkId link = 0; link < topology.links.size(); ++link) {
    const auto [first, second] = topology.links[link].ends;
    ChassisParts* parts = parts_by_node[first];
    if (parts != nullptr && parts == parts_by_node[second]) parts->links.push_back(link);
  }
  return parts_by_chassis;
}

/// The local indices in canonical order. The colour of a GPU includes the chassis in which it runs
/// a rank, so one search over one chassis labels a whole cluster.
std::vector<int> order_local_indices(const Topology& topology,
                                     const std::map<std::uint32_t, ChassisParts>& parts_by_chassis,
                                     std::optional<NodeId> root_gpu) {
  enum class Role { root, rank, other_gpu, forwarder, cpu };
  const ChassisParts& first = parts_by_chassis.begin()->second;
  ColoredGraph graph = make_colored_graph(topology, first.nodes, first.links);
  const auto is_gpu = [&](NodeId node) { return topology.get_kind(node) == NodeKind::gpu; };
  const bool has_gpu_links = std::ranges::any_of(first.links, [&](LinkId link) {
    return std::ranges::all_of(topology.links[link].ends, is_gpu);
  });
  std::vector<std::tuple<Role, int, std::vector<std::uint32_t>>> keys;
  int prefix_size = 0;
  for (const auto [index, node] : std::views::enumerate(first.nodes)) {
    Role role = is_gpu(node) ? Role::other_gpu : Role::forwarder;
    if (topology.get_kind(node) == NodeKind::cpu) role = Role::cpu;
    std::vector<std::uint32_t> rank_chassis;
    for (const auto& [chassis, parts] : parts_by_chassis) {
      if (!parts.is_rank[index]) continue;
      role = std::min(role, parts.nodes[index] == root_gpu ? Role::root : Role::rank);
      rank_chassis.push_back(chassis);
    }
    // Other GPUs matter only as relays.
    prefix_size += role <= (has_gpu_links ? Role::other_gpu : Role::rank);
    keys.emplace_back(role, graph.vertex_colors[index], std::move(rank_chassis));
  }
  graph.vertex_colors = convert_keys_to_colors(keys);
  return compute_canonical_order(graph, prefix_size);
}

/// `order` holds the local index of each vertex. The result has no members.
ChassisGraph make_chassis_graph(const Topology& topology, const ChassisParts& parts,
                                const std::vector<int>& order, const LinkHealth& health) {
  const routing::RoutingGraph links(topology, parts.nodes, parts.links, health);
  std::vector<int> vertex_by_index(order.size());
  for (int vertex = 0; vertex < std::ssize(order); ++vertex)
    vertex_by_index[order[vertex]] = vertex;
  ChassisGraph graph{.relay = topology.relay.value_or(Relay::store)};
  for (const int index : order) {
    graph.kinds.push_back(links.get_kind(index));
    std::map<int, ChassisArc>& arcs = graph.arcs.emplace_back();
    for (const routing::ArcId arc_id : links.get_out_arcs(index)) {
      const routing::Arc& arc = links.get_arc(arc_id);
      const double min_link_rate =
          std::ranges::min(links.get_member_channels(arc_id) |
                           std::views::transform(&routing::MemberChannel::capacity));
      arcs[vertex_by_index[arc.target]] = {arc.cost, {arc.capacity, min_link_rate}};
    }
  }
  return graph;
}

/// The vertices of `graph` in depth-first preorder over the links outside the fabric, starting at
/// the first CPU. CPUs have the highest vertex numbers, so a socket is complete before the next.
std::vector<int> order_by_host_tree(const ChassisGraph& graph) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> edges;
  for (const auto [source, arcs] : std::views::enumerate(graph.arcs)) {
    for (const auto& [target, arc] : arcs) {
      if (!arc.is_fabric()) edges.emplace_back(source, target);
    }
  }
  const CsrGraph<> tree(boost::edges_are_sorted, edges.begin(), edges.end(), graph.arcs.size());
  const auto first_cpu = std::ranges::find(graph.kinds, NodeKind::cpu) - graph.kinds.begin();
  std::vector<int> order;
  std::vector<boost::default_color_type> colors(graph.arcs.size());
  const auto visitor = boost::make_dfs_visitor(boost::write_property(
      boost::identity_property_map(), std::back_inserter(order), boost::on_discover_vertex()));
  boost::depth_first_search(tree, visitor, colors.data(),
                            static_cast<std::uint32_t>(first_cpu % std::ssize(graph.kinds)));
  return order;
}

}  // namespace

std::vector<LabelledChassis> label_chassis(const Topology& topology,
                                           const std::vector<NodeId>& gpus,
                                           std::optional<NodeId> root_gpu,
                                           const LinkHealth& health) {
  const auto parts_by_chassis = collect_chassis_parts(topology, gpus);
  const std::vector<int> order = order_local_indices(topology, parts_by_chassis, root_gpu);
  const ChassisGraph nominal_graph =
      make_chassis_graph(topology, parts_by_chassis.begin()->second, order, {});
  const std::vector<int> host_order = order_by_host_tree(nominal_graph);
  std::vector<LabelledChassis> result;
  for (const ChassisParts& parts : std::views::values(parts_by_chassis)) {
    LabelledChassis& chassis = result.emplace_back(nominal_graph);
    for (const int index : order) chassis.nodes.push_back(parts.nodes[index]);
    for (const int vertex : host_order) {
      if (parts.is_rank[order[vertex]]) chassis.graph.members.push_back(vertex);
    }
    const auto is_nominal = [&](LinkId link) { return health[link] == 1; };
    if (health.empty() || std::ranges::all_of(parts.links, is_nominal)) continue;
    chassis.degraded_graph = make_chassis_graph(topology, parts, order, health);
    chassis.degraded_graph->members = chassis.graph.members;
  }
  return result;
}

}  // namespace flitwise

#include "flitwise/topology/routing/routing_graph.hpp"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include "flitwise/topology/canonical/ordered_partition.hpp"

namespace flitwise::routing {
namespace {

Cost get_link_cost(const Topology& topology, LinkId link_id) {
  constexpr Cost off_fabric_cost = Cost{1} << 20;
  const Link& link = topology.links[link_id];
  switch (topology.get_protocol(link_id).role) {
    case LinkRole::fabric: {
      // NVLink to a CPU is preferred to a parallel PCIe path, but not to any GPU fabric path.
      const bool connects_cpu = topology.get_kind(link.ends[0]) == NodeKind::cpu ||
                                topology.get_kind(link.ends[1]) == NodeKind::cpu;
      return connects_cpu ? off_fabric_cost : fabric_hop_cost;
    }
    case LinkRole::host:
      return 4 * off_fabric_cost;
    case LinkRole::socket:
      return 16 * off_fabric_cost;
    case LinkRole::network:
      break;
  }
  return 64 * off_fabric_cost;
}

std::pair<NodeId, NodeId> get_sorted_endpoints(const Topology& topology, LinkId link) {
  return std::minmax(topology.links[link].ends[0], topology.links[link].ends[1]);
}

/// The operational links among `links`, sorted by endpoint pair, cost, latency, rate and id.
std::vector<LinkId> sort_operational_links(const Topology& topology, std::span<const LinkId> links,
                                           const LinkHealth& health) {
  std::vector<std::tuple<std::pair<NodeId, NodeId>, Cost, Time, double, LinkId>> keys;
  for (const LinkId link : links) {
    if (!health.empty() && health[link] <= 0) continue;
    keys.emplace_back(get_sorted_endpoints(topology, link), get_link_cost(topology, link),
                      topology.links[link].latency,
                      -topology.get_protocol(link).get_bytes_per_second(), link);
  }
  std::ranges::sort(keys);
  return keys | std::views::elements<4> | std::ranges::to<std::vector>();
}

/// The minimum-cost links of each endpoint pair as subranges of `sorted_links`, ordered by the id
/// of their first link.
std::vector<std::span<const LinkId>> find_bundles(const Topology& topology,
                                                  std::span<const LinkId> sorted_links) {
  const auto has_same_endpoints = [&](LinkId first, LinkId second) {
    return get_sorted_endpoints(topology, first) == get_sorted_endpoints(topology, second);
  };
  std::vector<std::span<const LinkId>> bundles;
  for (const auto parallel_links : sorted_links | std::views::chunk_by(has_same_endpoints)) {
    const Cost min_cost = get_link_cost(topology, parallel_links.front());
    bundles.emplace_back(parallel_links.begin(),
                         std::ranges::find_if(parallel_links, [&](LinkId link) {
                           return get_link_cost(topology, link) != min_cost;
                         }));
  }
  std::ranges::sort(bundles, {}, [](std::span<const LinkId> bundle) { return bundle.front(); });
  return bundles;
}

}  // namespace

RoutingGraph::RoutingGraph(const Topology& topology, std::vector<NodeId> nodes,
                           std::span<const LinkId> links, const LinkHealth& health)
    : nodes_(std::move(nodes)), arc_offsets_(nodes_.size() + 1) {
  for (const NodeId node : nodes_) kinds_.push_back(topology.get_kind(node));
  const std::vector<LinkId> sorted_links = sort_operational_links(topology, links, health);
  const auto bundles = find_bundles(topology, sorted_links);
  for (const auto bundle : bundles) {
    for (const NodeId endpoint : topology.links[bundle.front()].ends) {
      ++arc_offsets_[find_vertex(endpoint) + 1];
    }
  }
  std::partial_sum(arc_offsets_.begin(), arc_offsets_.end(), arc_offsets_.begin());
  arcs_.resize(arc_offsets_.back());
  std::vector<ArcId> next_arc_ids = arc_offsets_;
  for (const auto bundle : bundles) add_bundle(topology, bundle, health, next_arc_ids);
  classify_vertices(topology, links);
}

void RoutingGraph::classify_vertices(const Topology& topology, std::span<const LinkId> links) {
  vertex_classes_.resize(nodes_.size());
  const RoutingAlgorithm algorithm = topology.routing.algorithm;
  if (algorithm == RoutingAlgorithm::dimension_order || algorithm == RoutingAlgorithm::table)
    return;
  const ColoredGraph graph = make_colored_graph(topology, nodes_, links);
  const OrderedPartition partition(graph);
  has_distinct_gpus_ = true;
  for (int vertex = 0; vertex < std::ssize(nodes_); ++vertex) {
    vertex_classes_[vertex] = partition.get_cell_offset(vertex);
    if (kinds_[vertex] == NodeKind::gpu && partition.get_cell_vertices(vertex).size() > 1) {
      has_distinct_gpus_ = false;
    }
  }
}

void RoutingGraph::add_bundle(const Topology& topology, std::span<const LinkId> links,
                              const LinkHealth& health, std::vector<ArcId>& next_arc_ids) {
  const Link& first_link = topology.links[links.front()];
  const Vertex endpoints[2] = {find_vertex(first_link.ends[0]), find_vertex(first_link.ends[1])};
  const ArcId arc_ids[2] = {next_arc_ids[endpoints[0]]++, next_arc_ids[endpoints[1]]++};
  for (const int side : {0, 1}) {
    Arc& arc = arcs_[arc_ids[side]];
    arc = {.source = endpoints[side],
           .target = endpoints[1 - side],
           .cost = get_link_cost(topology, links.front()),
           .reverse = arc_ids[1 - side],
           .bundle_index = static_cast<std::uint32_t>(member_offsets_.size() - 1)};
    for (const LinkId link : links) {
      const ChannelId channel =
          2 * link + (topology.links[link].ends[0] == first_link.ends[side] ? 0 : 1);
      const double capacity =
          topology.get_protocol(link).get_bytes_per_second() * (health.empty() ? 1 : health[link]);
      members_.push_back({channel, capacity});
      arc.capacity += capacity;
    }
    member_offsets_.push_back(members_.size());
  }
}

Vertex RoutingGraph::find_vertex(NodeId node) const {
  return std::ranges::lower_bound(nodes_, node) - nodes_.begin();
}

std::span<const MemberChannel> RoutingGraph::get_member_channels(ArcId arc) const {
  const std::uint32_t index = arcs_[arc].bundle_index;
  return {members_.data() + member_offsets_[index], members_.data() + member_offsets_[index + 1]};
}

}  // namespace flitwise::routing

#include "flitwise/topology/routing/routes.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <string_view>
#include <unordered_map>

#include "flitwise/topology/routing/flow_propagation.hpp"

namespace flitwise {

std::vector<ChannelShare> compute_channel_shares(const Topology& topology, const Routes& routes,
                                                 NodeId source, NodeId destination) {
  std::unordered_map<NodeId, NodeInflow> inflows{{source, {.amount = 1}}};
  std::vector<ChannelShare> shares;
  propagate_flow(
      topology, routes, {source}, inflows,
      [&](NodeId node) { return routes.get_next_hop_group(node, destination); },
      [&](ChannelId channel, double share) { shares.push_back({channel, share}); });
  return shares;
}

std::vector<ChannelId> find_first_path(const Topology& topology, const Routes& routes,
                                       NodeId source, NodeId destination) {
  std::vector<ChannelId> path;
  for (auto group = routes.get_next_hop_group(source, destination); group != Routes::no_route;
       group = routes.get_next_hop_group(topology.get_target(path.back()), destination)) {
    path.push_back(routes.get_channels(group).front());
  }
  return path;
}

std::string describe_path(const Topology& topology, const Routes& routes, NodeId source,
                          NodeId destination) {
  if (source == destination) return topology.nodes[source].name;
  const std::vector<ChannelId> path = find_first_path(topology, routes, source, destination);
  if (path.empty()) return "no route";
  constexpr std::size_t listed_hops_per_end = 6;
  std::string node_list = topology.nodes[source].name;
  std::vector<std::string_view> protocols;
  for (std::size_t hop = 0; hop < path.size(); ++hop) {
    if (hop < listed_hops_per_end || hop + listed_hops_per_end >= path.size()) {
      node_list += " > " + topology.nodes[topology.get_target(path[hop])].name;
    } else if (hop == listed_hops_per_end) {
      node_list += std::format(" > {} more", path.size() - 2 * listed_hops_per_end);
    }
    const std::string_view protocol = topology.get_protocol(get_link_id(path[hop])).name;
    if (!std::ranges::contains(protocols, protocol)) protocols.push_back(protocol);
  }
  return std::format("{} ({:s})", node_list,
                     protocols | std::views::join_with(std::string_view(", ")));
}

}  // namespace flitwise

#include "flitwise/topology/analysis/inventory.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <ranges>
#include <tuple>
#include <utility>

#include "flitwise/topology/builder.hpp"

namespace flitwise {

std::vector<Gang> find_gangs(const Topology& topology) {
  std::vector<Gang> gangs;
  std::map<std::tuple<NodeId, NodeId, std::uint32_t, Time>, std::size_t> gang_indices;
  for (LinkId id = 0; id < topology.links.size(); ++id) {
    const Link& link = topology.links[id];
    const auto [min_node, max_node] = std::minmax(link.ends[0], link.ends[1]);
    const auto [entry, inserted] =
        gang_indices.try_emplace({min_node, max_node, link.type, link.latency}, gangs.size());
    if (inserted) gangs.emplace_back();
    gangs[entry->second].push_back(id);
  }
  return gangs;
}

std::vector<PortUsage> count_port_usage(const Topology& topology) {
  std::vector<int> port_counts(topology.nodes.size());
  for (ChannelId channel = 0; channel < topology.get_channel_count(); ++channel) {
    const NodeId node = topology.get_source(channel);
    if (occupies_port(topology.get_device(node), topology.get_protocol(get_link_id(channel)))) {
      ++port_counts[node];
    }
  }
  std::map<std::pair<std::uint32_t, int>, int> node_counts;
  for (const auto& [node, port_count] : std::views::zip(topology.nodes, port_counts)) {
    ++node_counts[{node.device, port_count}];
  }
  std::vector<PortUsage> histogram;
  histogram.reserve(node_counts.size());
  for (const auto& [key, node_count] : node_counts) {
    histogram.push_back(
        {.device = key.first, .used_port_count = key.second, .node_count = node_count});
  }
  return histogram;
}

}  // namespace flitwise

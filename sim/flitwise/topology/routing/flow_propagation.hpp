#pragma once

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <span>
#include <utility>
#include <vector>

#include "flitwise/topology/routing/routes.hpp"

namespace flitwise {

/// The traffic accumulated at one node during `propagate_flow`.
struct NodeInflow {
  double amount = 0;
  int max_hops = 0;        ///< length of the longest path from a source to the node
  int pending_inputs = 0;  ///< upstream next-hop group entries whose traffic is not yet in `amount`
  bool discovered = false;
};

/// Makes equal elements of `channels` adjacent, in the order of their first occurrence. Unlike the
/// order of their ids, that order does not depend on how the links are listed.
inline std::vector<ChannelId> group_equal_channels(std::span<const ChannelId> channels) {
  std::vector<std::pair<ChannelId, std::size_t>> entries;
  entries.reserve(channels.size());
  for (const ChannelId channel : channels) entries.emplace_back(channel, entries.size());
  std::ranges::sort(entries);
  for (std::size_t i = 1; i < entries.size(); ++i) {
    if (entries[i].first == entries[i - 1].first) entries[i].second = entries[i - 1].second;
  }
  std::ranges::sort(entries, {}, &std::pair<ChannelId, std::size_t>::second);
  return {std::from_range, std::views::keys(entries)};
}

/// Propagates the traffic at `sources` in topological order (Kahn's algorithm). Each node splits
/// its traffic evenly over the entries of the next-hop group `get_group(node)`, and retains the
/// traffic if that group is empty. `inflows` maps a NodeId to a NodeInflow. Calls
/// `record_flow(channel, amount)` once per channel used, and returns every node reached.
template <typename InflowMap, typename GetGroup, typename RecordFlow>
std::vector<NodeId> propagate_flow(const Topology& topology, const Routes& routes,
                                   const std::vector<NodeId>& sources, InflowMap& inflows,
                                   GetGroup get_group, RecordFlow record_flow) {
  std::vector<NodeId> queue;
  const auto discover_node = [&](NodeId node) -> NodeInflow& {
    NodeInflow& inflow = inflows[node];
    if (!inflow.discovered) queue.push_back(node);
    inflow.discovered = true;
    return inflow;
  };
  for (const NodeId source : sources) discover_node(source);
  for (std::size_t i = 0; i < queue.size(); ++i) {
    for (const ChannelId channel : routes.get_channels(get_group(queue[i]))) {
      ++discover_node(topology.get_target(channel)).pending_inputs;
    }
  }

  std::erase_if(queue, [&](NodeId node) { return inflows[node].pending_inputs > 0; });
  std::vector<ChannelId> grouped_channels;
  for (std::size_t i = 0; i < queue.size(); ++i) {
    const NodeInflow inflow = inflows[queue[i]];
    std::span<const ChannelId> channels = routes.get_channels(get_group(queue[i]));
    if (!std::ranges::is_sorted(channels)) {
      grouped_channels = group_equal_channels(channels);
      channels = grouped_channels;
    }
    const double amount_per_entry = inflow.amount / static_cast<double>(channels.size());
    for (std::size_t first = 0, end = 0; first < channels.size(); first = end) {
      const ChannelId channel = channels[first];
      while (end < channels.size() && channels[end] == channel) ++end;
      const auto entry_count = static_cast<int>(end - first);
      const NodeId target = topology.get_target(channel);
      record_flow(channel, amount_per_entry * entry_count);
      NodeInflow& downstream = inflows[target];
      downstream.amount += amount_per_entry * entry_count;
      downstream.max_hops = std::max(downstream.max_hops, inflow.max_hops + 1);
      downstream.pending_inputs -= entry_count;
      if (downstream.pending_inputs == 0) queue.push_back(target);
    }
  }
  return queue;
}

}  // namespace flitwise

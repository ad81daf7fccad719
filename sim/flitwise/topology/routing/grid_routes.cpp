#include "flitwise/topology/routing/grid_routes.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace flitwise {
namespace {

/// Each node has two consecutive next-hop groups per dimension: backward, then forward.
Routes::NextHopGroupId get_grid_group_id(const Grid& grid, NodeId node, std::size_t dimension,
                                         bool is_forward) {
  return static_cast<Routes::NextHopGroupId>(1 + 2 * (node * grid.lengths.size() + dimension) +
                                             is_forward);
}

}  // namespace

Routes::NextHopGroupId Routes::compute_grid_next_hop_group(NodeId node, NodeId destination) const {
  // A NodeId is a mixed-radix number with one digit per dimension.
  NodeId node_digits = node;
  NodeId destination_digits = destination;
  for (std::size_t dimension = 0;; ++dimension) {
    const std::uint32_t length = grid->lengths[dimension];
    const std::uint32_t position = node_digits % length;
    const std::uint32_t target = destination_digits % length;
    node_digits /= length;
    destination_digits /= length;
    if (position == target) continue;
    const bool is_forward = grid->is_forward_shorter(length, position, target);
    const bool is_adjacent =
        is_forward ? (position + 1) % length == target : (target + 1) % length == position;
    if (single_hop_only && (!is_adjacent || node_digits != destination_digits)) return no_route;
    return get_grid_group_id(*grid, node, dimension, is_forward);
  }
}

Routes routing::build_grid_routes(const Topology& topology, Forwarding forwarding) {
  const Grid& grid = *topology.grid;
  Routes routes{.channel_ranks = std::vector<std::uint32_t>(topology.get_channel_count()),
                .locations = std::vector<Routes::NodeLocation>(topology.nodes.size()),
                .addresses = std::vector<Routes::DestinationAddress>(topology.nodes.size()),
                .grid = grid,
                .single_hop_only = forwarding == Forwarding::around_gpus};
  // A route makes a VC transition only at a dimension's wraparound dateline. A ring of three nodes
  // needs none, because its routes have one hop.
  if (!routes.single_hop_only) {
    for (const std::uint32_t length : grid.lengths) {
      routes.vc_level_count += grid.has_wraparound(length) && length > 3;
    }
  }

  const std::uint32_t max_length = std::ranges::max(grid.lengths);
  std::vector<std::pair<Routes::NextHopGroupId, ChannelId>> group_members;
  for (ChannelId channel = 0; channel < topology.get_channel_count(); ++channel) {
    const auto [dimension, position] =
        grid.get_link_coordinate(topology.links[get_link_id(channel)]);
    const bool is_forward = channel % 2 == 0;
    const std::uint32_t rank_in_dimension =
        is_forward ? position : grid.lengths[dimension] - 1 - position;
    routes.channel_ranks[channel] = dimension * max_length + rank_in_dimension;
    group_members.emplace_back(
        get_grid_group_id(grid, topology.get_source(channel), dimension, is_forward), channel);
  }
  std::ranges::sort(group_members);
  for (const auto& [group, channel] : group_members) {
    routes.group_offsets.resize(group + 1,
                                static_cast<std::uint32_t>(routes.group_channels.size()));
    routes.group_channels.push_back(channel);
  }
  routes.group_offsets.push_back(static_cast<std::uint32_t>(routes.group_channels.size()));
  return routes;
}

}  // namespace flitwise

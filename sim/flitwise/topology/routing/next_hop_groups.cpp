#include "flitwise/topology/routing/next_hop_groups.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "flitwise/topology/integer_weights.hpp"

namespace flitwise::routing {
namespace {

/// The interleaved weighted round-robin sequence over the member channels of `arcs`: each channel
/// repeats in proportion to its weight, at evenly spaced positions.
std::vector<ChannelId> interleave_channels(const RoutingGraph& graph,
                                           std::span<const WeightedArc> arcs) {
  std::vector<ChannelId> channels;
  std::vector<double> weights;
  for (const auto& [arc, weight] : arcs) {
    for (const MemberChannel& member : graph.get_member_channels(arc)) {
      channels.push_back(member.channel);
      weights.push_back(weight * (member.capacity / graph.get_arc(arc).capacity));
    }
  }
  const std::vector<int> repeat_counts = quantize_weights(weights);
  if (std::ranges::max(repeat_counts) == 1) return channels;

  std::vector<std::pair<double, ChannelId>> positions;
  for (const auto [channel, repeat_count] : std::views::zip(channels, repeat_counts)) {
    for (int repeat = 0; repeat < repeat_count; ++repeat) {
      positions.emplace_back((repeat + 0.5) / repeat_count, channel);
    }
  }
  std::ranges::stable_sort(positions, {}, &std::pair<double, ChannelId>::first);
  return positions | std::views::values | std::ranges::to<std::vector>();
}

}  // namespace

NextHopGroupTable::NextHopGroupTable(const RoutingGraph& graph)
    : last_lookups_(graph.get_vertex_count()) {
  for (ArcId arc = 0; arc < graph.get_arc_count(); ++arc) {
    const WeightedArc single_arc[] = {{arc, 1}};
    append_group({&arc, 1}, interleave_channels(graph, single_arc));
  }
}

GroupId NextHopGroupTable::intern_group(const RoutingGraph& graph,
                                        std::span<const WeightedArc> arcs) {
  if (arcs.size() == 1) return convert_to_single_arc_group(arcs.front().arc);
  CachedLookup& cached = last_lookups_[graph.get_arc(arcs.front().arc).source];
  if (!std::ranges::equal(arcs, cached.arcs)) {
    const std::vector<ArcId> arc_ids(std::from_range,
                                     arcs | std::views::transform(&WeightedArc::arc));
    cached.arcs.assign_range(arcs);
    cached.group = intern_channel_sequence(arc_ids, interleave_channels(graph, arcs));
  }
  return cached.group;
}

GroupId NextHopGroupTable::intern_channel_sequence(std::span<const ArcId> arcs,
                                                   std::span<const ChannelId> channels) {
  const auto [entry, inserted] =
      groups_by_channels_.try_emplace(std::vector(std::from_range, channels), size());
  if (inserted) append_group(arcs, channels);
  return entry->second;
}

void NextHopGroupTable::append_group(std::span<const ArcId> arcs,
                                     std::span<const ChannelId> channels) {
  arcs_.append_range(arcs);
  arc_offsets_.push_back(arcs_.size());
  channels_.append_range(channels);
  channel_offsets_.push_back(channels_.size());
}

}  // namespace flitwise::routing

#pragma once

#include <cstdint>
#include <map>
#include <span>
#include <vector>

#include "flitwise/topology/routing/routing_graph.hpp"

namespace flitwise::routing {

/// Identifies a next-hop group within one zone: a set of outgoing arcs of one vertex. Ids from 1 to
/// the arc count are the single-arc groups, and larger ids are multi-arc groups.
using GroupId = std::uint32_t;
inline constexpr GroupId no_group = 0;

constexpr GroupId convert_to_single_arc_group(ArcId arc) { return arc + 1; }
/// `group` must be a single-arc group.
constexpr ArcId convert_to_arc(GroupId group) { return group - 1; }
constexpr bool is_single_arc_group(GroupId group, ArcId arc_count) {
  return group != no_group && group <= arc_count;
}

struct WeightedArc {
  ArcId arc = 0;
  double weight = 0;
  bool operator==(const WeightedArc&) const = default;
};

/// The deduplicated next-hop groups of one RoutingGraph.
class NextHopGroupTable {
 public:
  explicit NextHopGroupTable(const RoutingGraph& graph);

  /// Returns the id of the group that stripes over `arcs`, and adds the group if it is new. `arcs`
  /// must be non-empty and have a common source vertex.
  GroupId intern_group(const RoutingGraph& graph, std::span<const WeightedArc> arcs);

  /// Like `intern_group`, for a given round-robin sequence of `channels` over at least two `arcs`.
  GroupId intern_channel_sequence(std::span<const ArcId> arcs, std::span<const ChannelId> channels);

  /// The number of groups, including `no_group`.
  GroupId size() const { return static_cast<GroupId>(arc_offsets_.size() - 1); }
  std::span<const ArcId> get_arcs(GroupId group) const {
    return {arcs_.data() + arc_offsets_[group], arcs_.data() + arc_offsets_[group + 1]};
  }
  /// The weighted round-robin channel sequence of `group`.
  std::span<const ChannelId> get_channels(GroupId group) const {
    return {channels_.data() + channel_offsets_[group],
            channels_.data() + channel_offsets_[group + 1]};
  }

 private:
  struct CachedLookup {
    std::vector<WeightedArc> arcs;
    GroupId group = no_group;
  };

  void append_group(std::span<const ArcId> arcs, std::span<const ChannelId> channels);

  std::vector<std::uint32_t> arc_offsets_{0, 0};
  std::vector<ArcId> arcs_;
  std::vector<std::uint32_t> channel_offsets_{0, 0};
  std::vector<ChannelId> channels_;
  std::map<std::vector<ChannelId>, GroupId> groups_by_channels_;
  /// Indexed by Vertex. Most vertices use the same group for consecutive destinations.
  std::vector<CachedLookup> last_lookups_;
};

}  // namespace flitwise::routing

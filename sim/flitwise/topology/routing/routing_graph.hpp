#pragma once

#include <cstdint>
#include <ranges>
#include <span>
#include <vector>

#include "flitwise/topology/routing/routes.hpp"

namespace flitwise::routing {

using Vertex = std::uint32_t;
using ArcId = std::uint32_t;
using Cost = std::int64_t;

/// The cost of a fabric link among GPUs and switches. Every other link costs more than any path of
/// such links.
inline constexpr Cost fabric_hop_cost = 1;

/// A directed edge that aggregates the operational minimum-cost channels from `source` to `target`.
struct Arc {
  Vertex source = 0;
  Vertex target = 0;
  Cost cost = 0;
  double capacity = 0;  ///< bytes per second
  ArcId reverse = 0;
  std::uint32_t bundle_index = 0;  ///< identifies the arc's range of member channels
};

/// One of the parallel channels of an arc.
struct MemberChannel {
  ChannelId channel = 0;
  double capacity = 0;  ///< bytes per second
};

/// The subgraph of a topology that forms one routing zone. The outgoing arcs of a vertex have
/// consecutive ids, in the declaration order of their links.
class RoutingGraph {
 public:
  /// `nodes` must be sorted and contain both endpoints of every link in `links`.
  RoutingGraph(const Topology& topology, std::vector<NodeId> nodes, std::span<const LinkId> links,
               const LinkHealth& health);

  Vertex get_vertex_count() const { return static_cast<Vertex>(nodes_.size()); }
  auto get_vertices() const { return std::views::iota(Vertex{0}, get_vertex_count()); }
  NodeId get_node(Vertex vertex) const { return nodes_[vertex]; }
  NodeKind get_kind(Vertex vertex) const { return kinds_[vertex]; }
  /// `node` must belong to the graph.
  Vertex find_vertex(NodeId node) const;

  ArcId get_arc_count() const { return static_cast<ArcId>(arcs_.size()); }
  const Arc& get_arc(ArcId arc) const { return arcs_[arc]; }
  auto get_out_arcs(Vertex vertex) const {
    return std::views::iota(arc_offsets_[vertex], arc_offsets_[vertex + 1]);
  }
  std::span<const MemberChannel> get_member_channels(ArcId arc) const;

  /// True if colour refinement distinguishes all GPUs, and routing does not follow link order.
  bool has_distinct_gpus() const { return has_distinct_gpus_; }
  /// The cell of `vertex` under colour refinement of the fault-free zone, which does not depend on
  /// the order of nodes or links.
  int get_vertex_class(Vertex vertex) const { return vertex_classes_[vertex]; }
  /// Equal-cost arcs are taken in ascending order of this key, and then of their id. Arcs to GPUs
  /// have one key unless `has_distinct_gpus()`, because the declaration order of a regular network
  /// needs the fewest virtual channels.
  int get_tie_break_key(ArcId arc) const {
    const Vertex target = arcs_[arc].target;
    return has_distinct_gpus_ || kinds_[target] != NodeKind::gpu ? vertex_classes_[target] : 0;
  }

 private:
  void classify_vertices(const Topology& topology, std::span<const LinkId> links);
  /// Adds one arc per direction for the parallel `links`. `next_arc_ids` holds the next unassigned
  /// ArcId of each vertex.
  void add_bundle(const Topology& topology, std::span<const LinkId> links, const LinkHealth& health,
                  std::vector<ArcId>& next_arc_ids);

  std::vector<NodeId> nodes_;
  std::vector<NodeKind> kinds_;
  std::vector<int> vertex_classes_;
  bool has_distinct_gpus_ = false;
  std::vector<ArcId> arc_offsets_;  ///< offsets into `arcs_`, indexed by Vertex
  std::vector<Arc> arcs_;
  /// Offsets into `members_`, indexed by Arc::bundle_index.
  std::vector<std::uint32_t> member_offsets_{0};
  std::vector<MemberChannel> members_;
};

}  // namespace flitwise::routing

#pragma once

#include <compare>
#include <cstddef>
#include <functional>
#include <queue>
#include <span>
#include <utility>
#include <vector>

#include "flitwise/topology/routing/next_hop_groups.hpp"

namespace flitwise::routing {

/// A vertex at which shortest paths end.
struct SearchTarget {
  Vertex vertex = 0;
  double bandwidth = 0;  ///< bandwidth from `vertex` to the destination, in bytes per second
  auto operator<=>(const SearchTarget&) const = default;
};

/// The equal-cost `arcs` from `vertex` to adjacent GPUs. The search selects the first.
struct EqualCostTie {
  Vertex vertex = 0;
  std::vector<ArcId> arcs;
};

/// Computes next hops with Dijkstra's algorithm, searching backward from a set of targets.
class ShortestPathSearch {
 public:
  ShortestPathSearch(const RoutingGraph& graph, NextHopGroupTable& groups,
                     RoutingAlgorithm algorithm, Forwarding forwarding);

  /// Returns the next-hop group of each vertex toward `targets`: `no_group` for the targets and for
  /// unreachable vertices. `destination_kind` is the kind of node to which the packets are
  /// addressed. Appends the equal-cost ties to `ties` unless it is null.
  std::vector<GroupId> compute_next_hops(std::span<const SearchTarget> targets,
                                         NodeKind destination_kind,
                                         std::vector<EqualCostTie>* ties);

 private:
  struct VertexLabel {
    Cost distance;                 ///< cost for a packet injected at the vertex
    Cost fabric_transit_distance;  ///< cost for a packet that arrives on a GPU fabric link
    Cost other_transit_distance;   ///< cost for a packet that arrives on any other link
    double bandwidth;              ///< toward the targets, in bytes per second

    /// The distance from the other endpoint of `arc` through this vertex.
    Cost get_distance_via(const Arc& arc) const {
      return arc.cost +
             (arc.cost == fabric_hop_cost ? fabric_transit_distance : other_transit_distance);
    }
  };
  using QueueEntry = std::pair<Cost, Vertex>;

  void enqueue_vertex(Vertex vertex, Cost distance);
  /// Moves the entry with the minimum distance to `nearest`. Returns false if the queue is empty.
  bool dequeue_nearest_vertex(QueueEntry& nearest);
  /// Relaxes the arcs of `vertex`, and collects those on its shortest paths in `candidate_arcs_`.
  void settle_vertex(Vertex vertex, NodeKind destination_kind);
  /// Applies the routing algorithm's tie-breaking rule to `candidate_arcs_`.
  GroupId select_next_hop_group(Vertex vertex, std::vector<EqualCostTie>* ties);

  const RoutingGraph& graph_;
  NextHopGroupTable& groups_;
  RoutingAlgorithm algorithm_;
  Forwarding forwarding_;
  std::vector<VertexLabel> labels_;
  std::vector<WeightedArc> candidate_arcs_;
  // The priority queue has two parts. Most vertices are enqueued in non-decreasing order of
  // distance and go to `fifo_`, which avoids the cost of `heap_`.
  std::vector<QueueEntry> fifo_;
  std::size_t fifo_head_ = 0;
  std::priority_queue<QueueEntry, std::vector<QueueEntry>, std::greater<>> heap_;
};

}  // namespace flitwise::routing

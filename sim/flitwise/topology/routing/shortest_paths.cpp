#include "flitwise/topology/routing/shortest_paths.hpp"

#include <algorithm>
#include <limits>

namespace flitwise::routing {
namespace {

constexpr Cost infinite_distance = Cost{1} << 62;
/// Added when a GPU forwards host or network traffic, so that any other path is preferred.
constexpr Cost gpu_transit_penalty = Cost{1} << 40;

}  // namespace

ShortestPathSearch::ShortestPathSearch(const RoutingGraph& graph, NextHopGroupTable& groups,
                                       RoutingAlgorithm algorithm, Forwarding forwarding)
    : graph_(graph), groups_(groups), algorithm_(algorithm), forwarding_(forwarding) {}

std::vector<GroupId> ShortestPathSearch::compute_next_hops(std::span<const SearchTarget> targets,
                                                           NodeKind destination_kind,
                                                           std::vector<EqualCostTie>* ties) {
  labels_.assign(graph_.get_vertex_count(),
                 {infinite_distance, infinite_distance, infinite_distance, 0});
  fifo_.clear();
  fifo_head_ = 0;
  for (const SearchTarget& target : targets) {
    // The bandwidth of a single target limits all paths equally, so it must not affect weights.
    labels_[target.vertex].bandwidth =
        targets.size() == 1 ? std::numeric_limits<double>::infinity() : target.bandwidth;
    enqueue_vertex(target.vertex, 0);
  }
  std::vector<GroupId> next_hops(graph_.get_vertex_count(), no_group);
  for (QueueEntry nearest; dequeue_nearest_vertex(nearest);) {
    const auto [distance, vertex] = nearest;
    if (distance != labels_[vertex].distance) continue;
    settle_vertex(vertex, destination_kind);
    if (distance > 0) next_hops[vertex] = select_next_hop_group(vertex, ties);
  }
  return next_hops;
}

inline void ShortestPathSearch::enqueue_vertex(Vertex vertex, Cost distance) {
  labels_[vertex].distance = distance;
  if (fifo_head_ == fifo_.size() || fifo_.back().first <= distance) {
    fifo_.emplace_back(distance, vertex);
  } else {
    heap_.emplace(distance, vertex);
  }
}

inline bool ShortestPathSearch::dequeue_nearest_vertex(QueueEntry& nearest) {
  const bool fifo_has_entry = fifo_head_ < fifo_.size();
  if (!heap_.empty() && (!fifo_has_entry || heap_.top() < fifo_[fifo_head_])) {
    nearest = heap_.top();
    heap_.pop();
    return true;
  }
  if (fifo_has_entry) nearest = fifo_[fifo_head_++];
  return fifo_has_entry;
}

inline void ShortestPathSearch::settle_vertex(Vertex vertex, NodeKind destination_kind) {
  VertexLabel label = labels_[vertex];
  if (label.distance == 0 || graph_.get_kind(vertex) != NodeKind::gpu) {
    label.fabric_transit_distance = label.other_transit_distance = label.distance;
  } else if (forwarding_ == Forwarding::through_gpus &&
             destination_kind != NodeKind::network_switch) {
    label.other_transit_distance = label.distance + gpu_transit_penalty;
    label.fabric_transit_distance =
        destination_kind == NodeKind::gpu ? label.distance : label.other_transit_distance;
  }
  labels_[vertex] = label;
  candidate_arcs_.clear();
  for (const ArcId arc_id : graph_.get_out_arcs(vertex)) {
    const Arc& arc = graph_.get_arc(arc_id);
    const VertexLabel& neighbour = labels_[arc.target];
    if (neighbour.get_distance_via(arc) == label.distance) {
      candidate_arcs_.push_back({arc_id, std::min(arc.capacity, neighbour.bandwidth)});
    } else if (label.get_distance_via(arc) < neighbour.distance) {
      enqueue_vertex(arc.target, label.get_distance_via(arc));
    }
  }
}

inline GroupId ShortestPathSearch::select_next_hop_group(Vertex vertex,
                                                         std::vector<EqualCostTie>* ties) {
  const auto get_key = [&](const WeightedArc& candidate) {
    return std::pair(graph_.get_tie_break_key(candidate.arc), candidate.arc);
  };
  if (!std::ranges::is_sorted(candidate_arcs_, {}, get_key))
    std::ranges::sort(candidate_arcs_, {}, get_key);
  if (candidate_arcs_.size() > 1 && algorithm_ != RoutingAlgorithm::adaptive) {
    const auto has_gpu_target = [&](const WeightedArc& candidate) {
      return graph_.get_kind(graph_.get_arc(candidate.arc).target) == NodeKind::gpu;
    };
    if (algorithm_ == RoutingAlgorithm::dimension_order) {
      candidate_arcs_.resize(1);
    } else if (std::ranges::all_of(candidate_arcs_, has_gpu_target)) {
      if (ties != nullptr) {
        EqualCostTie& tie = ties->emplace_back(vertex);
        for (const WeightedArc& candidate : candidate_arcs_) tie.arcs.push_back(candidate.arc);
      }
      candidate_arcs_.resize(1);
    } else {
      std::erase_if(candidate_arcs_, has_gpu_target);
    }
  }
  for (const WeightedArc& candidate : candidate_arcs_) {
    labels_[vertex].bandwidth += candidate.weight;
  }
  return candidate_arcs_.size() == 1 ? convert_to_single_arc_group(candidate_arcs_.front().arc)
                                     : groups_.intern_group(graph_, candidate_arcs_);
}

}  // namespace flitwise::routing

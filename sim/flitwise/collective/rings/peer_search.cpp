#include "flitwise/collective/rings/peer_search.hpp"

#include <algorithm>
#include <queue>
#include <utility>

namespace flitwise {

PeerSearch::PeerSearch(const ChassisGraph& graph)
    : graph_(graph), distances_(graph.arcs.size()), parents_(graph.arcs.size(), no_parent) {}

bool PeerSearch::visit_vertices(int source, PeerPathClass path_class, const Visitor& visitor,
                                const CostFunction& get_cost) {
  for (const int vertex : reached_vertices_) parents_[vertex] = no_parent;
  reached_vertices_.clear();
  using QueueEntry = std::pair<routing::Cost, int>;
  std::priority_queue<QueueEntry, std::vector<QueueEntry>, std::greater<>> queue;
  const auto relax_vertex = [&](int vertex, int parent, routing::Cost distance) {
    if (parents_[vertex] == no_parent) {
      reached_vertices_.push_back(vertex);
    } else if (distance >= distances_[vertex]) {
      return;
    }
    parents_[vertex] = parent;
    distances_[vertex] = distance;
    queue.emplace(distance, vertex);
  };
  const bool is_fabric_only = path_class == PeerPathClass::fabric;
  const bool can_relay =
      is_fabric_only ? graph_.relay != Relay::none : path_class == PeerPathClass::any_link;
  relax_vertex(source, source, 0);
  while (!queue.empty()) {
    const auto [distance, vertex] = queue.top();
    queue.pop();
    if (distance != distances_[vertex]) continue;
    if (visitor(vertex, distance)) return true;
    if (vertex != source && graph_.is_gpu(vertex) && !can_relay) continue;
    for (const auto& [target, arc] : graph_.arcs[vertex]) {
      if (is_fabric_only && !arc.is_fabric()) continue;
      relax_vertex(target, vertex,
                   distance + (get_cost ? get_cost(vertex, target, arc) : arc.cost));
    }
  }
  return false;
}

std::vector<int> PeerSearch::find_path(int source, int target, PeerPathClass path_class,
                                       const CostFunction& get_cost) {
  const auto arc = graph_.arcs[source].find(target);
  if (arc != graph_.arcs[source].end() && arc->second.is_fabric()) return {source, target};
  const auto is_target = [&](int vertex, routing::Cost /*distance*/) { return vertex == target; };
  if (!visit_vertices(source, path_class, is_target, get_cost)) return {};
  std::vector<int> path{target};
  while (path.back() != source) path.push_back(parents_[path.back()]);
  std::ranges::reverse(path);
  return path;
}

}  // namespace flitwise

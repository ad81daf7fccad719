#pragma once

#include <functional>
#include <vector>

#include "flitwise/collective/rings/chassis_graph.hpp"

namespace flitwise {

/// The paths between two GPUs, in the order in which routes prefer them.
enum class PeerPathClass {
  fabric,    ///< only fabric links, through other GPUs if the relay policy permits
  host,      ///< any links, through no other GPU
  any_link,  ///< any links, through any node
};

/// Dijkstra's algorithm over a ChassisGraph. The cost of a search is proportional to the part of
/// the graph that it visits, so a search for a near vertex is fast in a large graph.
class PeerSearch {
 public:
  /// Receives a vertex and its distance. Returns true to end the search.
  using Visitor = std::function<bool(int, routing::Cost)>;
  /// The positive cost of an arc, from its source, its target and its properties.
  using CostFunction = std::function<routing::Cost(int, int, const ChassisArc&)>;

  /// `graph` must outlive the search.
  explicit PeerSearch(const ChassisGraph& graph);

  /// Visits the vertices that `source` reaches by ascending distance, then by ascending number.
  /// Returns true if `visitor` ended the search. Without `get_cost`, arcs have their routing cost.
  bool visit_vertices(int source, PeerPathClass path_class, const Visitor& visitor,
                      const CostFunction& get_cost = {});
  /// The vertices of a shortest path, including both ends. Empty if there is none.
  std::vector<int> find_path(int source, int target, PeerPathClass path_class,
                             const CostFunction& get_cost = {});

 private:
  static constexpr int no_parent = -1;

  const ChassisGraph& graph_;
  std::vector<routing::Cost> distances_;
  std::vector<int> parents_;
  std::vector<int> reached_vertices_;
};

inline constexpr PeerPathClass peer_path_classes[] = {PeerPathClass::fabric, PeerPathClass::host,
                                                      PeerPathClass::any_link};

}  // namespace flitwise

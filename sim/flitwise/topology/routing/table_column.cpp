#include "flitwise/topology/routing/table_column.hpp"

#include <cstddef>

namespace flitwise::routing {

// Runs for every column in every balancing pass, so it reads the table directly instead of building
// a graph for boost::topological_sort, which also rejects loops.
std::vector<Vertex> sort_vertices_topologically(const RoutingGraph& graph,
                                                const NextHopGroupTable& groups,
                                                const TableColumn& column) {
  std::vector<GroupId> next_hops = column.next_hops;
  for (const Vertex vertex : column.last_hop_switches) next_hops[vertex] = no_group;
  std::vector<std::uint32_t> in_degrees(graph.get_vertex_count());
  for (const GroupId group : next_hops) {
    for (const ArcId arc : groups.get_arcs(group)) ++in_degrees[graph.get_arc(arc).target];
  }
  std::vector<Vertex> order;
  order.reserve(graph.get_vertex_count());
  for (const Vertex vertex : graph.get_vertices()) {
    if (in_degrees[vertex] == 0) order.push_back(vertex);
  }
  for (std::size_t i = 0; i < order.size(); ++i) {
    for (const ArcId arc : groups.get_arcs(next_hops[order[i]])) {
      const Vertex target = graph.get_arc(arc).target;
      if (--in_degrees[target] == 0) order.push_back(target);
    }
  }
  return order;
}

}  // namespace flitwise::routing

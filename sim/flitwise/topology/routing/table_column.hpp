#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "flitwise/topology/routing/next_hop_groups.hpp"

namespace flitwise::routing {

/// One column of a forwarding table: the next-hop group of every vertex for a set of destinations,
/// which are the column's members.
struct TableColumn {
  /// Indexed by Vertex. The group of a last-hop switch is the union of its `last_hops`.
  std::vector<GroupId> next_hops;
  /// The sorted switches that deliver packets to the members. Empty if `next_hops` leads directly
  /// to a single destination.
  std::vector<Vertex> last_hop_switches;
  std::vector<GroupId> last_hops;  ///< one row per last-hop switch, one element per member
  std::uint32_t member_count = 1;

  bool is_last_hop_switch(Vertex vertex) const {
    return std::ranges::binary_search(last_hop_switches, vertex);
  }
};

/// Orders the vertices so that each precedes its next hops in `column` (Kahn's algorithm). Omits
/// vertices on or downstream of a forwarding loop, and ignores the arcs of last-hop switches.
std::vector<Vertex> sort_vertices_topologically(const RoutingGraph& graph,
                                                const NextHopGroupTable& groups,
                                                const TableColumn& column);

}  // namespace flitwise::routing

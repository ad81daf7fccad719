#pragma once

#include <cstdint>
#include <vector>

#include "flitwise/topology/routing/table_column.hpp"

namespace flitwise::routing {

/// A total order of the arcs for deadlock avoidance. It is a topological order of the channel
/// dependency graph if that graph is acyclic; otherwise VC transitions break the cycles.
struct ArcRanking {
  std::vector<std::uint32_t> ranks;     ///< indexed by ArcId; each is less than the arc count
  int max_vc_transitions = 0;           ///< maximum VC transition count over all routes
  std::vector<ArcId> dependency_cycle;  ///< one cycle; empty if the dependency graph is acyclic
};

/// Ranks the arcs in reverse postorder of the channel dependency graph, or in up*/down* order if
/// that needs fewer VC transitions. `columns` must contain no forwarding loop.
ArcRanking rank_arcs(const RoutingGraph& graph, const NextHopGroupTable& groups,
                     const std::vector<TableColumn>& columns);

}  // namespace flitwise::routing

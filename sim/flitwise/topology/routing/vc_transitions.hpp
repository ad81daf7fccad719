#pragma once

#include <cstdint>
#include <vector>

#include "flitwise/topology/routing/table_column.hpp"

namespace flitwise::routing {

/// Arc ranks for up*/down* routing, indexed by ArcId: all arcs toward higher-numbered vertices rank
/// below all arcs toward lower-numbered vertices. On a mesh this is the positive-first turn model.
std::vector<std::uint32_t> compute_up_down_ranks(const RoutingGraph& graph);

/// The maximum number of VC transitions on any route of `column`. A VC transition is a turn onto an
/// arc whose rank in `ranks` does not exceed the rank of the previous arc.
int count_max_vc_transitions(const RoutingGraph& graph, const NextHopGroupTable& groups,
                             const TableColumn& column, const std::vector<std::uint32_t>& ranks);

/// Restricts each next-hop group of `column` to the arcs with the fewest downstream VC transitions.
void minimize_vc_transitions(const RoutingGraph& graph, NextHopGroupTable& groups,
                             TableColumn& column, const std::vector<std::uint32_t>& ranks);

}  // namespace flitwise::routing

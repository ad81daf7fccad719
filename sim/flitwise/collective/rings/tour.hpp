#pragma once

#include <vector>

#include "flitwise/collective/rings/chassis_graph.hpp"

namespace flitwise {

/// A short closed tour through the vertices `terminals` of `graph`, as indices into `terminals`. On
/// a tree, it enters and leaves each subtree once. `initial_tour` is either empty or the tour to
/// improve. If `has_relays` is true, the cost of a fabric path is the square of its length, because
/// the slowest store-and-forward hop limits a ring.
std::vector<int> find_short_tour(const ChassisGraph& graph, const std::vector<int>& terminals,
                                 std::vector<int> initial_tour, bool has_relays);

}  // namespace flitwise

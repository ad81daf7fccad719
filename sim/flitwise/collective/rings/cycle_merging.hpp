#pragma once

#include <vector>

#include "flitwise/collective/rings/link_multigraph.hpp"

namespace flitwise {

/// Searches for `cycle_count` link-disjoint directed Hamiltonian cycles in the connected `graph`,
/// and returns as many as it finds within a bounded amount of work. It starts from random 2-factors
/// and merges their cycles by local search. For an even `cycle_count`, the factors are undirected
/// and yield both directions of each cycle. Deterministic.
std::vector<VertexCycle> merge_factor_cycles(const LinkMultigraph& graph, int cycle_count);

}  // namespace flitwise

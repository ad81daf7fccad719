#pragma once

#include <vector>

#include "flitwise/collective/rings/link_multigraph.hpp"

namespace flitwise {

inline constexpr int max_backtracking_vertices = 16;

/// Packs up to `max_cycle_count` directed Hamiltonian cycles into `graph`, which has at most
/// `max_backtracking_vertices` vertices, by backtracking with randomised restarts. Each link can
/// carry `cycles_per_link` cycles in each direction. Deterministic.
std::vector<VertexCycle> pack_cycles_by_backtracking(const LinkMultigraph& graph,
                                                     int cycles_per_link, int max_cycle_count);

}  // namespace flitwise

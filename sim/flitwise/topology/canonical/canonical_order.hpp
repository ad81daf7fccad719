#pragma once

#include <vector>

#include "flitwise/topology/canonical/colored_graph.hpp"

namespace flitwise {

/// Orders the vertices of `graph` by ascending colour, and within a colour so that isomorphic
/// graphs become identical when renumbered. Only the first `prefix_size` vertices are fully
/// ordered; the others are ordered up to colour refinement.
///
/// The search individualises the vertex with the smallest refinement trace, and does not backtrack
/// over equal traces. The order is therefore canonical unless vertices that no automorphism relates
/// have equal traces, as in some strongly regular graphs.
std::vector<int> compute_canonical_order(const ColoredGraph& graph, int prefix_size);

}  // namespace flitwise

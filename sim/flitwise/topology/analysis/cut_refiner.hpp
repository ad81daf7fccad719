#pragma once

#include <cstdint>
#include <vector>

#include "flitwise/topology/analysis/fabric_graph.hpp"

namespace flitwise {

/// Improves the partition `is_left`, indexed by NodeId, with Fiduccia-Mattheyses passes that
/// preserve the GPU count of each side. Returns the reduction in cut bandwidth, in bytes per
/// second. Each pass takes time quadratic in the node count.
std::int64_t refine_cut(const FabricGraph& fabric, std::vector<bool> is_left);

}  // namespace flitwise

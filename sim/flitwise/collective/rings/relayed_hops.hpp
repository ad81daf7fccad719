#pragma once

#include "flitwise/collective/rings/chassis_rings.hpp"

namespace flitwise {

/// `rings` has one ring, some of whose hops have no direct link. Selects the least loaded shortest
/// fabric path for each such hop. If all paths consist of GPUs, also sets the rate, and adds the
/// reverse ring if that increases the rate.
void plan_relayed_hops(const ChassisGraph& graph, ChassisRings& rings);

}  // namespace flitwise

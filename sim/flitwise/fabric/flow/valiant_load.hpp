#pragma once

#include "flitwise/fabric/transfer_plan.hpp"

namespace flitwise::flow {

/// Returns `plan` with the expected channel shares of Valiant routing, in which each packet passes
/// through a uniformly random intermediate GPU. The channels are not in path order.
TransferPlan apply_valiant_load(const Topology& topology, const Routes& routes, TransferPlan plan);

}  // namespace flitwise::flow

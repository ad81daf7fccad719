#pragma once

#include "flitwise/study/simulation.hpp"

namespace flitwise {

/// True if bit errors can neither slow `flow_run` noticeably nor take one of its links down. All
/// faults of `settings` must be at time 0.
bool has_negligible_errors(const FabricSettings& settings, const RunResult& flow_run);

}  // namespace flitwise

#pragma once

#include "flitwise/study/simulation.hpp"

namespace flitwise {

/// Implements `Fidelity::automatic` for `simulate`. It returns a flow-fidelity result only if
/// probes of this scenario show it to be within 3% of the exact result, which is that of packet
/// fidelity without folding. Otherwise it returns the exact result.
RunResult simulate_at_auto_fidelity(Scenario scenario, const ProgressHook& progress);

}  // namespace flitwise

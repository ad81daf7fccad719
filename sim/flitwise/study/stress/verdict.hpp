#pragma once

#include <functional>
#include <optional>

#include "flitwise/study/stress/stress.hpp"

namespace flitwise {

/// Returns 0 if any of `runs` failed.
double get_mean_goodput_GBps(const SeedSummary& runs);

/// Sets `verdict`, `reason` and `break_even_ber` of `result` from its runs. Above `max_safe_ber`,
/// the expected rate of undetected errors is unacceptable even if no run has any. `simulate_ber`
/// runs the additional BERs of the bisection.
void set_stress_verdict(StressResult& result, std::optional<double> max_safe_ber,
                        const std::function<StressRow(double)>& simulate_ber);

}  // namespace flitwise

#pragma once

#include <vector>

#include "flitwise/report/chart.hpp"
#include "flitwise/study/sweep/sweep.hpp"

namespace flitwise {

/// For each main metric that varies between points, returns a line plot along one sweep axis and,
/// if the other axes have more than two combinations, a heat map.
std::vector<Chart> make_sweep_charts(const SweepResult& result);

}  // namespace flitwise

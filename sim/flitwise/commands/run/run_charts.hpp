#pragma once

#include <vector>

#include "flitwise/report/chart.hpp"
#include "flitwise/study/simulation.hpp"

namespace flitwise {

/// Returns the link utilization diagram and the timeline. If `result` has the data, also returns a
/// bandwidth waterfall, the link time split, throughput over time, latency CDFs and a roofline.
std::vector<Chart> make_run_charts(const RunResult& result);

}  // namespace flitwise

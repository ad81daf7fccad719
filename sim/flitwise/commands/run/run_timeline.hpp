#pragma once

#include "flitwise/report/chart.hpp"
#include "flitwise/study/simulation.hpp"

namespace flitwise {

/// Returns a span for each operation that started. Up to 16 operations get one track each; more are
/// packed into the minimum number of tracks. The spans of a track do not overlap.
Timeline make_operation_timeline(const RunResult& result);
/// Returns a span for each activity, such as a kernel, on one or more tracks per node. The spans of
/// a track do not overlap.
Timeline make_node_timeline(const RunResult& result);

}  // namespace flitwise

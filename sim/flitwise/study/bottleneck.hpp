#pragma once

#include <string>

#include "flitwise/study/simulation.hpp"

namespace flitwise {

/// Returns a one-line description of the resource that limited `run`. The text starts with the
/// category: link, credits, replay, memory, kernel, limit, offered load, latency or none.
std::string describe_bottleneck(const RunResult& run);

}  // namespace flitwise

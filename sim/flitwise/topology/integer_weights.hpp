#pragma once

#include <span>
#include <vector>

namespace flitwise {

/// The smallest positive integers, at most 64, that are proportional to the positive `weights`
/// within 1% relative error. If there are none, the maximum of `weights` becomes 64.
std::vector<int> quantize_weights(std::span<const double> weights);

}  // namespace flitwise

#include "flitwise/topology/integer_weights.hpp"

#include <algorithm>
#include <cmath>
#include <ranges>

namespace flitwise {

std::vector<int> quantize_weights(std::span<const double> weights) {
  constexpr int max_scale = 64;
  if (weights.empty()) return {};
  const double max_weight = std::ranges::max(weights);
  int scale = 1;
  const auto is_within_tolerance = [&](double weight) {
    const double scaled = weight / max_weight * scale;
    return std::abs(scaled - std::round(scaled)) <= 0.01 * scaled;
  };
  while (scale < max_scale && !std::ranges::all_of(weights, is_within_tolerance)) ++scale;
  return {std::from_range, weights | std::views::transform([&](double weight) {
                             return std::max<int>(1, std::lround(weight / max_weight * scale));
                           })};
}

}  // namespace flitwise

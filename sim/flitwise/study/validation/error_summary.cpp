#include "flitwise/study/validation/error_summary.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace flitwise {

void ErrorSummary::add_error(double relative_error, const std::string& group) {
  samples_.emplace_back(std::abs(relative_error), group);
}

std::optional<double> ErrorSummary::get_quantile(double probability) const {
  std::map<std::string, double> group_sizes;
  for (const auto& [error, group] : samples_) ++group_sizes[group];
  auto sorted_samples = samples_;
  std::ranges::sort(sorted_samples);
  double remaining_weight = probability * static_cast<double>(group_sizes.size());
  for (const auto& [error, group] : sorted_samples) {
    remaining_weight -= 1 / group_sizes[group];
    if (remaining_weight < 1e-9) return error;
  }
  return std::nullopt;
}

}  // namespace flitwise

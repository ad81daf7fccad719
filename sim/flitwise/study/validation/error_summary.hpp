#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace flitwise {

/// Weighted quantiles of the magnitudes of relative prediction errors. Every group has the same
/// total weight, regardless of its sample count.
class ErrorSummary {
 public:
  void add_error(double relative_error, const std::string& group = "");

  std::size_t get_sample_count() const { return samples_.size(); }
  /// `probability` is in [0, 1]. Returns `std::nullopt` if there are no samples.
  std::optional<double> get_quantile(double probability) const;
  std::optional<double> get_median() const { return get_quantile(0.5); }

 private:
  std::vector<std::pair<double, std::string>> samples_;  ///< error magnitude and group
};

}  // namespace flitwise

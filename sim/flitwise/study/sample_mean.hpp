#pragma once

#include <optional>
#include <span>

namespace flitwise {

/// The mean of independent samples, with its confidence interval.
struct SampleMean {
  std::optional<double> mean;  ///< unset if there are no samples
  /// Half-width of the 95% Student's t confidence interval. Unset with fewer than two samples.
  std::optional<double> ci95;
};

/// Ignores NaN elements of `samples`.
SampleMean compute_sample_mean(std::span<const double> samples);

}  // namespace flitwise

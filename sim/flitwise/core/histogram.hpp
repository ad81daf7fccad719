#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "flitwise/core/units.hpp"

namespace flitwise {

/// A log-linear histogram of durations with bounded memory. The count, mean, minimum and maximum
/// are exact; quantiles have a relative error of at most 0.2%.
class Histogram {
 public:
  /// The number of samples in the closed interval [`low`, `high`].
  struct Bin {
    Time low;
    Time high;
    std::int64_t count;
  };

  /// Records `sample_count` samples equal to `value`.
  void add(Time value, std::int64_t sample_count = 1) {
    get_bin_counter(get_bin_index(value)) += sample_count;
    sum_ += __int128_t{value.count()} * sample_count;
    min_ = std::min(min_, value);
    max_ = std::max(max_, value);
  }
  void merge(const Histogram& source);
  /// Adds `period_count` further copies of every sample that was recorded after `snapshot`, which
  /// must be an earlier copy of this histogram.
  void extrapolate_samples(const Histogram& snapshot, std::int64_t period_count);

  std::int64_t count() const;
  /// `mean`, `min`, `max` and `quantile` return zero for an empty histogram.
  Time mean() const;
  Time min() const { return std::min(min_, max_); }
  Time max() const { return max_; }
  Time quantile(double probability) const;
  /// The non-empty bins, in ascending order of duration.
  std::vector<Bin> get_bins() const;

 private:
  /// Each power of two is divided into 2^`precision_bits` bins of equal width.
  static constexpr int precision_bits = 8;

  static std::size_t get_bin_index(Time value) {
    const auto ticks = static_cast<std::uint64_t>(value.count());
    const int shift = std::bit_width(ticks >> precision_bits | 1) - 1;
    return (static_cast<std::size_t>(shift) << precision_bits) + (ticks >> shift);
  }

  std::int64_t& get_bin_counter(std::size_t bin_index) {
    if (bin_index - first_bin_index_ >= counts_.size()) [[unlikely]]
      extend_bin_range(bin_index);
    return counts_[bin_index - first_bin_index_];
  }
  void extend_bin_range(std::size_t bin_index);

  std::size_t first_bin_index_ = 0;
  std::vector<std::int64_t> counts_;
  __int128_t sum_ = 0;
  Time min_ = never;
  Time max_{};
};

}  // namespace flitwise

#include "flitwise/core/histogram.hpp"

#include <algorithm>
#include <cmath>
#include <functional>

namespace flitwise {

void Histogram::extend_bin_range(std::size_t bin_index) {
  if (counts_.empty()) first_bin_index_ = bin_index;
  if (bin_index >= first_bin_index_) return counts_.resize(bin_index - first_bin_index_ + 1);
  counts_.insert(counts_.begin(), first_bin_index_ - bin_index, 0);
  first_bin_index_ = bin_index;
}

void Histogram::merge(const Histogram& source) {
  for (std::size_t i = 0; i < source.counts_.size(); ++i)
    get_bin_counter(source.first_bin_index_ + i) += source.counts_[i];
  sum_ += source.sum_;
  min_ = std::min(min_, source.min_);
  max_ = std::max(max_, source.max_);
}

void Histogram::extrapolate_samples(const Histogram& snapshot, std::int64_t period_count) {
  for (std::size_t i = 0; i < counts_.size(); ++i) {
    // For a bin below the range of `snapshot`, the unsigned index wraps around and is out of range.
    const std::size_t snapshot_index = first_bin_index_ + i - snapshot.first_bin_index_;
    const std::int64_t snapshot_count =
        snapshot_index < snapshot.counts_.size() ? snapshot.counts_[snapshot_index] : 0;
    counts_[i] += period_count * (counts_[i] - snapshot_count);
  }
  sum_ += period_count * (sum_ - snapshot.sum_);
}

std::int64_t Histogram::count() const {
  return std::ranges::fold_left(counts_, std::int64_t{0}, std::plus{});
}

Time Histogram::mean() const {
  const std::int64_t sample_count = count();
  if (sample_count == 0) return Time{};
  return Time{static_cast<std::int64_t>((sum_ + sample_count / 2) / sample_count)};
}

Time Histogram::quantile(double probability) const {
  auto rank = static_cast<std::int64_t>(std::ceil(probability * static_cast<double>(count())));
  for (const Bin& bin : get_bins()) {
    rank -= bin.count;
    if (rank <= 0) return bin.low + (bin.high - bin.low) / 2;
  }
  return max_;
}

std::vector<Histogram::Bin> Histogram::get_bins() const {
  std::vector<Bin> bins;
  for (std::size_t index = first_bin_index_; index < first_bin_index_ + counts_.size(); ++index) {
    const std::int64_t sample_count = counts_[index - first_bin_index_];
    if (sample_count == 0) continue;
    const std::size_t shift = std::max<std::size_t>(index >> precision_bits, 1) - 1;
    const Time low{static_cast<std::int64_t>((index - (shift << precision_bits)) << shift)};
    const Time high = low + Time{(std::int64_t{1} << shift) - 1};
    bins.push_back({std::max(low, min_), std::min(high, max_), sample_count});
  }
  return bins;
}

}  // namespace flitwise

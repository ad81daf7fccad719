#pragma once

#include <algorithm>
#include <cstdint>

#include "flitwise/core/units.hpp"
#include "flitwise/link/link_timing.hpp"

namespace flitwise {

/// Converts between a link's flit slots and time in 64.64 fixed point, without division or drift.
/// Slot `origin_slot + k` starts floor(k * `period`) picoseconds after `origin`.
class FlitClock {
 public:
  /// `period` is in picoseconds and must be at least 2.
  FlitClock(Ratio period, Time origin, Slot origin_slot)
      : origin_(origin),
        origin_slot_(origin_slot),
        period_integer_(period.numerator / period.denominator),
        period_fraction_(static_cast<std::uint64_t>(
            ((__uint128_t(period.numerator % period.denominator) << 64) + period.denominator - 1) /
            period.denominator)),
        period_reciprocal_(static_cast<std::uint64_t>(
            ((__uint128_t(period.denominator) << 64) - 1) / period.numerator)),
        max_exact_elapsed_ps_(
            std::min<std::uint64_t>(~std::uint64_t{0} / period.numerator, never.count())),
        period_(period) {}

  Time get_duration(Slot slot_count) const {
    const auto carry =
        (__uint128_t(static_cast<std::uint64_t>(slot_count)) * period_fraction_) >> 64;
    return Time{slot_count * period_integer_ + static_cast<std::int64_t>(carry)};
  }
  Time get_start_time(Slot slot) const { return origin_ + get_duration(slot - origin_slot_); }

  /// Returns the first slot that starts at or after `time`.
  Slot convert_to_slot(Time time) const {
    const auto elapsed_ps = static_cast<std::uint64_t>((time - origin_).count());
    const auto slot_count =
        static_cast<Slot>((__uint128_t{elapsed_ps} * period_reciprocal_) >> 64) + 1;
    if (elapsed_ps - 1 < max_exact_elapsed_ps_) [[likely]]
      return origin_slot_ + slot_count;
    if (time <= origin_) return origin_slot_;
    return origin_slot_ + slot_count + static_cast<Slot>(get_duration(slot_count) < time - origin_);
  }

  /// Like `get_start_time`, but accepts any `slot` and clamps the result to [origin, `never`].
  Time get_clamped_start_time(Slot slot) const {
    return slot >= convert_to_slot(never) ? never : get_start_time(std::max(slot, origin_slot_));
  }
  Time get_origin() const { return origin_; }
  /// `denominator` slots last exactly `numerator` picoseconds.
  Ratio get_period() const { return period_; }

 private:
  Time origin_;
  Slot origin_slot_;
  std::int64_t period_integer_;
  std::uint64_t period_fraction_;    ///< scaled by 2^64, rounded up
  std::uint64_t period_reciprocal_;  ///< scaled by 2^64, strictly below the exact value
  std::uint64_t
      max_exact_elapsed_ps_;  ///< up to this value, `convert_to_slot` needs no correction step
  Ratio period_;
};

}  // namespace flitwise

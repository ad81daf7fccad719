#pragma once

#include <chrono>
#include <cmath>
#include <compare>
#include <cstdint>
#include <string>

namespace flitwise {

using Time = std::chrono::duration<std::int64_t, std::pico>;
using Bytes = std::int64_t;

struct Ratio {
  std::int64_t numerator = 1;
  std::int64_t denominator = 1;
  double to_double() const {
    return static_cast<double>(numerator) / static_cast<double>(denominator);
  }
};

/// A sentinel later than any event (about 53 days). Adding a delay to it does not overflow.
inline constexpr Time never{std::int64_t{1} << 62};

inline double to_seconds(Time time) { return static_cast<double>(time.count()) * 1e-12; }
inline double to_ns(Time time) { return static_cast<double>(time.count()) / 1e3; }
inline double to_us(Time time) { return static_cast<double>(time.count()) / 1e6; }
/// Rounds `seconds` to the nearest picosecond, and saturates at `never`.
inline Time from_seconds(double seconds) {
  return seconds >= to_seconds(never) ? never : Time{std::llround(seconds * 1e12)};
}

/// A bandwidth in one direction.
struct Rate {
  std::int64_t bits_per_second = 0;

  static Rate from_bytes_per_second(double bytes_per_second) {
    return {std::llround(bytes_per_second * 8)};
  }
  double to_bytes_per_second() const { return static_cast<double>(bits_per_second) / 8; }
  double to_GBps() const { return to_bytes_per_second() / 1e9; }
  /// The serialization time of `bytes`, rounded up to a picosecond. Pass a cumulative byte count
  /// so that rounding errors do not accumulate.
  Time get_transfer_time(Bytes bytes) const;
  auto operator<=>(const Rate&) const = default;
};

/// The throughput in decimal GB/s, or zero if `elapsed` is not positive.
inline double compute_GBps(Bytes bytes, Time elapsed) {
  return elapsed > Time{} ? static_cast<double>(bytes) / to_ns(elapsed) : 0.0;
}

/// Human-readable forms with at most four significant digits, such as "64 MiB" and "3.57 ms".
std::string format_size(Bytes bytes);
std::string format_time(Time time);
/// The shortest decimal that parses back to `value`, in fixed notation for magnitudes from 1e-4 up
/// to 1e16. For stored and machine-readable output, where "{}" would print 100000 as 1e+05.
std::string format_round_trip(double value);

}  // namespace flitwise

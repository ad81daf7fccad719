#include "flitwise/core/units.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <format>
#include <span>

namespace flitwise {
namespace {

struct DisplayUnit {
  const char* name;
  double scale;
};

/// Formats `amount` in the largest of `units` (sorted by scale) that does not exceed it.
std::string format_in_largest_unit(double amount, std::span<const DisplayUnit> units) {
  DisplayUnit largest_unit = units.front();
  for (const DisplayUnit& unit : units) {
    if (amount >= unit.scale) largest_unit = unit;
  }
  return std::format("{:.4g} {}", amount / largest_unit.scale, largest_unit.name);
}

}  // namespace

Time Rate::get_transfer_time(Bytes bytes) const {
  const __int128_t scaled = __int128_t{bytes} * 8 * std::pico::den;
  const __int128_t picoseconds = (scaled + bits_per_second - 1) / bits_per_second;
  return Time{static_cast<std::int64_t>(std::min<__int128_t>(picoseconds, never.count()))};
}

std::string format_size(Bytes bytes) {
  static constexpr std::array<DisplayUnit, 5> units{
      {{"B", 1}, {"KiB", 0x1p10}, {"MiB", 0x1p20}, {"GiB", 0x1p30}, {"TiB", 0x1p40}}};
  return format_in_largest_unit(static_cast<double>(bytes), units);
}

std::string format_round_trip(double value) {
  const double magnitude = std::abs(value);
  const bool is_fixed = magnitude == 0 || (magnitude >= 1e-4 && magnitude < 1e16);
  std::array<char, 32> buffer{};
  const auto notation = is_fixed ? std::chars_format::fixed : std::chars_format::scientific;
  return {buffer.data(),
          std::to_chars(buffer.data(), buffer.data() + buffer.size(), value, notation).ptr};
}

std::string format_time(Time time) {
  static constexpr std::array<DisplayUnit, 6> units{
      {{"ps", 1}, {"ns", 1e3}, {"us", 1e6}, {"ms", 1e9}, {"s", 1e12}, {"h", 3600e12}}};
  return format_in_largest_unit(static_cast<double>(time.count()), units);
}

}  // namespace flitwise

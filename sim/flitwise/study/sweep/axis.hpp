#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "flitwise/config/value.hpp"

namespace flitwise {

/// One entry of a study's `vary` map.
struct SweepAxis {
  std::vector<std::string> paths;  ///< at each point, all paths are set to the same value
  std::vector<Value> values;
  std::vector<std::string> labels;  ///< a single-line label for each element of `values`
};

/// `paths` is a comma-separated list of key paths. `values` is a list, or a range map that expands
/// to at most `max_value_count` values.
SweepAxis read_sweep_axis(const std::string& paths, const Value& values,
                          std::size_t max_value_count);

/// A number in the base unit of its dimension.
struct Quantity {
  double amount = 0;
  std::string unit;  ///< "B", "ns", "GB/s", or empty if dimensionless
};

/// Returns `std::nullopt` if `value` is not a non-negative number, a size, a time or a rate.
std::optional<Quantity> parse_quantity(const Value& value);

}  // namespace flitwise

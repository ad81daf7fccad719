#pragma once

#include <algorithm>
#include <string>
#include <vector>

#include "flitwise/core/units.hpp"

namespace flitwise {

/// The time that one software or device limit accounts for in an operation.
struct LimitUsage {
  std::string name;  ///< a noun phrase, such as "the injection limit"
  std::string key;   ///< the input key that sets the limit
  /// For an overhead, its duration. For a rate, the time that the data takes at that rate.
  Time limited_time{};
  Time active_time{};  ///< the duration of the runs that `limited_time` covers
};

/// Adds the times of `usage` to the element of `totals` with the same key, or appends `usage`.
inline void add_limit_usage(std::vector<LimitUsage>& totals, const LimitUsage& usage) {
  const auto total = std::ranges::find(totals, usage.key, &LimitUsage::key);
  if (total == totals.end()) return totals.push_back(usage);
  total->limited_time = std::min(total->limited_time + usage.limited_time, never);
  total->active_time = std::min(total->active_time + usage.active_time, never);
}

}  // namespace flitwise

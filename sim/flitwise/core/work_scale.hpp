#pragma once

#include <algorithm>
#include <cmath>

#include "flitwise/core/units.hpp"

namespace flitwise {

/// The reduction of a workload to a smaller one with the same traffic pattern, for a probe run.
struct WorkScale {
  double divisor = 1;  ///< the ratio of the original data volume to the reduced one
  /// If false, only the iteration counts of collectives decrease, possibly by less than `divisor`.
  bool reduces_message_sizes = true;

  double get_size_divisor() const { return reduces_message_sizes ? divisor : 1; }
  Bytes scale_size(Bytes size) const {
    return std::max<Bytes>(std::llround(static_cast<double>(size) / get_size_divisor()), 1);
  }
  Time scale_time(Time time) const { return from_seconds(to_seconds(time) / get_size_divisor()); }
};

}  // namespace flitwise

#pragma once

#include "flitwise/config/value.hpp"
#include "flitwise/core/units.hpp"
#include "flitwise/fabric/transfer.hpp"

namespace flitwise {

/// The timing of an operation that injects for `warmup` plus `duration`, and is measured only
/// during `duration`.
class MeasurementWindow {
 public:
  /// Reads the keys `duration` and `warmup` of `spec`.
  explicit MeasurementWindow(const Value& spec);

  /// Sets the measurement window of `stats` for a run that starts at `now`. Returns the time at
  /// which injection stops.
  Time start_run(Time now, TransferStats& stats);
  Time get_duration() const { return duration_; }
  bool has_warmup() const { return warmup_ > Time{}; }
  /// The mean over all runs started so far.
  double compute_bandwidth_GBps(const TransferStats& stats) const {
    return compute_GBps(stats.measured_bytes, total_duration_);
  }

 private:
  Time duration_;
  Time warmup_{};
  Time total_duration_{};
};

}  // namespace flitwise

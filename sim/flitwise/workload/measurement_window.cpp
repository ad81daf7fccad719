#include "flitwise/workload/measurement_window.hpp"

#include <algorithm>
#include <format>

namespace flitwise {

MeasurementWindow::MeasurementWindow(const Value& spec) : duration_(spec.at("duration").time()) {
  if (duration_ == Time{}) spec.at("duration").fail("must be greater than 0, such as 1 ms");
  if (const auto warmup = spec.find("warmup")) {
    warmup_ = warmup->time();
    if (warmup_ >= never - duration_) {
      warmup->fail(std::format(
          "`warmup` ({}) plus `duration` ({}) exceeds the simulated time limit of 53 days; reduce "
          "one of them",
          format_time(warmup_), format_time(duration_)));
    }
  }
}

Time MeasurementWindow::start_run(Time now, TransferStats& stats) {
  stats.measure_from = std::min(now + warmup_, never);
  stats.measure_until = std::min(now + warmup_ + duration_, never);
  total_duration_ += duration_;
  return stats.measure_until;
}

}  // namespace flitwise

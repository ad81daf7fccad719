#include <algorithm>
#include <utility>

#include "flitwise/collective/executor.hpp"

namespace flitwise {

void ScheduleExecutor::stop_execution(Action on_stopped) {
  on_complete_ = std::move(on_stopped);
  cancellation_.is_requested = true;
  if (active_transfer_count_ == 0) return scheduler_.after(Time{}, std::move(on_complete_));
  fabric_.apply_cancellations();
}

bool ScheduleExecutor::finish_transfer() {
  if (--active_transfer_count_ == 0 && cancellation_.is_requested) {
    scheduler_.after(Time{}, std::move(on_complete_));
  }
  return !cancellation_.is_requested;
}

double ScheduleExecutor::compute_completed_fraction() const {
  if (passes_.size() > 1) {
    // A loop is complete once every thread block has finished it.
    double fraction = 1;
    for (const BlockState& state : block_states_) {
      if (state.pass_index < std::ssize(passes_)) {
        fraction = std::min(fraction, passes_[state.pass_index].begin);
      }
    }
    return fraction;
  }
  // A library processes the array in chunks, which one pass does not represent. The delivered
  // fraction of the traffic equals that of the chunks.
  const double chunk_bytes = static_cast<double>(plan_.size) / schedule_.chunk_count;
  double total_bytes = 0;
  for (const ThreadBlock& block : schedule_.thread_blocks) {
    for (const ScheduleStep& step : block.steps) {
      if (step.send_connection == no_connection) continue;
      total_bytes += chunk_bytes * step.chunk_count * step.repeat_count /
                     connections_[step.send_connection].payload_fraction;
    }
  }
  return std::min(static_cast<double>(stats_.bytes - initial_delivered_bytes_) / total_bytes, 1.0);
}

}  // namespace flitwise

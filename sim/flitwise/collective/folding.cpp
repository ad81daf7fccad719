#include "flitwise/collective/folding.hpp"

#include <algorithm>

namespace flitwise {

double count_messages(const CollectiveProgram& program) {
  double send_count = 0;
  for (const ThreadBlock& block : program.schedule->thread_blocks) {
    for (const ScheduleStep& step : block.steps) {
      if (step.send_connection != no_connection) send_count += step.repeat_count;
    }
  }
  return send_count * static_cast<double>(program.plan.loop_count * program.plan.slices_per_step);
}

void set_folding_limits(CollectiveProgram& program) {
  CollectivePlan& plan = program.plan;
  constexpr std::int64_t message_budget = 100'000;
  const std::int64_t messages_per_block =
      message_budget / std::ssize(program.schedule->thread_blocks);
  // A folded pass incurs each hop latency only once, which underestimates the time of a schedule
  // that has loops but is not pipelined, as an MSCCL schedule is. Its limit is therefore higher.
  plan.max_passes =
      program.schedule->pipeline ? std::clamp<std::int64_t>(messages_per_block / 4, 2, 8) : 512;
  plan.max_batches = static_cast<int>(std::clamp<std::int64_t>(messages_per_block / 4, 8, 1024));
}

}  // namespace flitwise

#include "flitwise/collective/scaling.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace flitwise {
namespace {

constexpr std::int64_t min_iteration_count = 16;

std::int64_t divide_iteration_count(std::int64_t count, double divisor, std::int64_t min_count) {
  const std::int64_t divided_count = std::llround(static_cast<double>(count) / divisor);
  return std::min(count, std::max(divided_count, min_count));
}

/// Returns the factor by which the data volume decreased.
double remove_loops(CollectiveProgram& program, double divisor) {
  // The first threshold is the loop count that amortises the fill time. With a quarter of that
  // count, all stages of the pipeline are active together for most of the run.
  const auto& pipeline = program.schedule->pipeline;
  const bool has_threshold = pipeline && !pipeline->loop_thresholds.empty();
  const std::int64_t min_loop_count = std::max<std::int64_t>(
      min_iteration_count, has_threshold ? pipeline->loop_thresholds.front() / 4 : 0);
  CollectivePlan& plan = program.plan;
  const std::int64_t loop_count = divide_iteration_count(plan.loop_count, divisor, min_loop_count);
  if (loop_count == plan.loop_count) return 1;
  const double size_in_loops = static_cast<double>(plan.loop_count - 1) + plan.first_loop_fraction;
  const double factor = size_in_loops / static_cast<double>(loop_count);
  plan.set_loop_count(static_cast<double>(loop_count));
  plan.size = WorkScale{factor}.scale_size(plan.size);
  plan.message_gap_count = std::max((plan.message_gap_count + 1) / factor - 1, 0.0);
  return factor;
}

/// Returns the factor by which the data volume decreased.
double remove_ring_steps(CollectiveProgram& program, double divisor) {
  int max_repeat_count = 1;
  for (const ThreadBlock& block : program.schedule->thread_blocks) {
    for (const ScheduleStep& step : block.steps) {
      max_repeat_count = std::max(max_repeat_count, step.repeat_count);
    }
  }
  // Each repeated step follows one single step with the same message size.
  const std::int64_t step_count =
      divide_iteration_count(max_repeat_count + 1, divisor, min_iteration_count);
  if (step_count > max_repeat_count) return 1;
  auto schedule = std::make_shared<Schedule>(*program.schedule);
  for (ThreadBlock& block : schedule->thread_blocks) {
    for (ScheduleStep& step : block.steps) {
      step.repeat_count = std::min(step.repeat_count, static_cast<int>(step_count) - 1);
    }
  }
  program.schedule = std::move(schedule);
  return Ratio{max_repeat_count + 1, step_count}.to_double();
}

/// Scales the costs of each message. The costs of each call are removed, because they would only
/// reduce the relative difference between two engines.
void scale_library_costs(CollectiveLibrary& library, const WorkScale& message_scale) {
  library.launch_per_gpu = library.launch_per_peer = {};
  library.launch_stagger = message_scale.scale_time(library.launch_stagger);
  for (ProtocolCosts& costs : library.protocol_costs) {
    costs.launch_latency = costs.channel_drift = {};
    for (Time* time : {&costs.hop_latency, &costs.network_hop_latency, &costs.message_gap}) {
      *time = message_scale.scale_time(*time);
    }
    if (costs.lockstep_bytes > 0) {
      costs.lockstep_bytes = message_scale.scale_size(costs.lockstep_bytes);
    }
  }
}

}  // namespace

CollectiveLaunch scale_launch(CollectiveLaunch launch, const WorkScale& scale) {
  if (scale.divisor == 1) return launch;
  CollectiveProgram& program = launch.program;
  const bool has_loops = program.schedule->pipeline || program.plan.loop_count > 1;
  const double iteration_divisor =
      has_loops ? remove_loops(program, scale.divisor) : remove_ring_steps(program, scale.divisor);
  const WorkScale message_scale{std::max(scale.divisor / iteration_divisor, 1.0),
                                scale.reduces_message_sizes};
  program.plan.size = message_scale.scale_size(program.plan.size);
  auto communicator = std::make_shared<Communicator>(*launch.communicator);
  scale_library_costs(communicator->library, message_scale);
  launch.communicator = std::move(communicator);
  return launch;
}

}  // namespace flitwise

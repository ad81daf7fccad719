#include "flitwise/workload/collective/scheduled_operation.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <format>
#include <utility>

#include "flitwise/collective/folding.hpp"
#include "flitwise/collective/kernel_rates.hpp"
#include "flitwise/collective/scaling.hpp"
#include "flitwise/core/log.hpp"
#include "flitwise/gpu/gpu_pool.hpp"

namespace flitwise {

Bytes read_collective_size(const Value& size) {
  constexpr Bytes max_size = Bytes{1} << 44;
  if (size.size() > max_size) {
    size.fail(std::format("{} exceeds the collective size limit of {}; use a smaller size",
                          size.text(), format_size(max_size)));
  }
  return size.size();
}

ScheduledOperation::ScheduledOperation(Definition definition)
    : definition_(std::move(definition)),
      execution_{{definition_.communicator, definition_.algorithm_name}},
      // Only a probe needs the packet latencies, which show whether its queues are still growing.
      transfer_stats_{.record_latency = definition_.scale.divisor > 1} {}

std::unique_ptr<Operation> ScheduledOperation::make_scaled_copy(const WorkScale& scale) const {
  Definition definition = definition_;
  definition.scale = scale;
  return std::make_unique<ScheduledOperation>(std::move(definition));
}

void ScheduledOperation::start(Runtime& runtime, Action on_complete) {
  runtime_ = &runtime;
  on_complete_ = std::move(on_complete);
  health_observer_ =
      runtime.fabric.get_link_states().add_health_observer([this] { handle_health_event(); });
  start_execution(definition_.size);
}

CollectiveLaunch ScheduledOperation::plan_on_live_links(const LinkHealth& health, Bytes size) {
  CollectiveLaunch launch = definition_.plan_launch(definition_.communicator, size);
  if (!launch.crosses_changed_link(health)) return launch;
  if (degraded_health_ != health) {
    degraded_health_ = health;
    degraded_communicator_ = make_degraded_communicator(*definition_.communicator, health);
  }
  // Disconnected ranks keep the fault-free plan, whose transfers block until a link is restored.
  return degraded_communicator_ ? definition_.plan_launch(degraded_communicator_, size) : launch;
}

void ScheduledOperation::start_execution(Bytes size) {
  Runtime& runtime = *runtime_;
  const LinkHealth& health = runtime.fabric.get_link_states().get_health();
  execution_ = {.launch = scale_launch(plan_on_live_links(health, size), definition_.scale),
                .size = size,
                .start_time = runtime.scheduler.now()};
  const Communicator& communicator = *execution_.launch.communicator;
  CollectiveProgram& program = execution_.launch.program;
  const double message_count = count_messages(program);
  message_count_ += message_count;
  const bool folds_by_default =
      runtime.folding == Folding::enabled ||
      (runtime.folding == Folding::large_collectives && message_count > max_unfolded_message_count);
  if (definition_.fold.value_or(folds_by_default)) set_folding_limits(program);

  const GpuReservation reservation = compute_reservation();
  for (const NodeId gpu : communicator.gpus) runtime.gpus.reserve_resources(gpu, reservation);
  if (communicator.get_rank_count() == 1 && program.schedule->kind) {
    // Collective libraries implement a single-rank collective as a copy from input to output.
    const RooflineWork copy{.bytes = 2 * static_cast<double>(program.plan.size)};
    return runtime.gpus.run_kernel(communicator.gpus.front(), copy,
                                   [this] { handle_completion_event(); });
  }
  execution_.executor =
      std::make_unique<ScheduleExecutor>(runtime.scheduler, runtime.fabric, communicator,
                                         *program.schedule, program.plan, transfer_stats_);
  is_folded_ = is_folded_ || execution_.executor->is_folded();
  execution_.executor->start_execution([this] { handle_completion_event(); });
}

void ScheduledOperation::handle_health_event() {
  const LinkHealth& health = runtime_->fabric.get_link_states().get_health();
  if (!execution_.executor || !execution_.executor->can_stop() ||
      !execution_.launch.crosses_changed_link(health) ||
      execution_.launch.has_same_schedule(plan_on_live_links(health, execution_.size))) {
    return;
  }
  execution_.executor->stop_execution([this] { handle_stop_event(); });
}

void ScheduledOperation::handle_stop_event() {
  const double remaining_fraction = 1 - execution_.executor->compute_completed_fraction();
  const Bytes remaining_size =
      std::max<Bytes>(std::llround(static_cast<double>(execution_.size) * remaining_fraction), 1);
  finish_execution();
  stopped_executions_.push_back(std::move(execution_));
  start_execution(remaining_size);
  log_message(LogLevel::info, "{:.3f} ns: a collective continues with {} on the remaining {}",
              to_ns(execution_.start_time), execution_.launch.algorithm_name,
              format_size(remaining_size));
}

void ScheduledOperation::handle_completion_event() {
  runtime_->fabric.get_link_states().remove_health_observer(health_observer_);
  finish_execution();
  CollectiveLaunch& launch = execution_.launch;
  total_bytes_ += definition_.size;
  if (const auto kind = launch.program.schedule->kind) {
    total_bus_bytes_ += compute_bus_factor(*kind, launch.communicator->get_rank_count()) *
                        static_cast<double>(definition_.size);
  }
  execution_.executor.reset();
  launch.program.schedule.reset();
  // The callback is moved out first, because it may call `start`, which assigns `on_complete_`.
  std::exchange(on_complete_, {})();
}

/// One SM per channel, and HBM bandwidth equal to the expected data rate. The fabric accounts for
/// one read and one write per byte sent; the reservation covers a step's third access, which reads
/// the local operand or writes the local copy.
GpuReservation ScheduledOperation::compute_reservation() const {
  const CollectiveLaunch& launch = execution_.launch;
  const Communicator& communicator = *launch.communicator;
  double rate = communicator.intra_chassis_rate;
  if (communicator.inter_chassis_rate > 0) rate = std::min(rate, communicator.inter_chassis_rate);
  const CollectivePlan& plan = launch.program.plan;
  rate = std::min(rate,
                  compute_kernel_rates(communicator, *launch.program.schedule, plan).channel_rate);
  return {plan.channel_count, std::isfinite(rate) ? std::round(rate) : 0};
}

void ScheduledOperation::finish_execution() {
  constexpr std::size_t max_activities = 256;
  const Time end_time = runtime_->scheduler.now();
  const GpuReservation reservation = compute_reservation();
  for (const NodeId gpu : execution_.launch.communicator->gpus) {
    runtime_->gpus.release_resources(gpu, reservation);
    if (activities_.size() < max_activities) {
      activities_.push_back(
          {gpu, execution_.launch.algorithm_name, execution_.start_time, end_time});
    }
  }
  total_duration_ += end_time - execution_.start_time;
  if (!execution_.executor) return;
  for (LimitUsage& usage : execution_.executor->list_limit_usages()) {
    usage.active_time = end_time - execution_.start_time;
    add_limit_usage(limits_, usage);
  }
}

void ScheduledOperation::report(OpResult& result) const {
  const CollectiveLaunch& launch = execution_.launch;
  result.bytes += total_bytes_;
  result.details.push_back({"ranks", std::int64_t{launch.communicator->get_rank_count()}});
  result.details.push_back({"algorithm", launch.algorithm_name});
  if (activities_.empty()) return;
  result.details.push_back({"protocol", get_name(launch.program.plan.protocol)});
  result.details.push_back({"channels", std::int64_t{launch.program.plan.channel_count}});
  result.is_folded = is_folded_;
  result.message_count = message_count_;
  result.latency = transfer_stats_.latency;
  result.limits = limits_;
  result.details.push_back({"folded", is_folded_});
  if (total_bus_bytes_ > 0) {
    result.details.push_back({"busbw_GBps", total_bus_bytes_ / to_ns(total_duration_)});
  }
  if (!stopped_executions_.empty()) {
    result.details.push_back({"replans", std::int64_t{std::ssize(stopped_executions_)}});
  }
  if (launch.algorithm_name == get_name(Algorithm::ring)) {
    if (auto shortfall = describe_ring_shortfall(launch.communicator->layout)) {
      result.details.push_back({"ring_shortfall", std::move(*shortfall)});
    }
  }
  if (!transfer_stats_.detour.empty()) result.details.push_back({"detour", transfer_stats_.detour});
  result.activities.append_range(activities_);
}

}  // namespace flitwise

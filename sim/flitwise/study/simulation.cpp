#include "flitwise/study/simulation.hpp"

#include <algorithm>
#include <chrono>
#include <utility>

#include "flitwise/core/scheduler.hpp"
#include "flitwise/fabric/fabric.hpp"
#include "flitwise/gpu/gpu_pool.hpp"
#include "flitwise/study/bottleneck.hpp"
#include "flitwise/study/fidelity/auto_fidelity.hpp"
#include "flitwise/workload/workload.hpp"

namespace flitwise {
namespace {

/// Returns an empty string if neither `fabric` nor `gpus` is stalled.
std::string get_run_stall_reason(const Fabric& fabric, const GpuPool& gpus) {
  const std::string fabric_reason = fabric.get_stall_reason();
  return fabric_reason.empty() ? gpus.get_stall_reason() : fabric_reason;
}

/// Samples the payload counter of every channel periodically. When the sample count exceeds
/// `capacity_`, the interval doubles and the samples are decimated.
class LinkSampler {
 public:
  LinkSampler(Scheduler& scheduler, Fabric& fabric, const GpuPool& gpus, std::size_t channel_count)
      : scheduler_(scheduler),
        fabric_(fabric),
        gpus_(gpus),
        capacity_(2 * std::clamp<std::size_t>(max_value_count / 2 / (channel_count + 1), 8, 256)) {
    samples_.push_back({Time{}, std::vector<Bytes>(channel_count)});
  }

  /// Schedules a sample at the next multiple of `interval_`, unless one is already pending.
  void schedule_sample() {
    if (is_sample_pending_) return;
    is_sample_pending_ = true;
    scheduler_.at((scheduler_.now() / interval_ + 1) * interval_,
                  [this] { handle_sample_event(); });
  }

  /// Moves out the samples before `end_time`, followed by a final sample at `end_time`.
  std::vector<LinkSample> extract_samples(Time end_time) {
    while (!samples_.empty() && samples_.back().at >= end_time) samples_.pop_back();
    samples_.push_back({end_time, fabric_.get_channel_payload_bytes()});
    return std::move(samples_);
  }

 private:
  static constexpr std::size_t max_value_count = 4'000'000;

  void handle_sample_event() {
    scheduler_.mark_daemon_event();
    is_sample_pending_ = false;
    samples_.push_back({scheduler_.now(), fabric_.get_channel_payload_bytes()});
    // Sample events must not prevent a stalled run from terminating.
    const bool is_unchanged = samples_.back().payload == samples_[samples_.size() - 2].payload;
    const bool may_be_stalled = is_unchanged && scheduler_.get_next_event_time() == never;
    while (samples_.size() > capacity_) {
      interval_ *= 2;
      std::erase_if(samples_,
                    [&](const LinkSample& sample) { return sample.at % interval_ != Time{}; });
    }
    if (!may_be_stalled || get_run_stall_reason(fabric_, gpus_).empty()) schedule_sample();
  }

  Scheduler& scheduler_;
  Fabric& fabric_;
  const GpuPool& gpus_;
  std::size_t capacity_;
  Time interval_ = std::chrono::nanoseconds{20};
  bool is_sample_pending_ = false;
  std::vector<LinkSample> samples_;
};

class Simulation {
 public:
  explicit Simulation(const Scenario& scenario)
      : workload_(*scenario.workload),
        fabric_((scenario.settings.fidelity == Fidelity::flow
                     ? make_flow_fabric
                     : make_packet_fabric)(*scenario.machine, scheduler_, scenario.settings)),
        gpus_(*scenario.machine, scheduler_, *fabric_),
        runtime_{*scenario.machine, scheduler_, *fabric_, gpus_, scenario.settings.seed} {
    runtime_.folding = scenario.folding.value_or(scenario.settings.fidelity == Fidelity::flow
                                                     ? Folding::large_collectives
                                                     : Folding::disabled);
    for (const Fault& fault : scenario.settings.faults) {
      if (!fault.node) continue;
      scheduler_.at(fault.at,
                    [this, node = *fault.node, is_failed = fault.action == Fault::Action::fail] {
                      gpus_.set_failure_state(node, is_failed);
                    });
    }
    if (scenario.settings.trace) {
      sampler_ = std::make_unique<LinkSampler>(scheduler_, *fabric_, gpus_,
                                               scenario.machine->topology().get_channel_count());
    }
  }

  void run_event_loop(const ProgressHook& progress) {
    constexpr std::uint64_t events_per_report = 256;
    const auto report_progress = [&] {
      if (progress) progress({fabric_->get_current_time(), workload_.finished(), workload_.size()});
    };
    // The start is an event so that it follows the faults at time zero and uses the updated routes.
    scheduler_.at(Time{}, [this] { workload_.start(runtime_, [this] { is_complete_ = true; }); });
    if (sampler_) sampler_->schedule_sample();
    for (std::uint64_t event_count = 1; !is_complete_; ++event_count) {
      while (fabric_->run_event_batch()) report_progress();
      if (fabric_->get_current_time() > scheduler_.now()) {
        last_event_time_ = fabric_->get_current_time();
      }
      if (scheduler_.get_next_event_time() >= never) return;
      run_next_event();
      if (event_count % events_per_report == 0) report_progress();
    }
  }

  void collect_results(RunResult& result) {
    result.time = last_event_time_;
    if (!is_complete_) result.failure = get_run_stall_reason(*fabric_, gpus_);
    if (!is_complete_ && result.failure.empty()) {
      result.failure = "the workload cannot complete within the simulated time limit of 53 days";
    }
    if (sampler_) result.samples = sampler_->extract_samples(result.time);
    result.fabric = fabric_->finalize_report(result.time);
    result.ops = workload_.results();
  }

 private:
  void run_next_event() {
    scheduler_.run_next_event();
    if (!scheduler_.was_foreground_event()) return;
    last_event_time_ = scheduler_.now();
    if (sampler_) sampler_->schedule_sample();
  }

  Workload& workload_;
  Scheduler scheduler_;
  std::unique_ptr<Fabric> fabric_;
  GpuPool gpus_;
  Runtime runtime_;
  std::unique_ptr<LinkSampler> sampler_;
  Time last_event_time_{};  ///< excludes daemon events
  bool is_complete_ = false;
};

}  // namespace

RunResult simulate(Scenario scenario, const ProgressHook& progress) {
  if (scenario.settings.fidelity == Fidelity::automatic) {
    return simulate_at_auto_fidelity(std::move(scenario), progress);
  }
  Simulation simulation(scenario);
  simulation.run_event_loop(progress);
  RunResult result{.machine = scenario.machine,
                   .definition = std::move(scenario.definition),
                   .fidelity = scenario.settings.fidelity,
                   .seed = scenario.settings.seed};
  simulation.collect_results(result);
  result.bottleneck = describe_bottleneck(result);
  return result;
}

}  // namespace flitwise

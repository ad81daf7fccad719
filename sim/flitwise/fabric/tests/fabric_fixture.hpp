#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <deque>
#include <format>
#include <memory>
#include <string>
#include <utility>

#include "flitwise/fabric/fabric.hpp"
#include "flitwise/topology/tests/fixtures.hpp"

namespace flitwise {

/// Builds two GPUs joined by one link. `protocol` is a catalog name or a YAML mapping.
inline std::shared_ptr<const Machine> make_linked_pair(const std::string& protocol = "nvlink1",
                                                       const std::string& latency = "50 ns") {
  return parse_machine(
      std::format("{{nodes: [{{name: gpu0, gpu: h100}}, {{name: gpu1, gpu: h100}}],"
                  " links: [{{between: [gpu0, gpu1], protocol: {}, latency: {}}}]}}",
                  protocol, latency));
}

/// Returns `default_count`, multiplied by the environment variable `FLITWISE_SOAK` if it is set.
inline int get_trial_count(int default_count) {
  const char* multiplier = std::getenv("FLITWISE_SOAK");
  return multiplier == nullptr ? default_count : default_count * std::stoi(multiplier);
}

/// Drives the engine of `settings.fidelity` directly, without the GPU and workload layers.
class FabricFixture {
 public:
  struct Outcome {
    TransferStats stats;
    Time completion_time = never;
  };

  FabricFixture(std::shared_ptr<const Machine> machine, const FabricSettings& settings)
      : machine_(std::move(machine)),
        fabric_(settings.fidelity == Fidelity::flow
                    ? make_flow_fabric(*machine_, scheduler_, settings)
                    : make_packet_fabric(*machine_, scheduler_, settings)) {}

  Fabric& get_fabric() { return *fabric_; }
  Scheduler& get_scheduler() { return scheduler_; }

  /// Schedules `job`, a `Transfer` or a `Traffic`, to start at `start_time`.
  template <typename Job = Transfer>
  Outcome& add_transfer(Job job, Time start_time = {}) {
    Outcome& outcome = outcomes.emplace_back();
    job.stats = &outcome.stats;
    ++pending_job_count_;
    scheduler_.at(start_time, [this, job, &outcome] {
      fabric_->start(job, [this, &outcome] {
        outcome.completion_time = scheduler_.now();
        --pending_job_count_;
      });
    });
    return outcome;
  }

  /// Runs until all jobs have completed or stalled, and at least until `min_end_time`.
  const FabricReport& run_simulation(Time min_end_time = {}) {
    scheduler_.at(min_end_time, [] {});
    while (pending_job_count_ > 0 || scheduler_.now() < min_end_time) {
      while (fabric_->run_event_batch()) {
      }
      if (!scheduler_.run_next_event()) break;
    }
    end_time = std::max(scheduler_.now(), fabric_->get_current_time());
    stall_reason = pending_job_count_ > 0 ? fabric_->get_stall_reason() : "";
    report = fabric_->finalize_report(end_time);
    return report;
  }

  std::int64_t sum_channel_counter(std::int64_t ChannelReport::* counter) const {
    std::int64_t sum = 0;
    for (const ChannelReport& channel : report.channels) sum += channel.*counter;
    return sum;
  }

  /// Formats the times and counters of the run, so that a failed comparison prints a line diff.
  std::string format_results() const {
    std::string text =
        std::format("end {} sent {} delivered {} corrupt {} {}\n", end_time.count(),
                    report.bytes_sent, report.bytes_delivered, report.bytes_corrupt, stall_reason);
    for (const auto& [stats, completion_time] : outcomes) {
      text += std::format("completed {} bytes {} {} {} latency {} {} {} {}\n",
                          completion_time.count(), stats.bytes, stats.measured_bytes,
                          stats.reissued_bytes, stats.latency.count(), stats.latency.mean().count(),
                          stats.latency.quantile(0.9).count(), stats.latency.max().count());
    }
    for (const ChannelReport& channel : report.channels) {
      text +=
          std::format("{} {} {} errors {} {} {} {} {} time {} {}\n", channel.packets, channel.flits,
                      channel.payload_bytes, channel.bit_errors, channel.corrected_bits,
                      channel.crc_errors, channel.replays, channel.undetected_errors,
                      channel.time.replay, channel.time.credit_stall);
    }
    for (const Bytes bytes : report.memory_bytes) text += std::format("{} ", bytes);
    return text;
  }

  std::deque<Outcome> outcomes;  ///< one outcome per `add_transfer` call, in call order
  FabricReport report;
  Time end_time{};
  std::string stall_reason;  ///< empty if all jobs completed

 private:
  std::shared_ptr<const Machine> machine_;
  Scheduler scheduler_;
  std::unique_ptr<Fabric> fabric_;
  int pending_job_count_ = 0;
};

}  // namespace flitwise

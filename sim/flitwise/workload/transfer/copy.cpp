#include "flitwise/workload/transfer/copy.hpp"

#include <algorithm>
#include <cstddef>
#include <format>
#include <optional>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/gpu/gpu_pool.hpp"
#include "flitwise/workload/transfer/relay.hpp"
#include "flitwise/workload/transfer/transfer_sizes.hpp"

namespace flitwise {
namespace {

/// One active copy. Its legs form a pipeline: each leg has at most one chunk in flight, and starts
/// a chunk after the previous leg has delivered that chunk.
class CopyPipeline : public std::enable_shared_from_this<CopyPipeline> {
 public:
  CopyPipeline(Runtime& runtime, const CopyPlan& plan, Bytes bytes, TransferStats& stats,
               std::vector<LimitUsage>& limits, Action done)
      : runtime_(runtime),
        plan_(plan),
        total_bytes_(bytes),
        leg_states_(plan.legs.size()),
        stats_(stats),
        limits_(limits),
        start_time_(runtime.scheduler.now()),
        done_(std::move(done)) {}

  void launch_next_chunk(std::size_t leg_index) {
    LegState& state = leg_states_[leg_index];
    const Bytes available_bytes =
        leg_index == 0 ? total_bytes_ : leg_states_[leg_index - 1].delivered_bytes;
    if (state.in_flight_bytes > 0 || state.delivered_bytes == available_bytes) return;
    state.in_flight_bytes =
        std::min(available_bytes - state.delivered_bytes, plan_.chunk_bytes.value_or(total_bytes_));
    const CopyLeg& leg = plan_.legs[leg_index];
    const Time latency =
        state.delivered_bytes == 0 ? leg.launch_latency : leg.queued_launch_latency;
    state.launch_time += latency;
    state.launch_end_time = runtime_.scheduler.now() + latency;
    runtime_.scheduler.after(
        latency, [self = shared_from_this(), leg_index] { self->acquire_copy_engine(leg_index); });
  }

 private:
  struct LegState {
    Bytes delivered_bytes = 0;
    Bytes in_flight_bytes = 0;
    Time launch_end_time{};  ///< of the current chunk
    Time launch_time{};      ///< the total launch latency of all chunks
    Time queue_time{};       ///< the total wait for a copy engine
  };

  void acquire_copy_engine(std::size_t leg_index) {
    const std::optional<NodeId>& gpu = plan_.legs[leg_index].copy_engine_gpu;
    if (!gpu) return transfer_chunk(leg_index);
    runtime_.gpus.get_copy_engines().acquire_engine(
        *gpu, [self = shared_from_this(), leg_index] { self->transfer_chunk(leg_index); });
  }

  void transfer_chunk(std::size_t leg_index) {
    LegState& state = leg_states_[leg_index];
    state.queue_time += runtime_.scheduler.now() - state.launch_end_time;
    Transfer transfer = plan_.legs[leg_index].transfer;
    transfer.bytes = state.in_flight_bytes;
    transfer.first_leg = leg_index == 0;
    transfer.last_leg = leg_index + 1 == leg_states_.size();
    transfer.stats = transfer.last_leg ? &stats_ : &intermediate_stats_;
    runtime_.fabric.start(transfer, [self = shared_from_this(), leg_index] {
      self->handle_chunk_delivery(leg_index);
    });
  }

  void handle_chunk_delivery(std::size_t leg_index) {
    if (const auto& gpu = plan_.legs[leg_index].copy_engine_gpu) {
      runtime_.gpus.get_copy_engines().release_engine(*gpu);
    }
    LegState& state = leg_states_[leg_index];
    state.delivered_bytes += std::exchange(state.in_flight_bytes, 0);
    launch_next_chunk(leg_index);
    if (leg_index + 1 < leg_states_.size()) return launch_next_chunk(leg_index + 1);
    if (state.delivered_bytes < total_bytes_) return;
    add_fault_stats(intermediate_stats_, stats_);
    record_limit_usages();
    done_();
  }

  /// The times of sequential legs add up, and those of pipelined legs overlap.
  void record_limit_usages() {
    const Time duration = runtime_.scheduler.now() - start_time_;
    std::vector<LimitUsage> usages;
    const auto add_usage = [&](const std::string& name, const std::string& key, Time time) {
      if (time == Time{}) return;
      const auto usage = std::ranges::find(usages, key, &LimitUsage::key);
      if (usage == usages.end()) return usages.push_back({name, key, time, duration});
      const bool is_pipelined = plan_.chunk_bytes.value_or(total_bytes_) < total_bytes_;
      usage->limited_time =
          is_pipelined ? std::max(usage->limited_time, time) : usage->limited_time + time;
    };
    for (const auto [leg, state] : std::views::zip(plan_.legs, leg_states_)) {
      add_usage("the launch overhead", "copy.launch", leg.launch_latency);
      add_usage("the launch overhead of chunks", "copy.queued_launch",
                state.launch_time - leg.launch_latency);
      add_usage("the wait for a copy engine", "copy.engines", state.queue_time);
      for (const CopyRateLimit& limit : leg.rate_limits) {
        add_usage(limit.name, limit.key,
                  from_seconds(limit.seconds_per_byte * static_cast<double>(total_bytes_)));
      }
    }
    for (const LimitUsage& usage : usages) add_limit_usage(limits_, usage);
  }

  Runtime& runtime_;
  const CopyPlan& plan_;
  Bytes total_bytes_;
  std::vector<LegState> leg_states_;
  TransferStats& stats_;
  std::vector<LimitUsage>& limits_;
  Time start_time_;
  TransferStats intermediate_stats_{.record_latency = false};  ///< all legs except the last
  Action done_;
};

class CopyOperation final : public Operation {
 public:
  CopyOperation(const Machine& machine, CopyPlan plan, Bytes bytes)
      : machine_(machine), plan_(std::move(plan)), bytes_(bytes) {}

  void start(Runtime& runtime, Action done) override {
    start_copy(runtime, plan_, bytes_, stats_, limits_, std::move(done));
  }

  void report(OpResult& result) const override {
    report_transfer_stats(stats_, result);
    result.path = describe_relay_path(machine_, plan_.relay_path);
    result.limits = limits_;
  }

  std::unique_ptr<Operation> make_scaled_copy(const WorkScale& scale) const override {
    CopyPlan plan = plan_;
    for (CopyLeg& leg : plan.legs) {
      leg.launch_latency = scale.scale_time(leg.launch_latency);
      leg.queued_launch_latency = scale.scale_time(leg.queued_launch_latency);
    }
    if (plan.chunk_bytes) plan.chunk_bytes = scale.scale_size(*plan.chunk_bytes);
    return make_copy(machine_, std::move(plan), scale.scale_size(bytes_));
  }

 private:
  const Machine& machine_;
  CopyPlan plan_;
  Bytes bytes_;
  TransferStats stats_;
  std::vector<LimitUsage> limits_;
};

}  // namespace

void start_copy(Runtime& runtime, const CopyPlan& plan, Bytes bytes, TransferStats& stats,
                std::vector<LimitUsage>& limits, Action done) {
  std::make_shared<CopyPipeline>(runtime, plan, bytes, stats, limits, std::move(done))
      ->launch_next_chunk(0);
}

std::unique_ptr<Operation> make_copy(const Machine& machine, CopyPlan plan, Bytes bytes) {
  return std::make_unique<CopyOperation>(machine, std::move(plan), bytes);
}

CopyMethod read_copy_method(const Value& name) {
  return name.choice<CopyMethod>(
      {{"copy-engine", CopyMethod::copy_engine}, {"kernel", CopyMethod::kernel}});
}

std::unique_ptr<Operation> read_copy(const std::string& /*op*/, const Value& spec,
                                     const Machine& machine) {
  spec.allow({"from", "to", "size", "engine", "payload"});
  const Topology& topology = machine.topology();
  const NodeId from = machine.node(spec.at("from"));
  const NodeId to = machine.node(spec.at("to"));
  const RelayPath path = require_relay_path(machine, from, to, Relay::none, spec.at("to"));
  if (!can_copy_between(topology, from, to)) {
    spec.fail(std::format(
        "`copy` requires a GPU endpoint, but neither `from` ({}) nor `to` ({}) is a GPU; use "
        "`read` or `write`",
        topology.nodes[from].name, topology.nodes[to].name));
  }
  const Bytes bytes = read_transfer_size(spec);
  const CopyMethod method =
      spec.find("engine").transform(read_copy_method).value_or(CopyMethod::copy_engine);
  CopyPlan plan = plan_copy(machine, path, method);
  if (spec.find("payload")) {
    const int payload = read_packet_payload(spec, get_max_payload(machine, plan.relay_path, {}));
    for (CopyLeg& leg : plan.legs) leg.transfer.payload = payload;
  }
  return make_copy(machine, std::move(plan), bytes);
}

}  // namespace flitwise

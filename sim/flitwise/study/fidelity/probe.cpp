#include "flitwise/study/fidelity/probe.hpp"

#include <algorithm>

#include "flitwise/workload/workload.hpp"

namespace flitwise {
namespace {

std::vector<Time> get_run_and_operation_times(const RunResult& run) {
  std::vector<Time> times{run.time};
  for (const OpResult& op : run.ops) {
    times.push_back(op.end.value_or(run.time) - op.start.value_or(run.time));
  }
  return times;
}

}  // namespace

ProbeRun ProbeCache::get_or_run_probe(const ProbeRun& flow_run,
                                      const std::function<ProbeRun()>& run_packet_probe) {
  std::unique_lock cache_lock(mutex_);
  Entry& entry = entries_[flow_run];
  cache_lock.unlock();
  const std::scoped_lock entry_lock(entry.mutex);
  if (!entry.packet_run) entry.packet_run = run_packet_probe();
  return *entry.packet_run;
}

std::int64_t count_packet_hops(const RunResult& run) {
  std::int64_t hop_count = 0;
  for (const ChannelReport& channel : run.fabric.channels) hop_count += channel.packets;
  return hop_count;
}

double count_run_messages(const RunResult& run) {
  double message_count = 0;
  for (const OpResult& op : run.ops) message_count += op.message_count;
  return message_count;
}

bool has_run_failure(const RunResult& run) {
  return !run.failure.empty() || std::ranges::any_of(run.fabric.events, [](const LinkEvent& event) {
    return event.lost && event.at > Time{};
  });
}

ProbeRun run_probe(const Scenario& scenario, const WorkScale& scale, Fidelity fidelity,
                   Folding folding, const ProgressHook& progress) {
  Scenario probe{.machine = scenario.machine,
                 .settings = scenario.settings,
                 .workload = scenario.workload->make_scaled_copy(scale),
                 .folding = folding};
  probe.settings.fidelity = fidelity;
  probe.settings.trace.reset();
  return summarize_probe(scenario.probe, simulate(std::move(probe), progress));
}

ProbeRun summarize_probe(const ProbeSettings& settings, const RunResult& run) {
  Histogram latency;
  for (const OpResult& op : run.ops) latency.merge(op.latency);
  const auto& get_checked_times = settings.get_checked_times;
  return {get_checked_times ? get_checked_times(run) : get_run_and_operation_times(run),
          run.time,
          count_packet_hops(run),
          run.fabric.bytes_sent,
          count_run_messages(run),
          latency.mean(),
          has_run_failure(run)};
}

}  // namespace flitwise

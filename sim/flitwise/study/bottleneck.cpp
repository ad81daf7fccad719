#include "flitwise/study/bottleneck.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <map>
#include <string_view>
#include <variant>
#include <vector>

namespace flitwise {
namespace {

/// A resource that may have limited a run. Candidates are ordered by `utilization`.
struct BottleneckCandidate {
  double utilization = 0;  ///< fraction of the run time
  std::string description;

  bool operator<(const BottleneckCandidate& rhs) const { return utilization < rhs.utilization; }
};

std::string format_channel_label(const Topology& topology, ChannelId channel) {
  return std::format("{} > {} ({})", topology.nodes[topology.get_source(channel)].name,
                     topology.nodes[topology.get_target(channel)].name,
                     topology.get_protocol(get_link_id(channel)).name);
}

/// Returns the first channel whose `TimeSplit` maximizes `get_fraction`.
template <typename Projection>
ChannelId find_max_channel(const RunResult& run, Projection get_fraction) {
  const std::vector<ChannelReport>& channels = run.fabric.channels;
  const auto max_channel = std::ranges::max_element(
      channels, {}, [&](const ChannelReport& channel) { return get_fraction(channel.time); });
  return static_cast<ChannelId>(max_channel - channels.begin());
}

BottleneckCandidate find_link_bottleneck(const RunResult& run) {
  if (run.fabric.channels.empty()) return {};
  const auto get_busy_fraction = [](const TimeSplit& split) {
    return split.payload + split.overhead + split.replay;
  };
  const ChannelId channel = find_max_channel(run, get_busy_fraction);
  const TimeSplit& split = run.fabric.channels[channel].time;
  const double busy_fraction = get_busy_fraction(split);
  const std::string label = format_channel_label(run.machine->topology(), channel);
  constexpr double replay_threshold = 0.1;
  if (split.replay > replay_threshold * busy_fraction) {
    return {busy_fraction,
            std::format("replay: {} lost {:.0f}% of the run to errors", label, 100 * split.replay)};
  }
  return {busy_fraction,
          std::format("link: {} was busy for {:.0f}% of the run", label, 100 * busy_fraction)};
}

/// Considers only channels with significant credit stalls, and ranks them by non-idle time.
BottleneckCandidate find_credit_bottleneck(const RunResult& run) {
  if (run.fabric.channels.empty()) return {};
  const auto get_credit_limited_fraction = [](const TimeSplit& split) {
    constexpr double stall_threshold = 0.05;
    return split.credit_stall > stall_threshold * (1 - split.idle) ? 1 - split.idle : 0.0;
  };
  const ChannelId channel = find_max_channel(run, get_credit_limited_fraction);
  const TimeSplit& split = run.fabric.channels[channel].time;
  return {get_credit_limited_fraction(split),
          std::format(
              "credits: {} waited for credits or replay buffer space for {:.0f}% of the run",
              format_channel_label(run.machine->topology(), channel), 100 * split.credit_stall)};
}

BottleneckCandidate find_memory_bottleneck(const RunResult& run) {
  const Topology& topology = run.machine->topology();
  BottleneckCandidate busiest;
  for (NodeId node = 0; node < run.fabric.memory_bytes.size(); ++node) {
    const auto& peak_rate = topology.get_device(node).memory_bandwidth;
    const double utilization =
        peak_rate ? compute_GBps(run.fabric.memory_bytes[node], run.time) / peak_rate->to_GBps()
                  : 0;
    if (utilization <= busiest.utilization) continue;
    busiest = {utilization,
               std::format("memory: transfers took {:.0f}% of the bandwidth of {}'s memory",
                           100 * utilization, topology.nodes[node].name)};
  }
  return busiest;
}

/// True if `op` is a kernel that waited for remote accesses because of its request window.
bool is_window_limited_kernel(const OpResult& op) {
  constexpr double min_limited_fraction = 0.8;
  return (op.kernel_bound == Bound::link || op.kernel_bound == Bound::latency) &&
         !op.limits.empty() &&
         to_seconds(op.limits.front().limited_time) >=
             min_limited_fraction * to_seconds(op.computing);
}

/// Kernels may overlap, so their total time is capped at the interval from the first kernel's start
/// to the last kernel's end.
BottleneckCandidate find_kernel_bottleneck(const RunResult& run) {
  Time total_time{};
  Time first_start = never;
  Time last_end{};
  const OpResult* longest = nullptr;
  for (const OpResult& op : run.ops) {
    if (op.computing == Time{} || is_window_limited_kernel(op)) continue;
    total_time = std::min(total_time + op.computing, never);
    first_start = std::min(first_start, op.start.value_or(never));
    last_end = std::max(last_end, op.end.value_or(run.time));
    if (!longest || op.computing > longest->computing) longest = &op;
  }
  if (!longest) return {};
  const double utilization =
      to_seconds(std::min(total_time, last_end - first_start)) / to_seconds(run.time);
  const std::string cause =
      longest->kernel_bound
          ? std::format(", bound by {}", bound_names[std::to_underlying(*longest->kernel_bound)])
          : "";
  return {utilization, std::format("kernel: {} ran longest{}; kernels filled {:.0f}% of the run",
                                   longest->name, cause, 100 * utilization)};
}

/// Operations that share a limit may overlap. Its utilization is therefore its share of their
/// duration, times the fraction of the run that they span, or that of one operation if higher.
BottleneckCandidate find_limit_bottleneck(const RunResult& run) {
  struct LimitTotals {
    double limited_seconds = 0;
    double active_seconds = 0;
    Time first_start = never;
    Time last_end{};
    const OpResult* top_op = nullptr;  ///< the operation with the largest `limited_time`
    const LimitUsage* top_usage = nullptr;
  };
  std::map<std::string_view, LimitTotals> totals_by_key;
  for (const OpResult& op : run.ops) {
    for (const LimitUsage& usage : op.limits) {
      if (usage.active_time == Time{}) continue;
      LimitTotals& totals = totals_by_key[usage.key];
      totals.limited_seconds += to_seconds(usage.limited_time);
      totals.active_seconds += to_seconds(usage.active_time);
      totals.first_start = std::min(totals.first_start, op.start.value_or(never));
      totals.last_end = std::max(totals.last_end, op.end.value_or(run.time));
      if (totals.top_usage && usage.limited_time <= totals.top_usage->limited_time) continue;
      totals.top_op = &op;
      totals.top_usage = &usage;
    }
  }
  BottleneckCandidate tightest;
  for (const auto& [key, totals] : totals_by_key) {
    const double span_seconds = to_seconds(totals.last_end - totals.first_start);
    const auto remove_overlap = [&](double limited_seconds, double active_seconds) {
      return limited_seconds * std::min(span_seconds / active_seconds, 1.0);
    };
    const LimitUsage& top = *totals.top_usage;
    const double seconds =
        std::max(remove_overlap(totals.limited_seconds, totals.active_seconds),
                 remove_overlap(to_seconds(top.limited_time), to_seconds(top.active_time)));
    const double utilization = std::min(seconds / to_seconds(run.time), 1.0);
    if (utilization <= tightest.utilization) continue;
    tightest = {utilization,
                std::format("limit: {} accounted for {:.0f}% of the run, most in {}; change `{}`",
                            top.name, 100 * utilization, totals.top_op->name, key)};
  }
  return tightest;
}

/// Selects the longest operation whose throughput reached `min_accepted_fraction` of its offered
/// load.
BottleneckCandidate find_offered_load_bottleneck(const RunResult& run) {
  constexpr double min_accepted_fraction = 0.9;
  BottleneckCandidate longest;
  for (const OpResult& op : run.ops) {
    if (!op.offered_GBps || !op.start || !op.end) continue;
    const double offered_GBps = *op.offered_GBps;
    const Time duration = *op.end - *op.start;
    const double utilization = to_seconds(duration) / to_seconds(run.time);
    const bool is_load_accepted = op.bandwidth_GBps.value_or(compute_GBps(op.bytes, duration)) >=
                                  min_accepted_fraction * offered_GBps;
    if (!is_load_accepted || utilization <= longest.utilization) continue;
    longest = {utilization,
               std::format("offered load: the fabric kept up with the {:.4g} GB/s of {}",
                           offered_GBps, op.name)};
  }
  return longest;
}

}  // namespace

std::string describe_bottleneck(const RunResult& run) {
  if (run.time == Time{}) return "none: no time passed";
  const BottleneckCandidate link = find_link_bottleneck(run);
  const BottleneckCandidate resource = std::max(
      {link, find_memory_bottleneck(run), find_kernel_bottleneck(run), find_limit_bottleneck(run)});
  // Back-pressure from a saturated resource causes upstream credit stalls, so saturation takes
  // precedence over stalls.
  constexpr double saturation_threshold = 0.95;
  if (resource.utilization >= saturation_threshold) return resource.description;
  const BottleneckCandidate dominant =
      std::max({resource, find_credit_bottleneck(run), find_offered_load_bottleneck(run)});
  constexpr double significance_threshold = 0.4;
  if (dominant.utilization >= significance_threshold) return dominant.description;
  return std::format(
      "latency: operations mostly waited; no link was busy for over {:.0f}% of the run",
      std::ceil(100 * link.utilization));
}

}  // namespace flitwise

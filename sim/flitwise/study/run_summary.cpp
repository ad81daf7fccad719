#include "flitwise/study/run_summary.hpp"

#include <algorithm>
#include <cstdint>
#include <limits>
#include <vector>

#include "flitwise/core/histogram.hpp"

namespace flitwise {
namespace {

void set_link_metrics(const FabricReport& fabric, ByMetric<double>& metrics) {
  const auto sum_counter = [&](std::int64_t ChannelReport::* counter) {
    std::int64_t sum = 0;
    for (const ChannelReport& channel : fabric.channels) sum += channel.*counter;
    return static_cast<double>(sum);
  };
  metrics[Metric::bit_errors] = sum_counter(&ChannelReport::bit_errors);
  metrics[Metric::crc_errors] = sum_counter(&ChannelReport::crc_errors);
  metrics[Metric::replays] = sum_counter(&ChannelReport::replays);
  metrics[Metric::undetected_errors] = sum_counter(&ChannelReport::undetected_errors);
  metrics[Metric::links_lost] =
      static_cast<double>(std::ranges::count(fabric.events, true, &LinkEvent::lost));
  metrics[Metric::efficiency] = 0;
  for (const ChannelReport& channel : fabric.channels) {
    metrics[Metric::efficiency] = std::max(metrics[Metric::efficiency], channel.time.payload);
  }
}

void set_operation_metrics(const RunResult& run, ByMetric<double>& metrics) {
  Bytes remote_bytes = 0;
  Histogram latency;
  for (const OpResult& op : run.ops) {
    if (op.op != "group") remote_bytes += op.bytes - op.local_bytes;
    latency.merge(op.latency);
  }
  metrics[Metric::time_ns] = to_ns(run.time);
  metrics[Metric::goodput_GBps] = compute_GBps(remote_bytes, run.time);
  if (latency.count() == 0) return;
  metrics[Metric::latency_mean_ns] = to_ns(latency.mean());
  metrics[Metric::latency_p99_ns] = to_ns(latency.quantile(0.99));
  metrics[Metric::latency_p999_ns] = to_ns(latency.quantile(0.999));
}

}  // namespace

RunSummary make_failed_summary(std::string failure) {
  RunSummary summary{.failure = std::move(failure)};
  summary.metrics.fill(std::numeric_limits<double>::quiet_NaN());
  return summary;
}

RunSummary summarize_run(const RunResult& run) {
  RunSummary summary = make_failed_summary(run.failure);
  summary.fidelity = run.fidelity;
  summary.fidelity_choice = run.fidelity_choice;
  set_link_metrics(run.fabric, summary.metrics);
  if (!run.failure.empty()) return summary;
  set_operation_metrics(run, summary.metrics);
  summary.bottleneck = run.bottleneck;
  return summary;
}

double compute_time_per_byte(const RunSummary& run) {
  if (!run.failure.empty()) return std::numeric_limits<double>::infinity();
  const double goodput_GBps = run.metrics[Metric::goodput_GBps];
  return goodput_GBps > 0 ? 1 / goodput_GBps : run.metrics[Metric::time_ns];
}

SeedSummary summarize_seeds(std::span<const RunSummary> runs) {
  SeedSummary summary{.bottleneck = runs.front().bottleneck};
  std::vector<double> samples(runs.size());
  for (std::size_t metric = 0; metric < metric_count; ++metric) {
    std::ranges::transform(runs, samples.begin(),
                           [&](const RunSummary& run) { return run.metrics.at(metric); });
    summary.metrics.at(metric) = compute_sample_mean(samples);
  }
  for (const RunSummary& run : runs) {
    if (!run.failure.empty() && summary.failed_run_count++ == 0) summary.failure = run.failure;
  }
  return summary;
}

}  // namespace flitwise

#pragma once

#include <array>
#include <cstddef>
#include <span>
#include <string>
#include <utility>

#include "flitwise/study/sample_mean.hpp"
#include "flitwise/study/simulation.hpp"

namespace flitwise {

/// The metrics that a study records for each run.
enum class Metric {
  time_ns,
  goodput_GBps,  ///< bytes that operations moved between nodes, divided by the run time
  efficiency,    ///< maximum over channels of the fraction of time that carried payload
  latency_mean_ns,
  latency_p99_ns,
  latency_p999_ns,
  bit_errors,
  crc_errors,
  replays,
  undetected_errors,
  links_lost,
};
inline constexpr std::size_t metric_count = std::to_underlying(Metric::links_lost) + 1;

/// An array indexed by `Metric`.
template <typename T>
struct ByMetric : std::array<T, metric_count> {
  T& operator[](Metric metric) { return this->at(std::to_underlying(metric)); }
  const T& operator[](Metric metric) const { return this->at(std::to_underlying(metric)); }
};

/// A compact `RunResult`, so that a million runs fit in memory. Undefined metrics are NaN: the
/// latencies of a run without packets, and the time, goodput and latencies of a failed run.
struct RunSummary {
  ByMetric<double> metrics{};
  std::string bottleneck;
  std::string failure;                   ///< empty if the run completed
  Fidelity fidelity = Fidelity::packet;  ///< not stored in a sweep directory
  FidelityChoice fidelity_choice;        ///< not stored in a sweep directory
};

RunSummary summarize_run(const RunResult& run);
/// Returns a summary with the message `failure` and all metrics NaN.
RunSummary make_failed_summary(std::string failure);

/// Returns the ranking key for runs of one workload, lower being better: nanoseconds per byte,
/// because some workloads have a fixed duration. Returns the run time in nanoseconds if `run` moved
/// no bytes, and infinity if `run` failed.
double compute_time_per_byte(const RunSummary& run);

/// Statistics over runs that differ only in their seed.
struct SeedSummary {
  ByMetric<SampleMean> metrics{};
  std::size_t failed_run_count = 0;
  std::string bottleneck;  ///< bottleneck of the first run
  std::string failure;     ///< message of the first failed run
};

/// `runs` must not be empty.
SeedSummary summarize_seeds(std::span<const RunSummary> runs);

}  // namespace flitwise

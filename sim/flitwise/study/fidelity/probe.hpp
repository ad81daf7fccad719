#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <optional>
#include <vector>

#include "flitwise/study/simulation.hpp"

namespace flitwise {

/// The result of simulating a reduced copy of a workload.
struct ProbeRun {
  std::vector<Time> times;  ///< the values of `ProbeSettings::get_checked_times`
  Time duration{};
  std::int64_t hop_count = 0;
  Bytes sent_bytes = 0;
  double message_count = 0;    ///< of collectives
  Time mean_packet_latency{};  ///< 0 at flow fidelity
  bool has_failed = false;     ///< the workload stalled, or a link reached its retry limit

  auto operator<=>(const ProbeRun&) const = default;
};

/// Memoizes packet-level probes. Thread-safe.
class ProbeCache {
 public:
  /// `flow_run` identifies the reduced workload: collectives of different sizes often reduce to the
  /// same one. Calls `run_packet_probe` once per distinct `flow_run`.
  ProbeRun get_or_run_probe(const ProbeRun& flow_run,
                            const std::function<ProbeRun()>& run_packet_probe);

 private:
  struct Entry {
    std::mutex mutex;
    std::optional<ProbeRun> packet_run;
  };

  std::mutex mutex_;
  std::map<ProbeRun, Entry> entries_;
};

/// The number of packets that crossed a link, summed over the links.
std::int64_t count_packet_hops(const RunResult& run);

/// The number of messages that the collectives of `run` send without folding.
double count_run_messages(const RunResult& run);

/// True if the workload stalled, or if a link went down after time 0.
bool has_run_failure(const RunResult& run);

ProbeRun summarize_probe(const ProbeSettings& settings, const RunResult& run);

/// Simulates a copy of `scenario` that is reduced by `scale`. Its workload must be scalable.
ProbeRun run_probe(const Scenario& scenario, const WorkScale& scale, Fidelity fidelity,
                   Folding folding, const ProgressHook& progress);

}  // namespace flitwise

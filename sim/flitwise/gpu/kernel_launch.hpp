#pragma once

#include <array>
#include <functional>
#include <string_view>
#include <vector>

#include "flitwise/core/scheduler.hpp"
#include "flitwise/core/units.hpp"

namespace flitwise {

/// The bottleneck resource of a kernel.
enum class Bound { launch, compute, latency, shared, l1, l2, last_level, hbm, link };
/// The names used in results, indexed by Bound.
inline constexpr std::array<std::string_view, 9> bound_names{
    "launch", "compute", "latency", "shared memory", "l1", "l2", "last-level cache", "hbm", "link"};

/// A part of a kernel that executes at a constant rate, such as all of its full waves.
struct Phase {
  std::string_view label;        ///< must have static storage duration
  double work_fraction = 1;      ///< fraction of the kernel's total work
  int sm_count = 0;              ///< number of SMs occupied
  double seconds = 0;            ///< duration with unlimited HBM bandwidth
  Bound bound = Bound::compute;  ///< the resource that determines `seconds`
  double hbm_seconds = 0;        ///< duration of the phase's HBM traffic at full HBM bandwidth

  /// If `min_seconds` exceeds `seconds`, extends the phase and makes `resource` its bottleneck.
  void apply_min_duration(double min_seconds, Bound resource) {
    if (min_seconds <= seconds) return;
    seconds = min_seconds;
    bound = resource;
  }
};

/// The execution time profile of a kernel.
struct KernelLog {
  struct Interval {
    std::string_view label;
    Time start{};
    Time end{};
  };
  std::array<Time, bound_names.size()> time_bound_by{};  ///< indexed by Bound
  Time queue_time{};                                     ///< time spent waiting for SMs
  std::vector<Interval> intervals;  ///< the phase timeline, truncated to a fixed maximum length
};

/// A request to execute one kernel on a GPU.
struct KernelLaunch {
  /// Returns the kernel's phases on at most `sm_count` SMs. Called again when `sm_count` changes.
  std::function<std::vector<Phase>(int sm_count)> plan_phases;
  int reserved_sm_count =
      0;  ///< number of reserved SMs; if 0, the kernel queues for the unreserved SMs
  /// Optional. Starts the kernel's remote memory accesses, which must invoke the completion
  /// callback from a later event. The kernel occupies its SMs until that callback runs.
  std::function<void(Action on_complete)> start_remote_accesses;
  KernelLog* log = nullptr;  ///< optional; must remain valid until the kernel completes
};

}  // namespace flitwise

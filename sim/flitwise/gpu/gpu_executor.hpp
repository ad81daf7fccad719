#pragma once

#include <cstddef>
#include <cstdint>
#include <list>
#include <vector>

#include "flitwise/core/scheduler.hpp"
#include "flitwise/fabric/fabric.hpp"
#include "flitwise/gpu/kernel_launch.hpp"
#include "flitwise/topology/devices/gpu_spec.hpp"
#include "flitwise/topology/topology.hpp"

namespace flitwise {

/// The GPU resources that a collective occupies while it runs.
struct GpuReservation {
  int sms = 0;
  double hbm_bytes_per_second = 0;  ///< excludes the HBM traffic of the collective's transfers
};

/// Allocates the SMs and HBM bandwidth of one GPU to its kernels. Fabric traffic and reservations
/// have the highest priority. The remaining SMs go first to kernels with a
/// KernelLaunch::reserved_sm_count and then to the others in launch order. The remaining HBM
/// bandwidth is shared max-min fairly.
class GpuExecutor {
 public:
  GpuExecutor(NodeId node, const GpuSpec& gpu, Scheduler& scheduler, Fabric& fabric)
      : node_(node), gpu_(gpu), scheduler_(scheduler), fabric_(fabric) {}

  /// `on_complete` is always called from a later event.
  void submit_kernel(KernelLaunch launch, Action on_complete);
  /// `reservation` is the sum of all active reservations.
  void set_reservation(GpuReservation reservation);
  /// Suspends all kernels while `is_failed` is true, and preserves their progress.
  void set_failure_state(bool is_failed);
  bool has_kernels() const { return !kernels_.empty(); }

 private:
  struct KernelState {
    KernelLaunch launch;
    Action on_complete;
    Time submit_time{};
    std::vector<Phase> phases;
    int planned_sm_count = 0;  ///< the SM count for which `phases` is valid; 0 before the first run
    double progress = 0;       ///< completed fraction of the kernel's work
    std::size_t phase_index = 0;
    double phase_end_progress = 0;  ///< the value of `progress` at which the current phase ends
    double relative_rate = 1;       ///< execution rate relative to that with exclusive use of HBM
    bool has_pending_remote_accesses = false;

    bool has_active_phase() const { return phase_index < phases.size(); }
    /// The total duration of the current phase at `relative_rate`.
    double get_phase_seconds() const;
    double get_remaining_phase_seconds() const;
    /// The fraction of the HBM bandwidth that the current phase uses without contention.
    double get_hbm_demand() const;
    /// Derives `phase_index` from `progress`, skipping phases whose remaining time rounds to zero.
    void update_phase_index();
    void advance_progress(Time start, Time end);
  };
  using KernelIterator = std::list<KernelState>::iterator;

  /// Advances the running kernels from `last_update_time_` to the current time, retires the
  /// completed ones, and clears `running_kernels_`. `reallocate_resources` must follow.
  void advance_kernels();
  void reallocate_resources();
  void allocate_sms();
  void start_kernel(KernelState& kernel);
  void allocate_hbm_bandwidth();
  void schedule_update();

  NodeId node_;
  const GpuSpec& gpu_;
  Scheduler& scheduler_;
  Fabric& fabric_;
  GpuReservation reservation_;
  bool is_failed_ = false;
  std::list<KernelState> kernels_;  ///< kernels in descending order of priority
  std::vector<KernelIterator> running_kernels_;
  Time last_update_time_{};
  Bytes last_fabric_bytes_ = 0;
  double fabric_bytes_per_second_ = 0;   ///< mean fabric HBM traffic between the last two updates
  std::uint64_t update_generation_ = 0;  ///< an update event of an earlier generation is stale
};

}  // namespace flitwise

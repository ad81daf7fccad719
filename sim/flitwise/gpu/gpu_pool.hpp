#pragma once

#include <memory>
#include <string>

#include "flitwise/core/scheduler.hpp"
#include "flitwise/fabric/fabric.hpp"
#include "flitwise/gpu/copy_engines.hpp"
#include "flitwise/gpu/gpu_executor.hpp"
#include "flitwise/gpu/kernel_launch.hpp"
#include "flitwise/topology/devices/gpu_spec.hpp"
#include "flitwise/topology/machine.hpp"

namespace flitwise {

class SharedCaches;

/// A kernel for the roofline model, described only by its total operation and byte counts.
struct RooflineWork {
  double operations = 0;
  double bytes = 0;                ///< HBM reads plus writes
  DataType type = DataType::fp16;  ///< falls back to fp32 if the GPU does not support the type
};

/// The mutable state of all GPUs in one simulation: SMs, caches and HBM. The state of a GPU is
/// allocated on first use. Every `on_complete` callback is called from a later event.
class GpuPool {
 public:
  GpuPool(const Machine& machine, Scheduler& scheduler, Fabric& fabric);
  ~GpuPool();

  /// Throws InputError if the definition of `gpu` lacks the `compute` or `caches` map.
  const GpuSpec& get_spec(NodeId gpu);
  SharedCaches& get_caches(NodeId gpu);

  /// Submits `launch` after the GPU's launch latency. A kernel with no SM share queues for SMs.
  void launch_kernel(NodeId gpu, KernelLaunch launch, Action on_complete);
  /// Launches a kernel that takes the longer of its sustained compute time and its HBM time.
  void run_kernel(NodeId gpu, const RooflineWork& work, Action on_complete);
  /// Replays a kernel measured on hardware: it queues for SMs, then runs for `recorded_duration`.
  void run_kernel(NodeId gpu, Time recorded_duration, Action on_complete);

  /// Withholds SMs and HBM bandwidth from the kernels of `gpu` until `release_resources` is called
  /// with an equal `reservation`. Reservations are additive and never block.
  void reserve_resources(NodeId gpu, GpuReservation reservation);
  void release_resources(NodeId gpu, GpuReservation reservation);

  /// Suspends the kernels of `gpu` while `is_failed` is true, and preserves their progress.
  void set_failure_state(NodeId gpu, bool is_failed);
  /// Describes the first failed GPU that has unfinished kernels. Empty if there is no such GPU.
  std::string get_stall_reason() const;

  CopyEngines& get_copy_engines() { return copy_engines_; }

 private:
  struct State;
  std::unique_ptr<State> state_;
  CopyEngines copy_engines_;
};

}  // namespace flitwise

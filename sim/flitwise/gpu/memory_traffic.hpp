#pragma once

#include "flitwise/gpu/kernel_launch.hpp"
#include "flitwise/topology/devices/gpu_spec.hpp"

namespace flitwise {

/// A kernel's traffic to its own GPU's memory, in bytes. A `from_` field counts the reads that a
/// level serves, and a `to_` field counts the writes that reach a level.
struct MemoryTraffic {
  double from_l1 = 0;
  double from_l2 = 0;
  double from_last_level = 0;
  double from_hbm = 0;
  double to_l2 = 0;  ///< equals the total of all writes
  double to_last_level = 0;
  double to_hbm = 0;

  double get_l2_miss_bytes() const { return from_last_level + from_hbm; }
  double get_l1_miss_bytes() const { return from_l2 + get_l2_miss_bytes(); }
  double get_read_bytes() const { return from_l1 + get_l1_miss_bytes(); }
  /// Adds each field of `traffic`, multiplied by `scale`.
  void add_scaled_traffic(const MemoryTraffic& traffic, double scale = 1);
};

/// The mean load-to-use latency of the reads in `traffic`, in cycles. `far_hit_fraction` of the L2
/// hits are in a remote partition, and `footprint_bytes` determines the TLB miss rate.
double compute_mean_read_latency(const GpuSpec& gpu, const MemoryTraffic& traffic,
                                 double far_hit_fraction, double footprint_bytes);

/// Applies the last-level cache and HBM bandwidth limits to `phase`, which generates
/// `traffic_fraction` of `traffic`.
void apply_memory_bandwidth_limits(Phase& phase, const GpuSpec& gpu, const MemoryTraffic& traffic,
                                   double traffic_fraction);

}  // namespace flitwise

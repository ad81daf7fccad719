#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "flitwise/gpu/shared_caches.hpp"
#include "flitwise/gpu/waves.hpp"

namespace flitwise {

enum class AccessPattern {
  sequential,
  strided,
  random,
  read_after_write,  ///< each pass writes the footprint, executes a fence and reads the footprint
};

/// The global memory loads or the global memory stores of a kernel.
struct KernelData {
  Bytes bytes = 0;                     ///< requested by the threads, before sector rounding
  std::optional<Time> remote_latency;  ///< set if the data resides in another node's memory
};

/// A kernel whose warps all execute the same instructions. Operation and byte counts are totals
/// over the grid.
struct KernelSpec {
  std::int64_t blocks = 1;
  BlockShape block;

  double operations = 0;
  Arithmetic arithmetic;
  double divergence = 0;  ///< fraction of warps whose threads take different branch paths

  /// Every warp runs `iterations` iterations of a loop that issues for the `path_cycles` of its
  /// branch paths and then stalls for `wait_cycles`.
  std::int64_t iterations = 1;
  std::vector<double> path_cycles;
  double wait_cycles = 0;

  KernelData read;
  KernelData write;
  /// The working set size, applied separately to `read` and `write`. If unset, there is no reuse.
  std::optional<Bytes> footprint;
  Bytes shared_traffic = 0;
  AccessPattern pattern = AccessPattern::sequential;
  int access_bytes = 4;  ///< width of one thread's load or store
  Bytes stride = 0;      ///< address stride between consecutive threads, for AccessPattern::strided
  int loads_in_flight = 4;  ///< loads that a warp issues before it stalls
  bool coherent = true;

  /// The bytes transferred for `requested_bytes`, given that memory transactions are whole sectors.
  double compute_transferred_bytes(Bytes requested_bytes) const;
  /// The working set size of `data`, in bytes.
  double get_footprint(const KernelData& data) const;
};

/// The analytical timing model of a KernelSpec. At least one thread block must fit on an SM.
class KernelModel {
 public:
  KernelModel(GpuSpec gpu, KernelSpec kernel);

  const GpuSpec& get_gpu() const { return gpu_; }
  const KernelSpec& get_kernel() const { return kernel_; }
  const Occupancy& get_occupancy() const { return occupancy_; }

  /// The payload size of one coalesced memory request.
  int get_request_bytes() const;
  /// The maximum number of outstanding memory requests of the warps resident on `sm_count` SMs.
  std::int64_t count_requests_in_flight(int sm_count) const;
  /// The mean instruction issue time of the warp schedulers that have at least one warp.
  double compute_issue_seconds(int sm_count) const;

  /// Simulates the non-remote loads from `read_buffer` and stores to `write_buffer` in `caches`.
  MemoryTraffic simulate_cache_accesses(SharedCaches& caches, BufferId read_buffer,
                                        BufferId write_buffer) const;
  std::vector<Phase> plan_phases(const MemoryTraffic& traffic, int sm_count) const;

 private:
  double get_warp_count() const;
  int get_active_lane_count() const;
  /// The number of load or store instructions per thread that access `bytes` over the whole grid.
  double count_memory_instructions(Bytes bytes) const;
  double compute_l1_hit_rate() const;
  /// The times are in seconds.
  WarpTiming compute_warp_timing(const MemoryTraffic& traffic) const;

  GpuSpec gpu_;
  KernelSpec kernel_;
  Occupancy occupancy_;
};

}  // namespace flitwise

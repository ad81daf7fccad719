#pragma once

#include <cstdint>
#include <functional>
#include <string_view>
#include <vector>

#include "flitwise/gpu/kernel_launch.hpp"
#include "flitwise/topology/devices/gpu_spec.hpp"

namespace flitwise {

constexpr std::int64_t ceil_div(std::int64_t dividend, std::int64_t divisor) {
  return (dividend + divisor - 1) / divisor;
}

/// The resource requirements of one thread block.
struct BlockShape {
  int threads = 256;
  int registers = 32;  ///< registers per thread
  Bytes shared_memory = 0;
};

struct Occupancy {
  int warps_per_block = 0;
  int blocks_per_sm = 0;               ///< 0 if one block exceeds the resources of an SM
  std::string_view limiting_resource;  ///< name of the resource that limits `blocks_per_sm`
};

Occupancy compute_occupancy(const GpuSpec& gpu, const BlockShape& block);

/// A warp that alternates between issuing instructions and stalling, `iterations` times. Both times
/// are totals over all iterations, in any common unit.
struct WarpTiming {
  double iterations = 1;
  double issue_time = 0;
  double stall_time = 0;
};

/// The time for one warp scheduler to complete `warp_count` copies of `warp`, switching to another
/// warp on every stall: the maximum of the issue-bound and latency-bound times.
double compute_scheduler_time(const WarpTiming& warp, int warp_count);

/// Returns the timing of one wave of `block_count` blocks, with at most `blocks_per_sm` on an SM.
using WaveModel = std::function<Phase(double block_count, int blocks_per_sm)>;

/// Splits a grid of `block_count` blocks into one phase for all full waves and one for the tail
/// wave. Omits an empty phase.
std::vector<Phase> plan_waves(std::int64_t block_count, int blocks_per_sm, int sm_count,
                              const WaveModel& compute_wave);

}  // namespace flitwise

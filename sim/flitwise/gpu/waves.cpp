#include "flitwise/gpu/waves.hpp"

#include <algorithm>

namespace flitwise {
namespace {

constexpr int register_bytes = 4;
/// The register count of a thread is rounded up to a multiple of this value.
constexpr std::int64_t register_allocation_granularity = 8;

}  // namespace

Occupancy compute_occupancy(const GpuSpec& gpu, const BlockShape& block) {
  const SmSpec& sm = gpu.sm;
  Occupancy occupancy{static_cast<int>(ceil_div(block.threads, sm.warp_size)), sm.max_blocks,
                      "blocks"};
  const auto apply_limit = [&occupancy](std::int64_t max_blocks, std::string_view resource) {
    if (max_blocks >= occupancy.blocks_per_sm) return;
    occupancy.blocks_per_sm = static_cast<int>(max_blocks);
    occupancy.limiting_resource = resource;
  };
  apply_limit(sm.max_warps / occupancy.warps_per_block, "warps");
  // The register file has one sub-partition per warp scheduler, and a warp must fit within one.
  const Bytes warp_register_bytes = ceil_div(block.registers, register_allocation_granularity) *
                                    register_allocation_granularity * register_bytes * sm.warp_size;
  const std::int64_t warps_per_scheduler =
      sm.register_file_bytes / sm.schedulers / warp_register_bytes;
  apply_limit(warps_per_scheduler * sm.schedulers / occupancy.warps_per_block, "registers");
  if (block.shared_memory > 0) apply_limit(gpu.shared.size / block.shared_memory, "shared memory");
  return occupancy;
}

double compute_scheduler_time(const WarpTiming& warp, int warp_count) {
  const double issue_bound_time = warp_count * warp.issue_time + warp.stall_time / warp.iterations;
  const double latency_bound_time =
      warp.issue_time + warp.stall_time + (warp_count - 1) * warp.issue_time / warp.iterations;
  return std::max(issue_bound_time, latency_bound_time);
}

std::vector<Phase> plan_waves(std::int64_t block_count, int blocks_per_sm, int sm_count,
                              const WaveModel& compute_wave) {
  std::vector<Phase> phases;
  const auto add_phase = [&](std::string_view label, std::int64_t wave_count,
                             std::int64_t blocks_per_wave) {
    if (wave_count == 0 || blocks_per_wave == 0) return;
    Phase phase = compute_wave(static_cast<double>(blocks_per_wave),
                               static_cast<int>(ceil_div(blocks_per_wave, sm_count)));
    phase.label = label;
    phase.work_fraction =
        static_cast<double>(wave_count * blocks_per_wave) / static_cast<double>(block_count);
    phase.sm_count = static_cast<int>(std::min<std::int64_t>(sm_count, blocks_per_wave));
    phase.seconds *= static_cast<double>(wave_count);
    phase.hbm_seconds *= static_cast<double>(wave_count);
    phases.push_back(phase);
  };
  const std::int64_t blocks_per_full_wave = std::int64_t{blocks_per_sm} * sm_count;
  add_phase("full waves", block_count / blocks_per_full_wave, blocks_per_full_wave);
  add_phase("tail wave", 1, block_count % blocks_per_full_wave);
  return phases;
}

}  // namespace flitwise

#include "flitwise/gpu/waves.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <format>
#include <utility>
#include <vector>

#include "flitwise/core/random_stream.hpp"
#include "flitwise/gpu/kernel_model.hpp"
#include "flitwise/gpu/tests/built_in_gpu.hpp"

namespace flitwise {
namespace {

struct ReferenceWarp {
  std::int64_t remaining_issue_cycles = 0;
  std::int64_t ready_cycle = 0;
};

/// A cycle-level reference model with greedy-then-oldest warp scheduling: a scheduler issues from
/// one warp until that warp stalls, then selects the warp with the earliest `ready_cycle`. A thread
/// block starts as soon as an SM has a free block slot. Returns the kernel's duration in cycles.
std::int64_t simulate_reference_cycles(const GpuSpec& gpu, const KernelSpec& kernel,
                                       int blocks_per_sm) {
  const auto issue_cycles = static_cast<std::int64_t>(kernel.path_cycles[0]);
  const int warps_per_block = kernel.block.threads / gpu.sm.warp_size;
  const int warps_per_sm = blocks_per_sm * warps_per_block;
  std::vector<std::vector<ReferenceWarp>> sms(gpu.sm_count,
                                              std::vector<ReferenceWarp>(warps_per_sm));
  std::int64_t pending_blocks = kernel.blocks;
  for (std::int64_t cycle = 0;; ++cycle) {
    const auto is_active = [cycle](ReferenceWarp warp) {
      return warp.remaining_issue_cycles > 0 || warp.ready_cycle > cycle;
    };
    bool has_active_block = false;
    for (int warp_offset = 0; warp_offset < warps_per_sm; warp_offset += warps_per_block) {
      for (auto& warps : sms) {
        const auto first_warp = warps.begin() + warp_offset;
        if (std::any_of(first_warp, first_warp + warps_per_block, is_active)) {
          has_active_block = true;
        } else if (pending_blocks > 0) {
          std::fill_n(first_warp, warps_per_block,
                      ReferenceWarp{issue_cycles * kernel.iterations, cycle});
          --pending_blocks;
          has_active_block = true;
        }
      }
    }
    if (!has_active_block) return cycle;
    for (auto& warps : sms) {
      for (int scheduler = 0; scheduler < gpu.sm.schedulers; ++scheduler) {
        ReferenceWarp* selected = nullptr;
        for (int index = scheduler; index < warps_per_sm; index += gpu.sm.schedulers) {
          ReferenceWarp& warp = warps[index];
          if (warp.remaining_issue_cycles > 0 && warp.ready_cycle <= cycle &&
              (!selected || warp.ready_cycle < selected->ready_cycle)) {
            selected = &warp;
          }
        }
        if (selected && --selected->remaining_issue_cycles % issue_cycles == 0) {
          selected->ready_cycle = cycle + 1 + static_cast<std::int64_t>(kernel.wait_cycles);
        }
      }
    }
  }
}

double compute_model_cycles(const GpuSpec& gpu, const KernelSpec& kernel) {
  double seconds = 0;
  for (const Phase& phase : KernelModel(gpu, kernel).plan_phases({}, gpu.sm_count)) {
    seconds += phase.seconds;
  }
  return seconds * gpu.hertz;
}

TEST(Waves, SchedulerUtilizationGrowsWithWarpCountUntilLatencyIsHidden) {
  const WarpTiming warp{.iterations = 1000, .issue_time = 1000, .stall_time = 3000};
  for (const auto& [warp_count, expected_utilization] :
       {std::pair{1, 0.25}, {2, 0.5}, {4, 1.0}, {8, 1.0}}) {
    EXPECT_NEAR(warp_count * warp.issue_time / compute_scheduler_time(warp, warp_count),
                expected_utilization, 0.001);
  }
}

TEST(Waves, DivergentWarpSerializesBranchPaths) {
  const GpuSpec gpu = read_built_in_gpu("h100");
  KernelSpec kernel{.block = {.threads = 32}, .iterations = 100, .path_cycles = {10, 30}};
  EXPECT_NEAR(compute_model_cycles(gpu, kernel), 100 * 20, 1e-6);
  kernel.divergence = 1;
  EXPECT_NEAR(compute_model_cycles(gpu, kernel), 100 * 40, 1e-6);
}

TEST(Waves, AnalyticalModelMatchesCycleLevelReference) {
  GpuSpec gpu = read_built_in_gpu("h100");
  gpu.sm_count = 2;
  RandomStream random(3, "kernels");
  const auto draw_count = [&](int max_count) {
    return 1 + static_cast<int>(random.below(max_count));
  };
  for (int trial = 0; trial < 60; ++trial) {
    const int blocks_per_sm = draw_count(4);
    const KernelSpec kernel{.blocks = draw_count(16),
                            .block = {128 * draw_count(3), 32, gpu.shared.size / blocks_per_sm},
                            .iterations = 20 + draw_count(30),
                            .path_cycles = {1.0 * draw_count(6)},
                            .wait_cycles = draw_count(40) - 1.0};
    const auto expected =
        static_cast<double>(simulate_reference_cycles(gpu, kernel, blocks_per_sm));
    EXPECT_NEAR(compute_model_cycles(gpu, kernel), expected, 0.05 * expected) << "trial " << trial;
  }
}

TEST(Waves, SingleBlockTailWaveCostsFullWaveTime) {
  const GpuSpec gpu = read_built_in_gpu("h100");
  KernelSpec kernel{.blocks = 132, .block = {.shared_memory = 200'000}, .path_cycles = {500}};
  // One block per SM has 8 warps, so each of the 4 schedulers issues 2 warps of 500 cycles.
  const double wave_cycles = compute_model_cycles(gpu, kernel);
  EXPECT_NEAR(wave_cycles, 2 * 500, 1e-6);
  ++kernel.blocks;
  EXPECT_DOUBLE_EQ(compute_model_cycles(gpu, kernel), 2 * wave_cycles);
}

TEST(Occupancy, MostConstrainedResourceLimitsBlocksPerSm) {
  const auto format_occupancy = [](const char* gpu, BlockShape block) {
    const Occupancy occupancy = compute_occupancy(read_built_in_gpu(gpu), block);
    return std::format("{} by {}", occupancy.blocks_per_sm, occupancy.limiting_resource);
  };
  EXPECT_EQ(format_occupancy("h100", {256, 32}), "8 by warps");
  EXPECT_EQ(format_occupancy("h100", {256, 33}), "6 by registers");
  EXPECT_EQ(format_occupancy("h100", {32, 16}), "32 by blocks");
  EXPECT_EQ(format_occupancy("h100", {128, 32, 100 << 10}), "2 by shared memory");
  EXPECT_EQ(format_occupancy("h100", {1024, 128}), "0 by registers");
  EXPECT_EQ(format_occupancy("mi300x", {256, 32, 32 << 10}), "2 by shared memory");
  EXPECT_EQ(format_occupancy("mi355x", {256, 32, 32 << 10}), "5 by shared memory");
}

}  // namespace
}  // namespace flitwise

#include <gtest/gtest.h>

#include <ranges>
#include <utility>

#include "flitwise/gpu/pointer_chase.hpp"
#include "flitwise/gpu/set_associative_cache.hpp"
#include "flitwise/gpu/shared_caches.hpp"
#include "flitwise/gpu/tests/built_in_gpu.hpp"

namespace flitwise {
namespace {

constexpr double mebibyte = 1 << 20;

TEST(SetAssociativeCache, EvictsLeastRecentlyUsedLine) {
  SetAssociativeCache cache(2, 2);
  for (const auto& [line_address, expected_hit] :
       {std::pair{1, false}, {2, false}, {1, true}, {3, false}, {1, true}, {2, false}}) {
    EXPECT_EQ(cache.access_line(line_address, false).hit, expected_hit);
  }
}

TEST(SetAssociativeCache, LineBecomesDirtyOncePerWriteBack) {
  for (const bool retain_lines : {true, false}) {
    SetAssociativeCache cache(4, 4);
    cache.access_line(9, false);
    EXPECT_TRUE(cache.access_line(1, true).became_dirty);
    EXPECT_FALSE(cache.access_line(1, true).became_dirty);
    cache.write_back_dirty_lines(retain_lines);
    const SetAssociativeCache::AccessResult rewrite = cache.access_line(1, true);
    EXPECT_EQ(rewrite.hit, retain_lines);
    EXPECT_TRUE(rewrite.became_dirty);
    EXPECT_TRUE(cache.access_line(9, false).hit);
  }
}

TEST(SharedCaches, FootprintWithinL2CapacityHasOnlyCompulsoryMisses) {
  const GpuSpec gpu = read_built_in_gpu("v100");
  SharedCaches caches(gpu);
  const MemoryTraffic within_capacity =
      caches.simulate_stream({caches.get_buffer_id(""), 400 * mebibyte, 4 * mebibyte});
  EXPECT_NEAR(within_capacity.from_hbm, 4 * mebibyte, 1);
  EXPECT_NEAR(within_capacity.get_read_bytes(), 400 * mebibyte, 1);
  const MemoryTraffic over_capacity =
      caches.simulate_stream({caches.get_buffer_id(""), 400 * mebibyte, 8 * mebibyte});
  EXPECT_EQ(over_capacity.from_l2, 0);
}

TEST(SharedCaches, RandomReadHitRateEqualsCapacityOverFootprint) {
  const GpuSpec gpu = read_built_in_gpu("v100");
  SharedCaches caches(gpu);
  const MemoryTraffic traffic =
      caches.simulate_stream({.bytes = 1e11, .footprint_bytes = 24 * mebibyte, .is_random = true});
  EXPECT_NEAR(traffic.from_l2 / traffic.get_read_bytes(), 6.0 / 24, 0.03);
}

TEST(SharedCaches, NonCoherentReadsBypassL2UnlessKeepNoncoherentIsSet) {
  for (const auto& [name, expected_hit_rate] : {std::pair{"mi300x", 0.0}, {"mi355x", 0.9}}) {
    const GpuSpec gpu = read_built_in_gpu(name);
    const MemoryTraffic traffic = SharedCaches(gpu).simulate_stream(
        {.bytes = 80 * mebibyte, .footprint_bytes = 8 * mebibyte, .is_coherent = false});
    EXPECT_NEAR(traffic.from_l2 / traffic.get_read_bytes(), expected_hit_rate, 1e-9) << name;
  }
}

// The latencies are from RRZE-HPC/gpu-benches, with a GH200 as the proxy for an H100 and an MI210
// as the proxy for an MI250X die. The GPU definitions take their `latency_cycles` from the same
// curves, so this is a regression check of that calibration, not an independent validation.
TEST(PointerChase, ReproducesCalibrationLatencyCurves) {
  struct LatencyCurve {
    const char* gpu;
    double cycles[5];
  };
  const Bytes footprints[] = {8'200, 2'100'000, 16'700'000, 142'000'000, 1'050'000'000};
  for (const LatencyCurve& curve : {LatencyCurve{"v100", {27.9, 212.1, 425, 432.2, 434}},
                                    {"a100", {33.1, 205.5, 205.6, 550.2, 552.3}},
                                    {"h100", {32.1, 280.4, 280.3, 680.4, 687.7}},
                                    {"mi250x", {128, 254.7, 585.6, 650.3, 694.7}},
                                    {"mi300x", {120.2, 213.7, 456.3, 513, 886.1}}}) {
    const GpuSpec gpu = read_built_in_gpu(curve.gpu);
    for (const auto [footprint, expected_cycles] : std::views::zip(footprints, curve.cycles)) {
      EXPECT_NEAR(simulate_pointer_chase(gpu, footprint).cycles / expected_cycles, 1, 0.03)
          << curve.gpu << " at " << footprint;
    }
  }
  EXPECT_NEAR(simulate_pointer_chase(read_built_in_gpu("a100"), 32 << 20).cycles, 400, 40);
}

}  // namespace
}  // namespace flitwise

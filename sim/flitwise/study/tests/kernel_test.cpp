#include <gmock/gmock.h>

#include <array>
#include <cmath>
#include <cstdint>
#include <format>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/core/random_stream.hpp"
#include "support/scenarios.hpp"

namespace flitwise {
namespace {

/// Simulates the workload `items` on two GPUs of type `gpu`, connected by four NVLink 1 links.
std::vector<OpResult> simulate_kernels(const std::string& gpu, const std::string& items,
                                       const char* fidelity = "packet") {
  const std::string yaml = std::format(R"(
topology:
  nodes: [{{name: gpu0, gpu: {0}}}, {{name: gpu1, gpu: {0}}}]
  links: [{{between: [gpu0, gpu1], protocol: nvlink1, count: 4}}]
fidelity: {2}
workload: [{1}])",
                                       gpu, items, fidelity);
  return simulate_yaml(yaml).ops;
}

double get_kernel_duration_us(const OpResult& op) {
  return to_us(op.end.value_or(never) - op.start.value_or(Time{}));
}

double compute_kernel_GBps(const OpResult& op) {
  return static_cast<double>(op.bytes) / get_kernel_duration_us(op) / 1e3;
}

constexpr const char* read_after_write_kernel =
    "{op: kernel, gpu: gpu0, pattern: read-after-write, read: 64 MiB, write: 64 MiB, footprint: "
    "8 MiB}";

// The GEMM efficiencies in the GPU definitions are fitted to the sources of these measurements, so
// this is a regression check of the fit.
TEST(Kernels, FittedGemmThroughputDoesNotRegress) {
  struct GemmMeasurement {
    const char *gpu, *shape, *dtype;
    double measured_TFLOPS;
  };
  for (const GemmMeasurement& gemm : {GemmMeasurement{"p100", "512, 16, 512", "fp32", 0.599},
                                      {"p100", "1024, 8, 500000", "fp32", 0.753},
                                      {"p100", "7680, 48000, 2560", "fp32", 9.123},
                                      {"a100", "1024, 1024, 1024", "fp16", 119.4},
                                      {"a100", "2048, 2048, 2048", "fp16", 221.8},
                                      {"a100", "16384, 16384, 16384", "fp16", 256.5},
                                      {"a100", "1024, 10240, 5120", "bf16", 271.2},
                                      {"h100", "2048, 2048, 13312", "bf16", 794.5},
                                      {"h100", "8192, 8192, 8192", "fp8", 1290.1},
                                      {"b200", "1792, 16128, 3072", "bf16", 1745},
                                      {"gb200", "4096, 9728, 2048", "bf16", 1822},
                                      {"mi300x", "4000, 4000, 4000", "fp32", 97.19},
                                      {"mi300x", "10240, 15360, 8192", "bf16", 668.4},
                                      {"mi355x", "12288, 8192, 8192", "bf16", 1565}}) {
    const auto ops = simulate_kernels(
        gemm.gpu,
        std::format("{{op: gemm, gpu: gpu0, shape: [{}], dtype: {}}}", gemm.shape, gemm.dtype));
    EXPECT_NEAR(get_detail<double>(ops[0], "achieved_TFLOPS") / gemm.measured_TFLOPS, 1, 0.1)
        << gemm.gpu << ' ' << gemm.shape;
  }
}

TEST(Kernels, GemmIsBoundedByPeakAndMonotonicInBatchSize) {
  RandomStream random(3, "shapes");
  const auto sample_dimension = [&] { return std::llround(std::exp2(14 * random.unit())); };
  for (const auto& [gpu, peak_TFLOPS] :
       {std::pair{"a100", 312.0}, {"h100", 989.5}, {"mi355x", 2517.0}}) {
    for (int trial = 0; trial < 30; ++trial) {
      SCOPED_TRACE(std::format("{} trial {}", gpu, trial));
      const std::array shape{sample_dimension(), sample_dimension(), sample_dimension()};
      const auto simulate_gemm = [&](int batch_size) {
        return simulate_kernels(gpu, std::format("{{op: gemm, gpu: gpu0, shape: {}, batch: {}}}",
                                                 shape, batch_size))[0];
      };
      const OpResult unbatched = simulate_gemm(1);
      EXPECT_LT(get_detail<double>(unbatched, "achieved_TFLOPS"), peak_TFLOPS);
      EXPECT_GE(get_kernel_duration_us(simulate_gemm(4)), get_kernel_duration_us(unbatched));
    }
  }
}

// The three HBM efficiencies of each GPU are fitted to these three measurements, so this is a
// regression check of the fit.
TEST(Kernels, FittedStreamBandwidthDoesNotRegress) {
  struct StreamMeasurement {
    const char* gpu;
    std::array<double, 3> measured_GBps;  ///< bandwidths in the order of `kinds`
  };
  const std::array kinds{"read", "write", "triad"};
  for (const StreamMeasurement& stream : {StreamMeasurement{"v100", {867, 897, 788}},
                                          {"a100", {1776, 1894, 1794}},
                                          {"mi250x", {1370, 1511, 1225}},
                                          {"mi300x", {4199, 4801, 3866}}}) {
    for (const auto& [kind, measured_GBps] : std::views::zip(kinds, stream.measured_GBps)) {
      const auto ops = simulate_kernels(
          stream.gpu, std::format("{{op: stream, gpu: gpu0, kind: {}, size: 4 GiB}}", kind));
      EXPECT_NEAR(compute_kernel_GBps(ops[0]) / measured_GBps, 1, 0.03)
          << stream.gpu << ' ' << kind;
      EXPECT_EQ(get_detail<std::string>(ops[0], "bound"), "hbm");
    }
  }
}

TEST(Kernels, RemoteReadBandwidthFollowsLittlesLawUpToLinkLimit) {
  const auto simulate_remote_read = [](int warp_count) {
    return simulate_kernels(
        "p100", std::format("{{op: stream, gpu: gpu0, kind: read, from: gpu1, size: {} KiB, "
                            "blocks: {}, threads: 32, access: 4 B, loads_in_flight: 1}}",
                            warp_count * 256, warp_count))[0];
  };
  const auto round_trip_ns = get_detail<double>(
      simulate_kernels("p100", "{op: pointer_chase, gpu: gpu0, from: gpu1}")[0], "load_latency_ns");
  for (const int warp_count : {1, 8, 64}) {
    const OpResult op = simulate_remote_read(warp_count);
    EXPECT_NEAR(compute_kernel_GBps(op) / (warp_count * 128 / round_trip_ns), 1, 0.03)
        << warp_count;
    EXPECT_EQ(get_detail<std::string>(op, "bound"), "latency");
  }
  const OpResult saturated = simulate_remote_read(512);
  EXPECT_NEAR(compute_kernel_GBps(saturated), 80.0 * 8 / 9, 0.5);
  EXPECT_EQ(get_detail<std::string>(saturated, "bound"), "link");
}

TEST(Kernels, IncomingWritesReduceHbmBandwidthOfStream) {
  const std::string stream_item = "{op: stream, gpu: gpu0, kind: read, size: 1 GiB}";
  for (const char* fidelity : {"packet", "flow"}) {
    const double baseline_us =
        get_kernel_duration_us(simulate_kernels("p100", stream_item, fidelity)[0]);
    // The write starts and completes during the execution of the kernel.
    const auto ops =
        simulate_kernels("p100",
                         stream_item +
                             ", {name: wait, op: delay, duration: 300 us}, {op: write, "
                             "from: gpu1, to: gpu0, size: 64 MiB, after: wait}",
                         fidelity);
    EXPECT_NEAR(get_kernel_duration_us(ops[0]) / baseline_us, (1024.0 + 64) / 1024, 0.002)
        << fidelity;
  }
}

TEST(Kernels, KeepWrittenBackAvoidsHbmReadAfterWrite) {
  const auto get_hbm_read_bytes = [](const std::string& gpu, const char* items) {
    return get_detail<std::int64_t>(simulate_kernels(gpu, items).back(), "hbm_read_bytes");
  };
  const std::string evicting_gpu = "{extend: h100, caches: {l2: {keep_written_back: false}}}";
  const char* producer_and_consumer =
      "{name: a, op: stream, gpu: gpu0, kind: write, size: 8 MiB, buffer: x}, {op: stream, gpu: "
      "gpu0, kind: read, size: 8 MiB, buffer: x, after: a}";
  EXPECT_EQ(get_hbm_read_bytes("h100", read_after_write_kernel), 0);
  EXPECT_EQ(get_hbm_read_bytes(evicting_gpu, read_after_write_kernel), 64 << 20);
  EXPECT_EQ(get_hbm_read_bytes("h100", producer_and_consumer), 0);
  EXPECT_EQ(get_hbm_read_bytes(evicting_gpu, producer_and_consumer), 8 << 20);
}

TEST(Kernels, LastLevelCacheServesLinesEvictedFromL2) {
  for (const auto& [gpu, expected_bytes] : {std::pair{"mi300x", 64 << 20}, {"mi355x", 0}}) {
    const OpResult op = simulate_kernels(gpu, read_after_write_kernel)[0];
    EXPECT_EQ(get_detail<std::int64_t>(op, "last_level_read_bytes"), expected_bytes);
    EXPECT_EQ(get_detail<std::int64_t>(op, "hbm_read_bytes"), 0);
    EXPECT_EQ(get_detail<std::int64_t>(op, "hbm_written_bytes"), 8 << 20);
  }
}

TEST(Kernels, LargeSequentialReadEvictsCachedBuffer) {
  const auto ops = simulate_kernels("h100", R"(
    {name: a, op: stream, gpu: gpu0, kind: read, size: 8 MiB, buffer: x},
    {name: b, op: stream, gpu: gpu0, kind: read, size: 1 GiB, buffer: x, after: a},
    {name: c, op: stream, gpu: gpu0, kind: read, size: 8 MiB, buffer: x, after: b})");
  const auto get_hbm_read_MiB = [&](int op_index) {
    return static_cast<double>(get_detail<std::int64_t>(ops[op_index], "hbm_read_bytes")) / 0x1p20;
  };
  EXPECT_NEAR(get_hbm_read_MiB(1), 1024 - 8, 0.2);
  EXPECT_EQ(get_hbm_read_MiB(2), 8);
}

TEST(Kernels, RunConcurrentlyOnlyWithSmReservations) {
  const std::string keys = "op: kernel, gpu: gpu0, operations: 1e12, blocks: 10560";
  const double baseline_us = get_kernel_duration_us(simulate_kernels("h100", "{" + keys + "}")[0]);
  EXPECT_NEAR(baseline_us, 1e6 / 66.9, baseline_us / 200);
  const auto queued = simulate_kernels("h100", std::format("{{{0}}}, {{{0}}}", keys));
  EXPECT_NEAR(get_kernel_duration_us(queued[0]) / baseline_us, 1, 0.001);
  EXPECT_NEAR(get_kernel_duration_us(queued[1]) / baseline_us, 2, 0.001);
  for (const OpResult& op :
       simulate_kernels("h100", std::format("{{{0}, share: 0.5}}, {{{0}, sms: 66}}", keys))) {
    EXPECT_NEAR(get_kernel_duration_us(op) / baseline_us, 2, 0.001);
  }
}

TEST(Kernels, UncoalescedAccessesTransferFullSectors) {
  const auto simulate_pattern_us = [](const char* pattern_key) {
    return get_kernel_duration_us(simulate_kernels(
        "a100", std::format("{{op: kernel, gpu: gpu0, read: 4 GiB, {}}}", pattern_key))[0]);
  };
  const double coalesced_us = simulate_pattern_us("pattern: sequential");
  EXPECT_NEAR(simulate_pattern_us("stride: 8 B") / coalesced_us, 2, 0.01);
  EXPECT_NEAR(simulate_pattern_us("stride: 1 KiB") / coalesced_us, 8, 0.04);
  EXPECT_NEAR(simulate_pattern_us("pattern: random") / coalesced_us, 8, 0.04);
}

}  // namespace
}  // namespace flitwise

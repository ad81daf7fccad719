// The dependence of a collective's time on the rank count, the size and the link rate.

#include <gmock/gmock.h>

#include <algorithm>
#include <cstddef>
#include <format>
#include <random>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "support/input_errors.hpp"
#include "support/scenarios.hpp"

namespace flitwise {
namespace {

double measure_workload_us(const std::string& topology, const std::string& operation,
                           const std::string& fidelity = "flow") {
  const RunResult result = simulate_yaml(std::format(
      "{{topology: {}, fidelity: {}, workload: [{{{}}}]}}", topology, fidelity, operation));
  EXPECT_EQ(result.failure, "");
  return to_us(result.time);
}

double measure_unfolded_us(const std::string& topology, const std::string& operation,
                           const std::string& fidelity = "flow") {
  return measure_workload_us(topology, operation + ", fold: false", fidelity);
}

std::string format_cluster(const std::string& machine, int node_count) {
  return std::format("{{generate: cluster, node: {}, nodes: {}}}", machine, node_count);
}

std::string format_with_lanes(const std::string& machine, const std::string& protocol, int lanes) {
  return std::format("{{extend: {}, protocols: {{{}: {{lanes: {}}}}}}}", machine, protocol, lanes);
}

/// NDR at 50 GB/s with 28 B of header per 4,096 B, at the library's network duty cycle of 0.97.
constexpr double ndr_bytes_per_us = 50e3 * 4096 / (4096 + 28) * 0.97;
constexpr double gibibyte = 1 << 30;

TEST(AllToAll, NicRateDeterminesTimeAtEveryNodeCount) {
  for (const int node_count : {2, 5, 6, 16, 17, 18, 24}) {
    const double expected_us = gibibyte * (node_count - 1) / node_count / ndr_bytes_per_us;
    EXPECT_NEAR(
        measure_unfolded_us(format_cluster("dgx-h100", node_count), "op: all_to_all, size: 1 GiB") /
            expected_us,
        1, 0.03)
        << node_count;
  }
}

TEST(AllToAll, NicRateDeterminesTimeAtEveryRackSize) {
  for (const int gpu_count : {32, 33, 72}) {
    const std::string operation = std::format(
        "op: all_to_all, size: 1 GiB, gpus: 'gpu[0-{},72-{}]'", gpu_count - 1, 71 + gpu_count);
    EXPECT_NEAR(measure_unfolded_us(format_cluster("gb200-nvl72", 2), operation) /
                    (gibibyte / 2 / ndr_bytes_per_us),
                1, 0.04)
        << gpu_count;
  }
}

TEST(AllToAll, SmallestChassisDeterminesTimeOfUnevenCluster) {
  // Each of the 2 GPUs of the last node exchanges 1 / 42 of the array with 40 remote GPUs.
  EXPECT_NEAR(measure_unfolded_us(format_cluster("dgx-h100", 6),
                                  "op: all_to_all, size: 1 GiB, gpus: 'gpu[0-41]'") /
                  (gibibyte * 40 / 42 / ndr_bytes_per_us),
              1, 0.05);
}

TEST(AllToAll, InjectionLimitDeterminesTimeAtEverySwitchSize) {
  for (const int gpu_count : {33, 34, 35, 66}) {
    const std::string operation = std::format(
        "op: all_to_all, size: 1 GiB, gpus: 'gpu[0-{}]', library: {{extend: ideal, "
        "injection_limit: 100 GB/s}}",
        gpu_count - 1);
    EXPECT_NEAR(measure_unfolded_us("gb200-nvl72", operation) /
                    (gibibyte * (gpu_count - 1) / gpu_count / 100e3),
                1, 0.002)
        << gpu_count;
  }
}

TEST(AllToAll, EnginesAgreeWithinOnePercentOnCluster) {
  const std::string cluster = format_cluster("dgx-h100", 6);
  const std::string operation = "op: all_to_all, size: 4 MiB";
  EXPECT_NEAR(
      measure_unfolded_us(cluster, operation) / measure_unfolded_us(cluster, operation, "packet"),
      1, 0.01);
}

TEST(ScaledLimits, DoubledLanesNearlyHalveTimeOfEveryCollective) {
  for (const auto& [machine, protocol, lanes] : {std::tuple{"dgx-h100", "nvlink4", 2},
                                                 {"dgx-a100", "nvlink3", 4},
                                                 {"dgx-b200", "nvlink5", 2},
                                                 {"dgx1-p100", "nvlink1", 8},
                                                 {"mi350x-8", "xgmi4", 16}}) {
    for (const char* kind : {"all_reduce", "all_gather", "reduce_scatter", "all_to_all"}) {
      const std::string operation = std::format("op: {}, size: 1 GiB", kind);
      EXPECT_NEAR(
          measure_unfolded_us(machine, operation) /
              measure_unfolded_us(format_with_lanes(machine, protocol, 2 * lanes), operation),
          2, 0.1)
          << machine << " " << kind;
    }
  }
}

TEST(ScaledLimits, SuffixSelectsDependenceOnLinkRate) {
  // Each GPU has 18 links of 12.5 GB/s per lane, and sends 7 / 8 of the array.
  for (const auto& [limit, lanes, expected_GBps] : {std::tuple{"100 GB/s", 1, 100},
                                                    {"100 GB/s", 4, 100},
                                                    {"100 GB/s scaled", 1, 50},
                                                    {"100 GB/s scaled", 4, 200},
                                                    {"100 GB/s scaled up", 1, 100},
                                                    {"100 GB/s scaled up", 4, 200}}) {
    const std::string operation = std::format(
        "op: all_to_all, size: 8 GB, library: {{extend: ideal, link_rate: 450 GB/s, "
        "injection_limit: {}}}",
        limit);
    EXPECT_NEAR(
        7e6 / measure_unfolded_us(format_with_lanes("dgx-h100", "nvlink4", lanes), operation),
        expected_GBps, 0.1)
        << limit << " on " << lanes << " lanes";
  }
}

TEST(ScaledLimits, SlowFabricDoesNotThrottleNetwork) {
  const std::string node = "{generate: star, size: 2, gpu: h100, protocol: nvlink4}";
  EXPECT_NEAR(measure_unfolded_us(format_cluster(node, 8), "op: all_to_all, size: 1 GiB") /
                  (gibibyte * 7 / 8 / ndr_bytes_per_us),
              1, 0.03);
}

TEST(ScaledLimits, CopyEngineRateScalesOnlyIfMeasuredAtOneLinkRate) {
  const std::string copy = "op: copy, from: gpu0, to: gpu1, size: 10 GB";
  EXPECT_NEAR(1e7 / measure_workload_us(format_with_lanes("power8-minsky", "nvlink1", 16), copy),
              2 * 35.5, 0.1);
  EXPECT_NEAR(1e7 / measure_workload_us(format_with_lanes("frontier-mi250x", "xgmi2", 32), copy),
              50.9, 0.1);
}

TEST(ScaledLimits, ScaledRateWithoutLinkRateIsRejected) {
  EXPECT_THAT(get_input_error([] {
                measure_workload_us(
                    "{extend: dgx-h100, devices: {h100: {copy: {engine_rate: 9 GB/s scaled}}}}",
                    "op: copy, from: gpu0, to: gpu1, size: 1 MiB");
              }),
              testing::HasSubstr("requires `link_rate`"));
}

/// Scans sizes from `min_size` to `max_size`, each 19% larger than the preceding one.
void expect_nondecreasing_time(const std::string& topology, const std::string& operation,
                               Bytes min_size, Bytes max_size, const std::string& fidelity) {
  double max_us = 0;
  for (Bytes size = min_size; size <= max_size; size += size * 19 / 100) {
    const double time_us =
        measure_unfolded_us(topology, std::format("{}, size: {}", operation, size), fidelity);
    EXPECT_GE(time_us, 0.99 * max_us) << topology << " " << operation << " " << size;
    max_us = std::max(max_us, time_us);
  }
}

TEST(MonotonicTime, TreeOnClusterDoesNotSpeedUpWithSize) {
  expect_nondecreasing_time(format_cluster("mi300x-8", 2),
                            "op: all_reduce, algorithm: tree, protocol: ll", 64 << 10, 512 << 10,
                            "packet");
}

TEST(MonotonicTime, NvlsDoesNotSpeedUpWhereMessageSizeDoubles) {
  expect_nondecreasing_time("dgx-b200", "op: all_reduce, algorithm: nvls", 4 << 20, Bytes{3} << 30,
                            "flow");
}

TEST(MonotonicTime, GeneratedTopologiesAreMonotonicInSizeAndLinkRate) {
  const std::vector<std::string> shapes{"generate: ring, size: 5", "generate: star, size: 7",
                                        "generate: torus, dims: [3, 3]", "generate: ring, size: 8"};
  const std::vector<std::string> gpus{"p100", "a100", "h100", "b200"};
  const std::vector<std::string> protocols{"ll", "ll128", "simple"};
  const std::vector<std::string> operations{
      "op: all_reduce, algorithm: ring", "op: all_reduce, algorithm: tree",
      "op: broadcast, algorithm: ring", "op: all_to_all, algorithm: direct"};
  std::mt19937 random(1);
  const auto draw_item = [&](const std::vector<std::string>& items) {
    return items[random() % items.size()];
  };
  for (std::size_t trial = 0; trial < 12; ++trial) {
    // On a graph of GPUs, tree edges share links, and their contention depends on the phase.
    const bool is_tree = operations[trial % operations.size()].ends_with("tree");
    const std::string shape = is_tree ? shapes[1] : draw_item(shapes);
    const std::string gpu = draw_item(gpus);
    const std::string operation =
        operations[trial % operations.size()] + ", protocol: " + draw_item(protocols);
    const auto format_topology = [&](int lanes) {
      return std::format("{{{}, gpu: {}, protocol: {{extend: nvlink3, lanes: {}}}}}", shape, gpu,
                         lanes);
    };
    expect_nondecreasing_time(format_topology(4), operation, 2 << 10, 2 << 20, "flow");
    const std::string sized_operation =
        std::format("{}, size: {}", operation, 1 + random() % (2 << 20));
    EXPECT_LE(measure_unfolded_us(format_topology(8), sized_operation),
              1.01 * measure_unfolded_us(format_topology(4), sized_operation))
        << format_topology(4) << " " << sized_operation;
  }
}

}  // namespace
}  // namespace flitwise

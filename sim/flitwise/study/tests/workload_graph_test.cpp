#include <gmock/gmock.h>

#include <algorithm>
#include <chrono>
#include <cstddef>
#include <cstdint>
#include <format>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/core/random_stream.hpp"
#include "support/scenarios.hpp"

namespace flitwise {
namespace {

using std::chrono::microseconds;
using testing::HasSubstr;

TEST(WorkloadGraph, ItemEndTimeEqualsCriticalPathLength) {
  RandomStream random(1, "graph");
  std::string yaml = pair_topology + "workload:\n";
  std::vector<std::int64_t> expected_end_us;
  for (int index = 0; index < 200; ++index) {
    std::int64_t start_us = 0;
    std::string predecessor_names;
    for (int edge_index = 0; index > 0 && edge_index < 3; ++edge_index) {
      const auto predecessor = random.below(index);
      predecessor_names += std::format("n{}, ", predecessor);
      start_us = std::max(start_us, expected_end_us[predecessor]);
    }
    const auto duration_us = static_cast<std::int64_t>(random.below(100));
    expected_end_us.push_back(start_us + duration_us);
    yaml += std::format("- {{name: n{}, op: delay, duration: {} us, after: [{}]}}\n", index,
                        duration_us, predecessor_names);
  }
  const RunResult run = simulate_yaml(yaml);
  for (std::size_t index = 0; index < expected_end_us.size(); ++index) {
    EXPECT_EQ(run.ops[index].end, microseconds{expected_end_us[index]});
  }
  EXPECT_EQ(run.time, microseconds{std::ranges::max(expected_end_us)});
}

TEST(WorkloadGraph, NestedRepeatCountsMultiply) {
  const RunResult run = simulate_yaml(pair_topology + R"(workload:
  - {name: last, op: delay, duration: 1 us, after: step}
  - name: step
    repeat: 3
    group:
      - {name: a, op: delay, duration: 2 us, repeat: 5}
      - {name: b, op: write, from: gpu0, to: gpu1, size: 1 KiB}
      - {name: c, op: delay, duration: 7 us, after: [a, b]})");
  EXPECT_EQ(run.time, microseconds{3 * (5 * 2 + 7) + 1});
  ASSERT_EQ(run.ops.size(), 5U);
  EXPECT_EQ(run.ops[1].bytes, 3 * 1024);
  EXPECT_EQ(run.ops[2].name, "step.a");
  EXPECT_EQ(get_detail<std::int64_t>(run.ops[2], "runs"), 15);
}

TEST(RemoteAccess, FlitCountsMatchPublishedPacketFormat) {
  using FlitCounts = std::pair<std::int64_t, std::int64_t>;
  const auto count_flits = [](const std::string& keys) {
    const RunResult run = simulate_yaml(
        pair_topology + "workload: [{from: gpu0, to: gpu1, size: 64 B, " + keys + "}]");
    return FlitCounts(run.fabric.channels[0].flits, run.fabric.channels[1].flits);
  };
  EXPECT_EQ(count_flits("op: read"), FlitCounts(5, 1));
  EXPECT_EQ(count_flits("op: read, address_extension: true"), FlitCounts(5, 2));
  EXPECT_EQ(count_flits("op: write"), FlitCounts(5, 0));
  EXPECT_EQ(count_flits("op: write, payload: 16 B"), FlitCounts(8, 0));
  EXPECT_EQ(count_flits("op: write, posted: false"), FlitCounts(5, 1));
  EXPECT_EQ(count_flits("op: write, byte_enables: true, address_extension: true"),
            FlitCounts(7, 0));
  EXPECT_EQ(count_flits("op: atomic"), FlitCounts(6, 5));
}

TEST(RemoteAccess, RateAndOutstandingLimitsBoundThroughput) {
  const std::string scenario_prefix =
      pair_topology + "workload: [{op: read, from: gpu0, to: gpu1, size: 1 MiB, ";
  const RunResult rate_limited = simulate_yaml(scenario_prefix + "rate: 5 GB/s}]");
  EXPECT_NEAR(compute_GBps(1 << 20, rate_limited.time), 5, 0.01);
  EXPECT_THAT(rate_limited.bottleneck, testing::StartsWith("offered load"));
  const RunResult stop_and_wait = simulate_yaml(scenario_prefix + "outstanding: 1}]");
  EXPECT_NEAR(to_ns(stop_and_wait.time), 4096 * to_ns(stop_and_wait.ops[0].latency.mean()),
              0.02 * to_ns(stop_and_wait.time));
}

TEST(RemoteAccess, StoreAndForwardLegsRunSequentially) {
  const std::string scenario =
      "topology: dgx1-p100\nworkload: [{op: write, from: gpu0, to: gpu5, size: 1 MiB}]\n";
  const RunResult relayed = simulate_yaml(scenario + "routing: {relay: store}");
  EXPECT_EQ(relayed.ops[0].bytes, 1 << 20);
  EXPECT_NEAR(compute_GBps(1 << 20, relayed.time), 20.0 * 16 / 17 / 2, 0.05);
  EXPECT_THAT(relayed.ops[0].path, HasSubstr(", then "));
  EXPECT_LT(simulate_yaml(scenario).time, relayed.time * 0.51);
}

}  // namespace
}  // namespace flitwise

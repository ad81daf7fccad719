#include <gmock/gmock.h>

#include <cstddef>
#include <cstdint>
#include <format>
#include <ranges>
#include <string>
#include <vector>

#include "flitwise/study/p2p/p2p.hpp"
#include "flitwise/topology/tests/fixtures.hpp"
#include "support/scenarios.hpp"

namespace flitwise {
namespace {

using testing::HasSubstr;

P2pRow measure_copy_pair(const std::string& topology, const char* from, const char* to) {
  const auto machine = parse_machine(topology);
  return measure_p2p(machine, {.size = 256 << 20,
                               .from = {find_node(*machine, from)},
                               .to = {find_node(*machine, to)}})
      .rows.at(0);
}

/// The end times of `copy_count` concurrent 16 MB copies from gpu0, each on a separate link with a
/// payload rate of 16 GB/s. `copy_keys` overrides entries of the GPU's `copy` map.
std::vector<double> simulate_copy_end_times_us(const std::string& copy_keys, int copy_count) {
  std::string yaml = std::format(
      "topology: {{generate: full-mesh, size: 4, gpu: {{extend: p100, copy: {{{}}}}}, protocol: "
      "{{extend: nvlink1, lane_rate: 17 Gb/s, software: {{copy: {{write: 1}}}}}}}}\nworkload:\n",
      copy_keys);
  for (int to = 1; to <= copy_count; ++to) {
    yaml += std::format("- {{op: copy, from: gpu0, to: gpu{}, size: 16 MB}}\n", to);
  }
  std::vector<double> end_times_us;
  for (const OpResult& op : simulate_yaml(yaml).ops) {
    end_times_us.push_back(to_us(op.end.value_or(never)));
  }
  return end_times_us;
}

TEST(Copies, DurationIncludesLaunchLatencyAndCopyEngineLimits) {
  const auto match_times_us = [](const std::vector<double>& expected_us) {
    return testing::Pointwise(testing::DoubleNear(5), expected_us);
  };
  EXPECT_THAT(simulate_copy_end_times_us("launch: 50 us, engines: 2", 3),
              match_times_us({1050, 1050, 2050}));
  EXPECT_THAT(simulate_copy_end_times_us("launch: 50 us, engine_rate: 8 GB/s", 1),
              match_times_us({2050}));
}

// The copy efficiencies and `staging_chunk` are fitted to these sources, so this is a regression
// check of the fit: github.com/cwpearson/ms-thesis, and github.com/uuudown/Tartan for gpu0 to gpu5.
TEST(Copies, FittedDgx1BandwidthsDoNotRegress) {
  EXPECT_NEAR(measure_copy_pair("dgx1-p100", "gpu0", "gpu1").metrics.one_way_GBps / 18.47, 1, 0.03);
  EXPECT_NEAR(measure_copy_pair("dgx1-p100", "cpu0", "gpu0").metrics.one_way_GBps / 11.05, 1, 0.03);
  EXPECT_NEAR(measure_copy_pair("dgx1-p100", "gpu0", "cpu0").metrics.one_way_GBps / 12.43, 1, 0.03);
  const P2pRow host_staged = measure_copy_pair("dgx1-p100", "gpu0", "gpu5");
  EXPECT_NEAR(host_staged.metrics.one_way_GBps / 10.7, 1, 0.03);
  EXPECT_THAT(host_staged.path, HasSubstr("cpu0 (pcie3), then cpu0"));
  const P2pRow gpu_relayed =
      measure_copy_pair("{extend: dgx1-p100, routing: {relay: store}}", "gpu0", "gpu5");
  EXPECT_NEAR(gpu_relayed.metrics.one_way_GBps / 9.19, 1, 0.03);
  EXPECT_THAT(gpu_relayed.path, HasSubstr("(nvlink1), then gpu"));
}

TEST(Copies, GpusOnOnePcieSwitchShareUplinkBandwidth) {
  const auto simulate_two_copies_ns = [](const std::string& second_gpu) {
    return to_ns(simulate_yaml("topology: dgx1-p100\nworkload: [{op: copy, from: gpu0, to: cpu0, "
                               "size: 16 MiB}, {op: copy, to: cpu0, size: 16 MiB, from: " +
                               second_gpu + "}]")
                     .time);
  };
  // A 256 B write occupies 280 B on the wire, plus 4 B of acks and credit updates.
  const double uplink_GBps = 16.0 * 128 / 130 * 256 / 284;
  EXPECT_NEAR(2.0 * (16 << 20) / simulate_two_copies_ns("gpu1") / uplink_GBps, 1, 0.01);
  // gpu2 is on another switch, so each copy reaches the fitted single-copy bandwidth.
  EXPECT_NEAR((16 << 20) / simulate_two_copies_ns("gpu2") / 12.43, 1, 0.02);
}

TEST(Copies, RelayedBytesAreCountedOnce) {
  for (const char* fidelity : {"packet", "flow"}) {
    for (const char* relay : {"none", "store"}) {
      const RunResult run = simulate_yaml(
          std::format("{{topology: dgx1-p100, fidelity: {}, routing: {{relay: {}}}, workload: ["
                      "{{op: copy, from: gpu0, to: gpu5, size: 3000001}}, "
                      "{{op: read, from: gpu1, to: gpu6, size: 999}}]}}",
                      fidelity, relay));
      EXPECT_EQ(run.fabric.bytes_sent, 3001000) << fidelity << ' ' << relay;
      EXPECT_EQ(run.fabric.bytes_delivered, 3001000) << fidelity << ' ' << relay;
    }
  }
}

TEST(Copies, HostToDeviceBandwidthDecreasesWithDistanceOnNvl72) {
  const auto measure_host_to_device_GBps = [](const char* gpu) {
    return measure_copy_pair("gb200-nvl72", "cpu0", gpu).metrics.one_way_GBps;
  };
  EXPECT_GT(measure_host_to_device_GBps("gpu0"), measure_host_to_device_GBps("gpu2"));
  EXPECT_GT(measure_host_to_device_GBps("gpu2"), measure_host_to_device_GBps("gpu4"));
}

TEST(P2p, EveryPairMatchesIndividuallySimulatedCopy) {
  std::vector<std::string> topologies{"dgx1-v100", "power8-minsky", "frontier-mi250x"};
  for (std::uint64_t seed = 0; seed < 6; ++seed) topologies.push_back(make_random_topology(seed));
  for (const std::string& topology : topologies) {
    const auto machine = parse_machine(topology);
    const std::vector<Node>& nodes = machine->topology().nodes;
    const P2pResult result = measure_p2p(machine, {.size = 1 << 26, .fidelity = Fidelity::flow});
    const std::size_t gpu_count = machine->topology().gpus.size();
    EXPECT_EQ(result.rows.size(),
              gpu_count * (gpu_count - 1 + 2 * machine->topology().cpus.size()));
    for (const P2pRow& row : result.rows) {
      const std::string yaml = std::format(
          "{{fidelity: flow, workload: [{{op: copy, from: {}, to: {}, size: 64 MiB}}]}}",
          nodes[row.from].name, nodes[row.to].name);
      const RunResult expected = simulate(read_scenario(Value::parse(yaml), machine));
      EXPECT_NEAR(row.metrics.one_way_GBps / compute_GBps(1 << 26, expected.time), 1, 1e-6) << yaml;
      EXPECT_EQ(row.path, expected.ops[0].path);
    }
  }
}

TEST(P2p, BandwidthIsContinuousAcrossFidelityThreshold) {
  const auto machine = parse_machine("dgx-a100");
  const auto measure_rows = [&](Fidelity fidelity) {
    return measure_p2p(machine, {.size = 4 << 20, .fidelity = fidelity}).rows;
  };
  const std::vector<P2pRow> packet_rows = measure_rows(Fidelity::packet);
  const std::vector<P2pRow> flow_rows = measure_rows(Fidelity::flow);
  ASSERT_EQ(flow_rows.size(), packet_rows.size());
  for (const auto& [flow_row, packet_row] : std::views::zip(flow_rows, packet_rows)) {
    EXPECT_NEAR(flow_row.metrics.one_way_GBps / packet_row.metrics.one_way_GBps, 1, 0.02);
  }
  EXPECT_EQ(measure_p2p(machine, {.size = 1 << 16}).fidelity, Fidelity::packet);
  EXPECT_EQ(measure_p2p(machine, {.size = 1 << 30}).fidelity, Fidelity::flow);
}

TEST(P2p, SamplesLargeMachineUnlessEndpointsAreSpecified) {
  const auto machine = generate_machine("star, size: 200");
  const P2pResult result = measure_p2p(machine, {.size = 1024});
  EXPECT_TRUE(result.sampled);
  EXPECT_EQ(result.rows.size(), 199U);
  EXPECT_EQ(result.simulated_pair_count, 1U);
  EXPECT_FALSE(measure_p2p(machine, {.size = 1024, .to = {7}}).sampled);
}

}  // namespace
}  // namespace flitwise

#include <gmock/gmock.h>

#include <cmath>
#include <format>
#include <string>
#include <vector>

#include "flitwise/link/crc/crc_analysis.hpp"
#include "support/input_errors.hpp"
#include "support/scenarios.hpp"

namespace flitwise {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

const std::string single_write_workload =
    "workload: [{op: write, from: gpu0, to: gpu1, size: 1 MiB}]\n";

/// Reads a scenario with two parallel links between gpu0 and gpu1, plus the keys in `extra_yaml`.
FabricSettings read_dual_link_settings(const std::string& extra_yaml) {
  const Value scenario = Value::parse(pair_topology + single_write_workload + extra_yaml);
  return read_scenario(scenario.with_override("topology.links.0.count=2")).settings;
}

TEST(ScenarioKeys, RejectsSwitchAsReadEndpoint) {
  const Value scenario =
      Value::parse("{topology: dgx1-p100, workload: [{op: read, from: pcie0, to: gpu5, size: 1}]}");
  EXPECT_THAT(get_input_error([&] { read_scenario(scenario); }), HasSubstr("pcie0"));
  EXPECT_NO_THROW(read_scenario(scenario.with_override("workload.0.from=gpu0")));
}

TEST(ScenarioKeys, RoutingAcceptsNameOrMap) {
  for (const char* routing : {"routing: valiant", "routing: {algorithm: valiant}"}) {
    const Scenario scenario =
        read_scenario(Value::parse(pair_topology + single_write_workload + routing));
    EXPECT_EQ(scenario.machine->topology().routing.algorithm, RoutingAlgorithm::valiant);
  }
}

TEST(ScenarioKeys, ErrorRulesSelectLinksDirectionsAndLanes) {
  const FabricSettings settings = read_dual_link_settings(R"(errors:
  ber: 1e-9
  links:
    - {link: [gpu1, gpu0], index: 1, gilbert_elliott: {good_bits: 1e9, bad_bits: 100}}
    - {from: gpu1, to: gpu0, lane: 7, bursts: {rate: 1e-8, bits: 20}}
  flips: [{at: 1 us, from: gpu1, to: gpu0, index: 1, bits: [9, 2]}])");
  ASSERT_EQ(settings.errors.size(), 3U);
  EXPECT_TRUE(settings.errors[0].channels.empty());
  EXPECT_EQ(settings.errors[0].model.ber, 1e-9);
  EXPECT_THAT(settings.errors[1].channels, ElementsAre(2, 3));
  EXPECT_NEAR(settings.errors[1].model.get_mean_ber(8), 0.5 * 100 / 1e9, 1e-13);
  EXPECT_THAT(settings.errors[2].channels, ElementsAre(1, 3));
  EXPECT_DOUBLE_EQ(settings.errors[2].model.get_mean_ber(8), 1e-8 * 20 / 8);
  EXPECT_EQ(settings.flips.at(0).channel, 3U);
  EXPECT_THAT(settings.flips.at(0).bits, ElementsAre(2, 9));
}

TEST(ScenarioKeys, FaultsAreSortedByTime) {
  const std::vector<Fault> faults = read_dual_link_settings(R"(faults:
  - {at: 3 us, gpu: gpu1, action: restore}
  - {at: 1 us, link: [gpu0, gpu1], index: 1, action: set_lanes, lanes: 4}
  - {at: 2 us, link: [gpu0, gpu1], action: set-errors, ber: 1e-6})")
                                        .faults;
  ASSERT_EQ(faults.size(), 3U);
  EXPECT_THAT(faults[0].links, ElementsAre(1));
  EXPECT_EQ(faults[0].lanes, 4);
  EXPECT_EQ(faults[1].errors.ber, 1e-6);
  EXPECT_EQ(faults[2].node, 1U);
  EXPECT_THAT(faults[2].links, ElementsAre(0, 1));
}

TEST(ScenarioKeys, ErrorMessagesIdentifyInvalidKey) {
  const auto get_settings_error = [](const std::string& extra_yaml) {
    return get_input_error([&] { read_dual_link_settings(extra_yaml); });
  };
  EXPECT_THAT(get_settings_error("errors: {ber: 2}"), HasSubstr("errors.ber"));
  EXPECT_THAT(get_settings_error("errors: {ber: 1e-9, lane: 8}"), HasSubstr("errors.lane"));
  EXPECT_THAT(get_settings_error("errors: {links: [{link: [gpu0, gpu1]}]}"),
              HasSubstr("specify `ber`"));
  EXPECT_THAT(get_settings_error("faults: [{at: 1 us, link: [gpu0, gpu1], index: 2}]"),
              HasSubstr("index"));
  EXPECT_THAT(get_settings_error("faults: [{at: 1 us, link: [gpu0, gpu0]}]"),
              HasSubstr("no link connects"));
  EXPECT_THAT(get_settings_error("faults: [{at: 1 us, link: [gpu0, gpu1], action: retrain}]"),
              HasSubstr("outage"));
  EXPECT_THAT(get_settings_error("faults: [{at: 1 us, switch: gpu1}]"),
              HasSubstr("gpu1 is not a switch"));
  EXPECT_THAT(get_settings_error(
                  "fidelity: flow\nerrors: {flips: [{at: 0 s, from: gpu0, to: gpu1, bits: 1}]}"),
              HasSubstr("errors.flips: flow fidelity"));
  EXPECT_THAT(get_settings_error("fault: []"), HasSubstr("did you mean \"faults\""));
}

TEST(Simulate, PendingFaultDoesNotExtendRunTime) {
  const std::string late_fault = "faults: [{at: 1 s, link: [gpu0, gpu1], action: fail}]";
  EXPECT_EQ(simulate_yaml(pair_topology + single_write_workload + late_fault).time,
            simulate_yaml(pair_topology + single_write_workload).time);
}

TEST(Simulate, LinkFailureAtTimeZeroEqualsAbsentLink) {
  const auto measure_run_time = [](const char* link_count, const char* faults) {
    return simulate_yaml(std::format(R"(
topology:
  nodes: [{{name: 'gpu[0-1]', gpu: p100}}, {{name: 's[0-1]', switch: generic}}]
  links:
    - {{between: [gpu0, s0], protocol: nvlink1, count: 2}}
    - {{between: [gpu0, s1], protocol: nvlink1, count: 2}}
    - {{between: [gpu1, s0], protocol: nvlink1, count: 2}}
    - {{between: [gpu1, s1], protocol: nvlink1, count: {}}}
workload: [{{op: write, from: gpu0, to: gpu1, size: 96 KiB}}]
faults: [{}])",
                                     link_count, faults))
        .time;
  };
  EXPECT_EQ(measure_run_time("2", "{at: 0 s, link: [gpu1, s1], index: 1}"),
            measure_run_time("1", ""));
}

TEST(Simulate, DurationLimitedReadMatchesSizeLimitedRead) {
  for (const std::string protocol : {"nvlink1", "nvlink4", "pcie6", "ualink200", "ib-ndr"}) {
    const auto simulate_read = [&](const std::string& limit_yaml) {
      return simulate_yaml(
          std::format("topology: {{generate: star, size: 2, gpu: h100, protocol: {}}}\n"
                      "workload: [{{op: read, from: gpu0, to: gpu1, {}}}]",
                      protocol, limit_yaml));
    };
    const RunResult duration_limited = simulate_read("duration: 600 us");
    const RunResult size_limited =
        simulate_read("size: " + std::to_string(duration_limited.ops[0].bytes));
    EXPECT_NEAR(to_ns(duration_limited.time) / 600e3, 1, 0.05) << protocol;
    EXPECT_NEAR(to_ns(duration_limited.time) / to_ns(size_limited.time), 1, 0.001) << protocol;
  }
}

TEST(Simulate, StalledRunReportsPartialResults) {
  const RunResult run = simulate_yaml(pair_topology + R"(workload:
  - {name: a, op: write, from: gpu0, to: gpu1, size: 1 KiB}
  - {name: b, op: write, from: gpu0, to: gpu1, size: 1 MiB, after: a}
  - {name: c, op: delay, duration: 1 us, after: b}
faults: [{at: 10 us, link: [gpu0, gpu1], action: fail}])");
  EXPECT_THAT(run.failure, HasSubstr("no route from gpu0 to gpu1"));
  EXPECT_TRUE(run.ops[0].end);
  EXPECT_TRUE(run.ops[1].start && !run.ops[1].end);
  EXPECT_NEAR(static_cast<double>(run.ops[1].bytes), 10e-6 * 20e9 * 16 / 17, 5000);
  EXPECT_FALSE(run.ops[2].start);
}

TEST(Simulate, GpuFailureSuspendsKernelsUntilRestore) {
  const std::string gemm_scenario =
      pair_topology + "workload: [{op: gemm, gpu: gpu1, shape: [4096, 4096, 4096]}]\n";
  const std::string gpu_fault = "faults:\n- {at: 1 ms, gpu: 'gpu[0-1]', action: fail}\n";
  for (const bool is_traced : {false, true}) {
    Scenario scenario = read_scenario(Value::parse(gemm_scenario + gpu_fault));
    if (is_traced) scenario.settings.trace = TraceSettings{};
    const RunResult stalled = simulate(scenario);
    EXPECT_THAT(stalled.failure, StartsWith("gpu1 failed"));
    EXPECT_FALSE(stalled.ops[0].end);
    EXPECT_LT(stalled.time, simulate_yaml(gemm_scenario).time);
  }
  const RunResult restored =
      simulate_yaml(gemm_scenario + gpu_fault + "- {at: 3 ms, gpu: gpu1, action: restore}");
  EXPECT_NEAR(to_us(restored.time), to_us(simulate_yaml(gemm_scenario).time) + 2000, 0.001);
}

TEST(Simulate, MisspelledCommonItemKeyProducesSuggestion) {
  EXPECT_THAT(get_input_error([] {
                simulate_yaml(pair_topology + "workload: [{op: delay, duration: 1 s, afetr: a}]");
              }),
              HasSubstr("did you mean \"after\""));
}

TEST(Simulate, Crc8UndetectedErrorsMatchWeightDistribution) {
  // With an address extension, every packet has the maximum CRC span, which the prediction assumes.
  const RunResult run = simulate(read_scenario(
      Value::parse(pair_topology + "workload: [{op: write, from: gpu0, to: gpu1, duration: 40 ms, "
                                   "address_extension: true}]")
          .with_override("topology.links.0.protocol.crc.polynomial=0x107")
          .with_override("topology.links.0.protocol.ber=1e-4")));
  const Protocol& protocol = run.machine->topology().get_protocol(0);
  const CrcStrength strength = analyse_crc(protocol.crc, get_max_span_bits(protocol));
  const double expected =
      compute_undetected_error_stats(protocol, strength).undetected_per_second * 0.04;
  EXPECT_EQ(run.failure, "");
  EXPECT_NEAR(static_cast<double>(run.fabric.channels[0].undetected_errors), expected,
              3 * std::sqrt(expected));
}

TEST(Simulate, TracingBoundsSampleCountAndPreservesResults) {
  for (const char* extra_yaml :
       {"errors: {ber: 1e-6}", "errors: {ber: 1e-2}", "fidelity: flow",
        "faults: [{at: 7 us, link: [gpu0, gpu1]}]",
        "faults: [{at: 7 us, gpu: gpu1}, {at: 1 s, gpu: gpu1, action: restore}]"}) {
    SCOPED_TRACE(extra_yaml);
    const Value definition = Value::parse(pair_topology + single_write_workload + extra_yaml);
    const RunResult untraced = simulate(read_scenario(definition));
    Scenario scenario = read_scenario(definition);
    scenario.settings.trace = TraceSettings{};
    const RunResult traced = simulate(scenario);
    EXPECT_EQ(traced.time, untraced.time);
    EXPECT_EQ(traced.failure, untraced.failure);
    EXPECT_EQ(traced.fabric.channels[0].flits, untraced.fabric.channels[0].flits);
    EXPECT_EQ(traced.fabric.channels[0].bit_errors, untraced.fabric.channels[0].bit_errors);
    EXPECT_TRUE(untraced.samples.empty());
    EXPECT_LE(traced.samples.size(), 514U);
    EXPECT_EQ(traced.samples.back().payload[0], untraced.fabric.channels[0].payload_bytes);
  }
}

TEST(Simulate, ClassifiesBottleneck) {
  const auto get_bottleneck = [](const std::string& assignment) {
    const Value scenario =
        Value::parse(pair_topology + single_write_workload).with_override(assignment);
    return simulate(read_scenario(scenario)).bottleneck;
  };
  EXPECT_THAT(get_bottleneck("seed=1"), StartsWith("link: gpu0 > gpu1"));
  EXPECT_THAT(get_bottleneck("errors.ber=3e-5"), StartsWith("replay: gpu0 > gpu1"));
  EXPECT_THAT(get_bottleneck("topology.links.0.latency=1us"), StartsWith("credits: gpu0 > gpu1"));
  EXPECT_THAT(get_bottleneck("topology.nodes.1.gpu.memory.bandwidth=5GB/s"), StartsWith("memory"));
  EXPECT_THAT(get_bottleneck("workload.0.outstanding=1"), StartsWith("limit: the request window"));
  EXPECT_THAT(
      get_bottleneck("workload.0={op: gemm, gpu: gpu1, shape: [4096, 4096, 4096], dtype: fp16}"),
      StartsWith("kernel: gemm"));
}

}  // namespace
}  // namespace flitwise

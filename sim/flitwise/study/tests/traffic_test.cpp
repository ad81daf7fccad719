#include "flitwise/workload/traffic.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <cstdint>
#include <memory>
#include <string>

#include "flitwise/workload/workload.hpp"
#include "support/input_errors.hpp"
#include "support/scenarios.hpp"

namespace flitwise {
namespace {

using testing::HasSubstr;

TEST(Traffic, ThroughputEqualsOfferedLoadUpToSaturation) {
  const auto simulate_rate = [](const std::string& rate) {
    return simulate_yaml(pair_topology +
                         "workload: [{op: traffic, warmup: 20 us, duration: 400 us, rate: " + rate +
                         "}]");
  };
  const RunResult unsaturated = simulate_rate("8 GB/s");
  EXPECT_NEAR(unsaturated.ops[0].bandwidth_GBps.value_or(0), 16, 0.4);
  EXPECT_FALSE(get_detail<bool>(unsaturated.ops[0], "saturated"));
  EXPECT_THAT(unsaturated.bottleneck, testing::StartsWith("offered load"));
  EXPECT_EQ(unsaturated.fabric.bytes_sent, unsaturated.fabric.bytes_delivered);

  const RunResult saturated = simulate_rate("40 GB/s");
  EXPECT_NEAR(saturated.ops[0].bandwidth_GBps.value_or(0), 2 * 20.0 * 16 / 17, 0.05);
  EXPECT_TRUE(get_detail<bool>(saturated.ops[0], "saturated"));
  EXPECT_THAT(saturated.bottleneck, testing::StartsWith("link"));
}

TEST(Traffic, ValidatesPayloadAndReachabilityOnAllRoutes) {
  const std::string scenario_prefix = R"(topology:
  nodes: [{name: 'gpu[0-3]', gpu: p100}]
  links:
    - {between: [gpu0, gpu1], protocol: nvlink1}
    - {between: [gpu1, gpu2], protocol: {extend: nvlink1, packet: {max_payload: 64 B}}}
workload: [{op: traffic, rate: 1 GB/s, duration: 1 us, )";
  const auto get_payload_bytes = [&](const std::string& keys) {
    return get_detail<std::int64_t>(simulate_yaml(scenario_prefix + keys + "}]").ops[0],
                                    "payload_bytes");
  };
  EXPECT_EQ(get_payload_bytes("gpus: [gpu0, gpu1]"), 256);
  EXPECT_EQ(get_payload_bytes("gpus: [gpu0, gpu2]"), 64);
  EXPECT_THAT(get_input_error([&] { get_payload_bytes("gpus: 'gpu[0-2]', payload: 128 B"); }),
              HasSubstr("to 64 B"));
  EXPECT_THAT(get_input_error([&] { get_payload_bytes("gpus: [gpu0, gpu3]"); }),
              HasSubstr("no route from gpu3 to gpu0"));
}

TEST(Traffic, SupportsUserDefinedDestinations) {
  struct ConstantDestination final : Destinations {
    NodeId pick(NodeId, std::int64_t, RandomStream&) const override { return 1; }
  };
  const Scenario scenario{
      read_machine(Value::parse(pair_topology).at("topology")), {}, std::make_shared<Workload>()};
  const TrafficPattern pattern{.sources = {0}, .targets = {1}, .destinations = [](RandomStream&) {
                                 return std::make_unique<ConstantDestination>();
                               }};
  scenario.workload->add(
      {"custom", "traffic",
       make_traffic(pattern, Value::parse("{rate: 4 GB/s, duration: 10 us}"), *scenario.machine)});
  const RunResult run = simulate(scenario);
  // The packet count is Poisson distributed; the tolerance is four standard deviations.
  const double expected_packet_count = 4e9 * 10e-6 / 256;
  EXPECT_NEAR(static_cast<double>(run.fabric.channels[0].packets), expected_packet_count,
              4 * std::sqrt(expected_packet_count));
  EXPECT_EQ(run.fabric.channels[1].packets, 0);
}

}  // namespace
}  // namespace flitwise

#include <gmock/gmock.h>

#include <cstddef>
#include <cstdint>
#include <format>
#include <iterator>
#include <string>

#include "flitwise/config/catalog.hpp"
#include "flitwise/core/log.hpp"
#include "flitwise/core/random_stream.hpp"
#include "flitwise/topology/tests/fixtures.hpp"
#include "support/scenarios.hpp"

namespace flitwise {
namespace {

using testing::HasSubstr;

RunResult simulate_flows(const std::string& yaml) {
  return simulate_yaml("fidelity: flow\n" + yaml);
}

/// Expects the duration of each operation to agree within 2% between the two fidelities.
void expect_flow_matches_packet(const std::string& yaml) {
  SCOPED_TRACE(yaml);
  const RunResult flow_run = simulate_flows(yaml);
  const RunResult confirmed_run = simulate_yaml("fidelity: packet\n" + yaml);
  ASSERT_EQ(flow_run.failure + confirmed_run.failure, "");
  EXPECT_EQ(flow_run.ops.back().bytes, confirmed_run.ops.back().bytes);
  for (std::size_t index = 0; index < flow_run.ops.size(); ++index) {
    const auto get_duration_ns = [&](const RunResult& run) {
      return to_ns(run.ops[index].end.value_or(never) - run.ops[index].start.value_or(Time{}));
    };
    EXPECT_NEAR(get_duration_ns(flow_run) / get_duration_ns(confirmed_run), 1, 0.02)
        << flow_run.ops[index].name;
  }
}

std::string format_flow_scenario(const std::string& topology, const std::string& items) {
  return std::format("topology: {}\nworkload: [{}]\n", topology, items);
}

std::string format_transfer_item(const char* op, const char* from, const char* to,
                                 const char* extra_keys = "") {
  return std::format("{{op: {}, from: {}, to: {}, size: 16 MiB{}}}, ", op, from, to, extra_keys);
}

TEST(Flow, TransfersMatchPacketEngineOnBuiltInMachines) {
  for (const std::string& machine : list_built_in_names(CatalogKind::machine)) {
    for (const char* op : {"read", "write", "copy"}) {
      for (const std::string& items :
           {format_transfer_item(op, "gpu0", "gpu3"), format_transfer_item(op, "cpu0", "gpu0"),
            format_transfer_item(op, "gpu0", "gpu1") + format_transfer_item(op, "gpu1", "gpu0")}) {
        expect_flow_matches_packet(format_flow_scenario(machine, items));
      }
    }
  }
}

TEST(Flow, CollectivesMatchPacketEngineOnBuiltInMachines) {
  // To limit the test time, each machine runs all_reduce and one other collective, round-robin.
  const char* other_ops[] = {"all_gather", "reduce_scatter", "broadcast", "reduce", "all_to_all"};
  std::size_t machine_index = 0;
  for (const std::string& machine : list_built_in_names(CatalogKind::machine)) {
    const char* gpus_key = machine == "gb200-nvl72" ? ", gpus: 'gpu[0-7]'" : "";
    for (const char* op : {"all_reduce", other_ops[machine_index++ % std::size(other_ops)]}) {
      expect_flow_matches_packet(
          format_flow_scenario(machine, std::format("{{op: {}, size: 16 MiB{}}}", op, gpus_key)));
    }
  }
}

TEST(Flow, OverheadsWindowsReplayAndFaultsMatchPacketEngine) {
  const auto format_pair_scenario = [](const char* link_keys, const std::string& items) {
    return format_flow_scenario(
        std::format("{{generate: ring, size: 2, gpu: p100, {}}}", link_keys), items);
  };
  const std::string write_item = format_transfer_item("write", "gpu0", "gpu1");
  for (const char* link_keys : {"protocol: nvlink1", "protocol: pcie3", "protocol: ualink200"}) {
    expect_flow_matches_packet(format_pair_scenario(
        link_keys, format_transfer_item("read", "gpu0", "gpu1", ", payload: 32 B") +
                       format_transfer_item("read", "gpu1", "gpu0", ", payload: 32 B")));
    expect_flow_matches_packet(format_pair_scenario(
        link_keys, format_transfer_item("read", "gpu0", "gpu1", ", outstanding: 2")));
    expect_flow_matches_packet(format_pair_scenario(link_keys, write_item) + "errors: {ber: 1e-6}");
  }
  expect_flow_matches_packet(format_pair_scenario("protocol: nvlink1, latency: 2 us", write_item));
  for (const char* action : {"fail", "retrain, outage: 100 us", "set_lanes, lanes: 4"}) {
    expect_flow_matches_packet(
        format_flow_scenario("dgx1-p100", write_item) +
        std::format("faults: [{{at: 200 us, link: [gpu0, gpu1], action: {}}}]", action));
  }
}

TEST(Flow, AcksAndReadRequestsAreNotLimitedToFairShare) {
  for (const char* op : {"write", "read"}) {
    std::string items = format_transfer_item(op, "gpu0", "gpu1");
    for (int index = 0; index < 4; ++index) items += format_transfer_item(op, "gpu1", "gpu2");
    expect_flow_matches_packet(format_flow_scenario("dgx-a100", items));
  }
  expect_flow_matches_packet(format_flow_scenario("dgx-a100", "{op: broadcast, size: 16 MiB}"));
}

TEST(Flow, IncastCompletionTimesMatchProcessorSharing) {
  // Flow k of n sends k units, and completes when the link has transmitted
  // n + (n - 1) + ... + (n - k + 1) units.
  constexpr int sender_count = 48;
  constexpr Bytes unit_bytes = 1 << 20;
  std::string items;
  for (int k = 1; k <= sender_count; ++k) {
    items += std::format("{{op: write, from: gpu{}, to: gpu0, size: {}}}, ", k, k * unit_bytes);
  }
  const RunResult run = simulate_flows(
      format_flow_scenario("{generate: star, size: 49, gpu: p100, protocol: nvlink1}", items));
  double transmitted_units = 0;
  for (int index = 0; index < sender_count; ++index) {
    transmitted_units += sender_count - index;
    EXPECT_NEAR(to_ns(run.ops[index].end.value_or(never)),
                transmitted_units * unit_bytes * 17 / 16 / 20, 200)
        << index;
  }
}

TEST(Flow, ConservesBytesOnRandomTopologies) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    const auto machine = parse_machine(make_random_topology(seed));
    const std::size_t gpu_count = machine->topology().gpus.size();
    RandomStream random(seed, "transfers");
    std::string items;
    Bytes total_bytes = 0;
    for (int index = 0; index < 100; ++index) {
      const auto from = random.below(gpu_count);
      const auto size = static_cast<Bytes>(1 + random.below(std::uint64_t{1} << random.below(30)));
      items += std::format("{{op: {}, from: gpu{}, to: gpu{}, size: {}}}, ",
                           index % 2 == 0 ? "read" : "write", from,
                           (from + 1 + random.below(gpu_count - 1)) % gpu_count, size);
      total_bytes += size;
    }
    const RunResult run =
        simulate(read_scenario(Value::parse("fidelity: flow\nworkload: [" + items + "]"), machine));
    EXPECT_EQ(run.failure, "") << seed;
    EXPECT_EQ(run.fabric.bytes_delivered, total_bytes) << seed;
    for (const ChannelReport& channel : run.fabric.channels) EXPECT_LE(channel.utilization, 1.0001);
  }
}

TEST(Flow, ReportsStallReasonAfterLinkFailure) {
  const std::string scenario =
      pair_topology + "workload: [{op: write, from: gpu0, to: gpu1, size: 1 GiB}]\n";
  const RunResult injected_failure =
      simulate_flows(scenario + "faults: [{at: 1 ms, link: [gpu0, gpu1], action: fail}]");
  EXPECT_THAT(injected_failure.failure, HasSubstr("no route from gpu0 to gpu1"));
  EXPECT_EQ(to_ns(injected_failure.time), 1e6);
  const RunResult retry_failure = simulate_flows(scenario + "errors: {ber: 1e-2}");
  EXPECT_THAT(retry_failure.failure, HasSubstr("replays"));
  EXPECT_LT(to_ns(retry_failure.time), 100e3);
}

TEST(Flow, LogsLinkStateChangesAndReroutes) {
  testing::internal::CaptureStderr();
  set_log_level(LogLevel::info);
  simulate_flows(format_flow_scenario("{generate: ring, size: 3, gpu: p100, protocol: nvlink1}",
                                      format_transfer_item("write", "gpu0", "gpu1")) +
                 "faults: [{at: 1 us, link: [gpu0, gpu1], action: fail},"
                 " {at: 2 us, link: [gpu0, gpu2], action: fail},"
                 " {at: 3 us, link: [gpu0, gpu1], action: restore}]");
  set_log_level(LogLevel::off);
  const std::string log = testing::internal::GetCapturedStderr();
  EXPECT_THAT(log, HasSubstr("1000.000 ns: link 0: gpu0-gpu1 down"));
  EXPECT_THAT(log, HasSubstr("1000.000 ns: flow engine reroutes all active flows"));
  EXPECT_THAT(log, HasSubstr("1000.000 ns: flows from gpu0 to gpu1 use the path gpu0"));
  EXPECT_THAT(log, HasSubstr("2000.000 ns: flows from gpu0 to gpu1 have no route"));
  EXPECT_THAT(log, HasSubstr("3000.000 ns: link 0: gpu0-gpu1 restored"));
  EXPECT_THAT(log, HasSubstr("3000.000 ns: flows from gpu0 to gpu1 use the fault-free path"));
}

TEST(Flow, UnsaturatedTrafficDeliversOfferedLoadWithinDuration) {
  const RunResult run = simulate_flows(
      format_flow_scenario("{generate: star, size: 100, gpu: p100, protocol: nvlink1}",
                           "{op: traffic, rate: 1 GB/s, duration: 20 us}"));
  const double offered_bytes = 100 * 20e3;
  EXPECT_NEAR(to_ns(run.time), 20e3, 500);
  EXPECT_NEAR(static_cast<double>(run.fabric.bytes_delivered) / offered_bytes, 1, 0.005);
  double hop_count = 0;
  for (const ChannelReport& channel : run.fabric.channels) {
    hop_count += static_cast<double>(channel.packets);
  }
  EXPECT_NEAR(hop_count / (2 * offered_bytes / 256), 1, 0.005);
}

TEST(Flow, IdleChannelHasCrcErrorsButNoReplays) {
  const RunResult run = simulate_flows(
      pair_topology +
      "errors: {ber: 1e-7}\nworkload: [{op: write, from: gpu0, to: gpu1, duration: 100 ms}]");
  for (const ChannelReport& channel : run.fabric.channels) {
    EXPECT_NEAR(static_cast<double>(channel.crc_errors), 160e9 * 0.1 * 1e-7, 16);
  }
  EXPECT_EQ(run.fabric.channels[1].replays, 0);
}

}  // namespace
}  // namespace flitwise

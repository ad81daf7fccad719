// The flow engine's timing of single transfers, against closed forms and the packet engine.
#include <gtest/gtest.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <format>
#include <iterator>
#include <memory>
#include <string>
#include <vector>

#include "flitwise/fabric/channel_params.hpp"
#include "flitwise/fabric/tests/fabric_fixture.hpp"

namespace flitwise {
namespace {

using std::chrono::microseconds;

double measure_duration_ns(const std::shared_ptr<const Machine>& machine, Fidelity fidelity,
                           const Transfer& transfer, const std::vector<Fault>& faults = {}) {
  FabricFixture fixture(machine, {.fidelity = fidelity, .faults = faults});
  const auto& outcome = fixture.add_transfer(transfer);
  fixture.run_simulation();
  EXPECT_EQ(outcome.stats.bytes, transfer.bytes);
  return to_ns(outcome.completion_time);
}

/// A connected multigraph of 2 to 6 GPUs and 0 to 3 switches, with one protocol and link latency.
std::string draw_uniform_topology(RandomStream& random) {
  const char* protocols[] = {"nvlink1",
                             "nvlink4",
                             "ualink200",
                             "xgmi3",
                             "{extend: pcie4, role: fabric}",
                             "{extend: pcie6, role: fabric}"};
  const int latencies_ns[] = {30, 100, 1000};
  const char* protocol = protocols[random.below(std::size(protocols))];
  const int latency_ns = latencies_ns[random.below(std::size(latencies_ns))];
  const auto gpu_count = 2 + random.below(5);
  const auto node_count = gpu_count + random.below(4);
  std::string yaml = "nodes:\n";
  for (std::uint64_t node = 0; node < node_count; ++node) {
    const char* mode = random.below(2) == 0 ? "cut-through" : "store-and-forward";
    yaml += std::format(
        "- {{name: n{}, {}, forwarding: {{mode: {}}}}}}}\n", node,
        node < gpu_count ? "gpu: {extend: h100, ports: 0" : "switch: {extend: generic", mode);
  }
  yaml += "links:\n";
  const auto edge_count = node_count - 1 + random.below(node_count + 1);
  for (std::uint64_t edge = 1; edge <= edge_count; ++edge) {
    const auto first = edge < node_count ? edge : 1 + random.below(node_count - 1);
    const auto second = random.below(first);
    yaml += std::format("- {{between: [n{}, n{}], protocol: {}, count: {}, latency: {} ns}}\n",
                        first, second, protocol, 1 + random.below(4), latency_ns);
  }
  return yaml;
}

Transfer draw_single_transfer(const Topology& topology, RandomStream& random) {
  const auto draw_power_of_two = [&](double max_exponent) {
    return std::exp2(max_exponent * random.unit());
  };
  const std::vector<NodeId>& gpus = topology.gpus;
  const auto source_index = random.below(gpus.size());
  Transfer transfer{.access = static_cast<Access>(random.below(4)),
                    .from = gpus[source_index],
                    .to = gpus[(source_index + 1 + random.below(gpus.size() - 1)) % gpus.size()],
                    .bytes = static_cast<Bytes>(draw_power_of_two(20))};
  if (random.below(3) == 0) transfer.window = static_cast<int>(draw_power_of_two(8));
  if (random.below(3) == 0)
    transfer.rate_limit = Rate::from_bytes_per_second(0.25e9 * draw_power_of_two(9));
  if (random.below(3) == 0) transfer.payload = 32 << random.below(3);
  if (random.below(5) == 0) transfer.service_latency = std::chrono::nanoseconds{random.below(500)};
  return transfer;
}

TEST(FlowTiming, SingleTransfersMatchPacketEngineOnRandomTopologies) {
  const int trial_count = get_trial_count(1000);
  int close_trial_count = 0;
  for (int seed = 0; seed < trial_count; ++seed) {
    RandomStream random(seed, "single transfer");
    const std::string yaml = draw_uniform_topology(random);
    const auto machine = parse_machine(yaml);
    const Transfer transfer = draw_single_transfer(machine->topology(), random);
    const double ratio = measure_duration_ns(machine, Fidelity::flow, transfer) /
                         measure_duration_ns(machine, Fidelity::packet, transfer);
    EXPECT_NEAR(ratio, 1, 0.15) << std::format(
        "seed {}: access {}, n{} to n{}, {} B, payload {}, window {}, {} b/s\n{}", seed,
        static_cast<int>(transfer.access), transfer.from, transfer.to, transfer.bytes,
        transfer.payload, transfer.window, transfer.rate_limit.value_or(Rate{}).bits_per_second,
        yaml);
    close_trial_count += std::abs(ratio - 1) < 0.03;
  }
  RecordProperty("close_trial_count", close_trial_count);
  EXPECT_GE(close_trial_count, 0.95 * trial_count);
}

TEST(FlowTiming, EachWindowOfReadsTakesOneRoundTrip) {
  // Two link latencies, a request flit, and a response of 17 flits and the next header, at 0.8 ns.
  const double round_trip_ns = 2 * 1000 + 19 * 0.8;
  const auto machine = make_linked_pair("nvlink1", "1 us");
  for (const int window : {1, 4}) {
    for (const int packet_count : {1, 4, 5, 9}) {
      const Transfer read{.access = Access::read,
                          .from = 0,
                          .to = 1,
                          .bytes = 256 * packet_count,
                          .window = window};
      const auto round_trip_count = (packet_count - 1) / window + 1;
      const double expected_ns =
          round_trip_count * round_trip_ns + (packet_count - 1) % window * 17 * 0.8;
      EXPECT_NEAR(measure_duration_ns(machine, Fidelity::flow, read) / expected_ns, 1, 0.001);
    }
  }
}

TEST(FlowTiming, TransfersOfOneGroupEachTakeTheirOwnRoundTrips) {
  FabricFixture fixture(make_linked_pair("nvlink1", "1 us"), {.fidelity = Fidelity::flow});
  for (const Bytes bytes : {4, 256, 257, 2560})
    fixture.add_transfer({.access = Access::read, .from = 0, .to = 1, .bytes = bytes, .window = 1});
  fixture.run_simulation();
  for (const auto& [stats, completion_time] : fixture.outcomes)
    EXPECT_GE(completion_time, (stats.bytes + 255) / 256 * microseconds{2}) << stats.bytes;
}

TEST(FlowTiming, RateLimitDoesNotDelayTheFirstPacket) {
  const Transfer write{
      .from = 0, .to = 1, .bytes = 256, .rate_limit = Rate::from_bytes_per_second(1e6)};
  EXPECT_NEAR(measure_duration_ns(make_linked_pair(), Fidelity::flow, write), 50 + 18 * 0.8, 0.8);
}

TEST(ChannelParams, FrameCrcDisablesCutThroughAndDeviceOverridesBuffer) {
  const auto machine = parse_machine(R"(
nodes: [{name: a, gpu: h100}, {name: b, gpu: h100}, {name: s, switch: {buffer: 4100 B}}]
links: [{between: [a, s], protocol: nvlink1}, {between: [b, s], protocol: ualink200}]
)");
  const Topology& topology = machine->topology();
  EXPECT_TRUE(ChannelParams(topology, 0).is_cut_through);
  EXPECT_FALSE(ChannelParams(topology, 2).is_cut_through);
  EXPECT_EQ(ChannelParams(topology, 0).get_receive_buffer_flits(), 4100 / 16);
  EXPECT_EQ(ChannelParams(topology, 1).get_receive_buffer_flits(), 8192 / 16);
}

TEST(FlowFaults, FaultOnUnusedLinkChangesNoCompletionTime) {
  const int trial_count = get_trial_count(200);
  int fault_count = 0;
  for (int seed = 0; seed < trial_count; ++seed) {
    RandomStream random(seed, "unused link");
    const auto machine = parse_machine(draw_uniform_topology(random));
    const Topology& topology = machine->topology();
    std::vector<Transfer> transfers(4);
    for (Transfer& transfer : transfers) transfer = draw_single_transfer(topology, random);
    std::vector<LinkId> unused_links;
    const auto run_transfers = [&](const std::vector<Fault>& faults) {
      FabricFixture fixture(machine, {.fidelity = Fidelity::flow, .faults = faults});
      for (const Transfer& transfer : transfers) fixture.add_transfer(transfer);
      const FabricReport& report = fixture.run_simulation();
      unused_links.clear();
      for (LinkId link = 0; link < topology.links.size(); ++link) {
        const auto is_idle = [&](ChannelId id) { return report.channels[id].utilization == 0; };
        if (is_idle(2 * link) && is_idle(2 * link + 1)) unused_links.push_back(link);
      }
      std::vector<std::int64_t> completion_times_ps;
      completion_times_ps.reserve(fixture.outcomes.size());
      for (const auto& outcome : fixture.outcomes)
        completion_times_ps.push_back(outcome.completion_time.count());
      return completion_times_ps;
    };
    const std::vector<std::int64_t> expected_times_ps = run_transfers({});
    if (unused_links.empty()) continue;
    Fault fault{
        .at =
            Time{static_cast<std::int64_t>(1 + random.below(std::ranges::max(expected_times_ps)))},
        .action = static_cast<Fault::Action>(random.below(5)),
        .links = {unused_links[random.below(unused_links.size())]},
        .lanes = 1,
        .errors = {.ber = 1e-2}};
    if (fault.action == Fault::Action::retrain) fault.outage = microseconds{1};
    EXPECT_EQ(run_transfers({fault}), expected_times_ps) << seed;
    ++fault_count;
  }
  EXPECT_GE(fault_count, trial_count / 3);
}

TEST(FlowFaults, OutageOfSomeStripedLinksMatchesPacketEngine) {
  for (const char* routing : {"minimal", "adaptive"}) {
    const auto machine = parse_machine(std::format("{{extend: dgx-h100, routing: {}}}", routing));
    const Topology& topology = machine->topology();
    for (const NodeId gpu : {0, 1}) {
      // The first 4 links of a GPU lead to one switch.
      std::vector<LinkId> links;
      for (LinkId link = 0; links.size() < 4; ++link) {
        if (topology.links[link].ends[0] == gpu) links.push_back(link);
      }
      for (const std::vector<LinkId>& faulty_links : {links, {links.front()}}) {
        const Fault fault{.at = microseconds{5},
                          .action = Fault::Action::retrain,
                          .links = faulty_links,
                          .outage = microseconds{20}};
        for (const Access access : {Access::write, Access::read}) {
          const Transfer transfer{.access = access, .from = 0, .to = 1, .bytes = 16 << 20};
          EXPECT_NEAR(measure_duration_ns(machine, Fidelity::flow, transfer, {fault}) /
                          measure_duration_ns(machine, Fidelity::packet, transfer, {fault}),
                      1, 0.03)
              << routing << " gpu" << gpu << " " << faulty_links.size();
        }
      }
    }
  }
}

}  // namespace
}  // namespace flitwise

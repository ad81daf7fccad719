// Tests that a fault in the packet engine affects only the traffic on its links, and that route
// changes cannot deadlock.
#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdint>
#include <format>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/fabric/tests/fault_generator.hpp"

namespace flitwise {
namespace {

using std::chrono_literals::operator""ns;
using std::chrono_literals::operator""us;

class NodeListDestinations final : public Destinations {
 public:
  explicit NodeListDestinations(std::vector<NodeId> nodes) : nodes_(std::move(nodes)) {}
  NodeId pick(NodeId /*source*/, std::int64_t /*index*/, RandomStream& random) const override {
    return nodes_[random.below(nodes_.size())];
  }

 private:
  std::vector<NodeId> nodes_;
};

Transfer draw_gpu_transfer(const Machine& machine, RandomStream& random) {
  const std::vector<NodeId>& gpus = machine.topology().gpus;
  const auto source_index = random.below(gpus.size());
  Transfer transfer{.access = static_cast<Access>(random.below(4)),
                    .from = gpus[source_index],
                    .to = gpus[(source_index + 1 + random.below(gpus.size() - 1)) % gpus.size()],
                    .bytes = static_cast<Bytes>(20'000 + random.below(100'000))};
  const Routes& routes = machine.routes(Forwarding::around_gpus);
  if (random.below(4) == 0 &&
      routes.get_next_hop_group(transfer.from, transfer.to) != Routes::no_route)
    transfer.forwarding = Forwarding::around_gpus;
  if (random.below(4) == 0) transfer.window = static_cast<int>(1 + random.below(40));
  if (random.below(4) == 0) transfer.rate_limit = Rate::from_bytes_per_second(1.2e10);
  return transfer;
}

/// Clears `is_unused` for the links on the fault-free routes of `transfer`, in both directions.
void mark_route_links(const Machine& machine, const Transfer& transfer,
                      std::vector<bool>& is_unused) {
  const Topology& topology = machine.topology();
  const Routes& routes = machine.routes(transfer.forwarding);
  const auto mark_round_trip = [&](NodeId first, NodeId second) {
    for (const auto& [source, destination] : {std::pair{first, second}, {second, first}}) {
      for (const ChannelShare& hop : compute_channel_shares(topology, routes, source, destination))
        is_unused[get_link_id(hop.channel)] = false;
    }
  };
  mark_round_trip(transfer.from, transfer.to);
  if (routes.path_selection != PathSelection::valiant) return;
  for (const NodeId intermediate : topology.gpus) {
    mark_round_trip(transfer.from, intermediate);
    mark_round_trip(transfer.to, intermediate);
  }
}

std::string format_outcome(const FabricFixture::Outcome& outcome) {
  const TransferStats& stats = outcome.stats;
  return std::format("completed {} bytes {} reissued {} latency {} {} detour {}\n",
                     outcome.completion_time.count(), stats.bytes, stats.reissued_bytes,
                     stats.latency.mean().count(), stats.latency.max().count(), stats.detour);
}

TEST(FaultIsolation, ReadOnDgxH100IgnoresFailureAtAnotherGpu) {
  const auto machine = parse_machine("dgx-h100");
  const Topology& topology = machine->topology();
  Fault fault{.at = 7277ns};
  for (LinkId link = 0; link < topology.links.size(); ++link) {
    if (std::ranges::contains(topology.links[link].ends, find_node(*machine, "gpu6")) &&
        std::ranges::contains(topology.links[link].ends, find_node(*machine, "nvswitch0")))
      fault.links.push_back(link);
  }
  const auto run_read = [&](const std::vector<Fault>& faults) {
    FabricFixture fixture(machine, {.faults = faults});
    const auto& read =
        fixture.add_transfer({.access = Access::read, .from = 0, .to = 1, .bytes = 4 << 20});
    fixture.run_simulation();
    EXPECT_EQ(read.stats.reissued_bytes, 0);
    return format_outcome(read);
  };
  EXPECT_EQ(run_read({fault}), run_read({}));
}

TEST(FaultIsolation, FaultsOnUnusedLinksChangeNothing) {
  const int trial_count = get_trial_count(360);
  int faulty_trial_count = 0;
  for (int seed = 0; seed < trial_count; ++seed) {
    SCOPED_TRACE(seed);
    RandomStream random(seed, "unused");
    const auto machine = make_fault_test_machine(seed);
    std::vector<bool> is_unused(machine->topology().links.size(), true);
    std::vector<Transfer> transfers;
    for (auto count = 1 + random.below(5); count > 0; --count) {
      transfers.push_back(draw_gpu_transfer(*machine, random));
      mark_route_links(*machine, transfers.back(), is_unused);
    }
    const std::vector<NodeId> traffic_nodes{transfers[0].from, transfers[0].to};
    const NodeListDestinations destinations(traffic_nodes);
    const bool has_traffic = random.below(3) == 0;
    const auto run_workload = [&](const std::vector<Fault>& faults) {
      FabricFixture fixture(machine, {.errors = {{{}, {.ber = 1e-7}}}, .faults = faults});
      for (std::size_t i = 0; i < transfers.size(); ++i)
        fixture.add_transfer(transfers[i], i % 3 * Time{400ns});
      if (has_traffic) {
        fixture.add_transfer(Traffic{.name = "t",
                                     .sources = traffic_nodes,
                                     .destinations = &destinations,
                                     .forwarding = transfers[0].forwarding,
                                     .rate = Rate::from_bytes_per_second(5e9),
                                     .payload = 64,
                                     .until = 3us});
      }
      const FabricReport& report = fixture.run_simulation();
      // Loopback packets use a link that is on no route.
      for (ChannelId id = 0; id < report.channels.size(); ++id) {
        if (report.channels[id].packets > 0) is_unused[get_link_id(id)] = false;
      }
      std::string text;
      for (const auto& outcome : fixture.outcomes) text += format_outcome(outcome);
      return text;
    };
    const std::string expected = run_workload({});
    const std::vector<Fault> faults =
        FaultGenerator(machine->topology(), is_unused).draw_faults(random, 6, 3us, 0.5);
    ASSERT_EQ(run_workload(faults), expected);
    faulty_trial_count += static_cast<int>(!faults.empty());
  }
  EXPECT_GE(faulty_trial_count, trial_count / 2);
}

TEST(FaultIsolation, TransferOnUnaffectedLinksIsUnchangedWhileAnotherIsRerouted) {
  const int trial_count = get_trial_count(450);
  int disjoint_trial_count = 0;
  for (int seed = 0; seed < trial_count; ++seed) {
    SCOPED_TRACE(seed);
    RandomStream random(seed, "disjoint");
    const auto machine = make_fault_test_machine(seed);
    const Topology& topology = machine->topology();
    const Transfer unaffected = draw_gpu_transfer(*machine, random);
    const Transfer rerouted = draw_gpu_transfer(*machine, random);
    if (std::ranges::any_of(std::array{rerouted.from, rerouted.to}, [&](NodeId node) {
          return node == unaffected.from || node == unaffected.to;
        }))
      continue;
    std::vector<bool> is_outside_unaffected(topology.links.size(), true);
    mark_route_links(*machine, unaffected, is_outside_unaffected);
    std::vector<bool> is_on_rerouted(topology.links.size(), true);
    mark_route_links(*machine, rerouted, is_on_rerouted);
    is_on_rerouted.flip();
    const std::vector<Fault> faults =
        FaultGenerator(topology, is_on_rerouted).draw_faults(random, 3, 1us, 0.5);

    FabricFixture alone(machine, {});
    alone.add_transfer(unaffected);
    alone.run_simulation();
    // A transfer of 0 B takes the serial number of `unaffected`, which selects the first hop.
    FabricFixture other(machine, {.faults = faults});
    other.add_transfer({.from = unaffected.from, .to = unaffected.to});
    other.add_transfer(rerouted);
    other.run_simulation();
    bool is_disjoint = true;
    for (ChannelId id = 0; id < topology.get_channel_count(); ++id) {
      const LinkId link = get_link_id(id);
      is_disjoint &= is_outside_unaffected[link] ||
                     (!is_on_rerouted[link] && other.report.channels[id].flits == 0);
    }
    if (!is_disjoint) continue;
    ++disjoint_trial_count;
    FabricFixture both(machine, {.faults = faults});
    both.add_transfer(unaffected);
    both.add_transfer(rerouted);
    both.run_simulation();
    ASSERT_EQ(format_outcome(both.outcomes[0]), format_outcome(alone.outcomes[0]));
  }
  EXPECT_GE(disjoint_trial_count, trial_count / 8);
}

TEST(FaultIsolation, PacketsQueuedForFailedLinkTakeParallelLinkWithoutReissue) {
  const auto machine = parse_machine(R"(
nodes: [{name: "gpu[0-2]", gpu: h100}]
links:
  - {between: [gpu0, gpu1], protocol: nvlink1, count: 4}
  - {between: [gpu1, gpu2], protocol: nvlink1, count: 2}
)");
  FabricFixture fixture(machine,
                        {.fidelity = Fidelity::bit, .faults = {{.at = 5us, .links = {5}}}});
  const auto& write = fixture.add_transfer({.from = 0, .to = 2, .bytes = 400'000});
  fixture.run_simulation();
  EXPECT_EQ(write.stats.bytes, 400'000);
  EXPECT_EQ(write.stats.reissued_bytes, 0);
}

/// Runs `faults` under transfers between all pairs of GPUs, and expects exactly-once delivery.
std::string run_saturated_machine(const std::shared_ptr<const Machine>& machine,
                                  const std::vector<Fault>& faults, Fidelity fidelity,
                                  Bytes bytes) {
  FabricFixture fixture(machine, {.fidelity = fidelity, .faults = faults});
  for (const NodeId from : machine->topology().gpus) {
    for (const NodeId to : machine->topology().gpus) {
      const auto access = static_cast<Access>((from + 3 * to) % 4);
      if (from != to)
        fixture.add_transfer({.access = access, .from = from, .to = to, .bytes = bytes});
    }
  }
  const FabricReport& report = fixture.run_simulation();
  EXPECT_EQ(fixture.stall_reason, "");
  EXPECT_EQ(report.bytes_sent, report.bytes_delivered);
  EXPECT_EQ(report.bytes_delivered, bytes * std::ssize(fixture.outcomes));
  return fixture.format_results();
}

TEST(RouteChanges, SaturatedCyclicTopologiesNeverDeadlock) {
  constexpr std::array generators{
      "ring, size: 8",
      "ring, size: 7, switch: {queueing: fifo}",
      "ring, size: 6, switch: {}",
      "torus, dims: [4, 3]",
      "hypercube, size: 8",
      "mesh, dims: [3, 3]",
      "dragonfly, gpus_per_switch: 1, switches_per_group: 2, global_links: 2"};
  constexpr std::array algorithms{"minimal", "dimension-order", "adaptive", "valiant"};
  for (int seed = 0; seed < get_trial_count(56) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomStream random(seed, "saturated");
    // Each receive buffer holds two packets.
    const auto machine = parse_machine(
        std::format("{{generate: {}, routing: {}, gpu: p100, protocol: {{extend: nvlink1, buffers: "
                    "{{receive: 600}}}}}}",
                    generators[seed % generators.size()], algorithms[seed % algorithms.size()]));
    const Topology& topology = machine->topology();
    const std::vector<Fault> faults =
        FaultGenerator(topology, std::vector(topology.links.size(), true))
            .draw_faults(random, 24, 6us, 1);
    const std::string actual = run_saturated_machine(machine, faults, Fidelity::packet, 8000);
    if (seed % 3 != 0) continue;
    EXPECT_EQ(actual, run_saturated_machine(machine, faults, Fidelity::bit, 8000));
  }
}

TEST(RouteChanges, FastForwardAndBitFidelityAreExactOnAnyTopology) {
  for (int seed = 0; seed < get_trial_count(90); ++seed) {
    SCOPED_TRACE(seed);
    RandomStream random(seed, "exact");
    const auto machine = make_fault_test_machine(seed);
    const Topology& topology = machine->topology();
    const bool is_long = seed % 2 == 0;
    std::vector<bool> is_used(topology.links.size(), true);
    std::vector<Transfer> transfers;
    for (auto count = 1 + random.below(3); count > 0; --count) {
      transfers.push_back(draw_gpu_transfer(*machine, random));
      if (is_long) transfers.back().bytes *= 30;
      mark_route_links(*machine, transfers.back(), is_used);
    }
    is_used.flip();
    const std::vector<Fault> faults =
        FaultGenerator(topology, is_used).draw_faults(random, 5, is_long ? 60us : 2us, 1);
    const NodeListDestinations destinations(topology.gpus);
    const auto run_workload = [&](Fidelity fidelity, bool fast_forward) {
      FabricFixture fixture(machine,
                            {.fidelity = fidelity, .fast_forward = fast_forward, .faults = faults});
      for (const Transfer& transfer : transfers) fixture.add_transfer(transfer);
      if (!is_long) {
        fixture.add_transfer(Traffic{.name = "t",
                                     .sources = topology.gpus,
                                     .destinations = &destinations,
                                     .rate = Rate::from_bytes_per_second(5e9),
                                     .payload = 64,
                                     .until = 2us});
      }
      const FabricReport& report = fixture.run_simulation();
      EXPECT_EQ(fixture.stall_reason, "");
      EXPECT_EQ(report.bytes_sent, report.bytes_delivered);
      return fixture.format_results();
    };
    ASSERT_EQ(run_workload(Fidelity::packet, /*fast_forward=*/true),
              run_workload(is_long ? Fidelity::packet : Fidelity::bit, /*fast_forward=*/false));
  }
}

TEST(RouteChanges, PacketsAreSplitForDetourWithSmallerMaximumPayload) {
  const auto machine = parse_machine(R"(
nodes: [{name: "gpu[0-4]", gpu: h100}]
links:
  - {between: [gpu0, gpu1], protocol: nvlink1}
  - {between: [gpu1, gpu2], protocol: nvlink1}
  - {between: [gpu2, gpu3], protocol: nvlink1}
  - {between: [gpu3, gpu4], protocol: {extend: pcie4, role: fabric}}
  - between: [gpu4, gpu0]
    protocol: {extend: nvlink2, packet: {max_payload: 64 B}, buffers: {receive: 192}}
)");
  const Topology& topology = machine->topology();
  for (int seed = 0; seed < get_trial_count(30) && !HasFailure(); ++seed) {
    SCOPED_TRACE(seed);
    RandomStream random(seed, "payload");
    const FaultGenerator generator(topology, std::vector(topology.links.size(), true));
    run_saturated_machine(machine, generator.draw_faults(random, 8, 4us, 1), Fidelity::bit, 10'000);
  }
}

TEST(RouteChanges, DetourWithMoreTurnsThanVcLevelsCompletes) {
  // The faults reduce a full mesh to a ring, whose routes of up to 24 hops exceed the 21 VC levels.
  const auto machine = parse_machine(
      "{generate: full-mesh, size: 48, gpu: {extend: p100, ports: 0},"
      " protocol: {extend: nvlink1, buffers: {receive: 600}}}");
  const Topology& topology = machine->topology();
  Fault fault{.at = 100ns};
  for (LinkId link = 0; link < topology.links.size(); ++link) {
    const auto [first, second] =
        std::minmax(topology.links[link].ends[0], topology.links[link].ends[1]);
    if (second - first != 1 && second - first != 47) fault.links.push_back(link);
  }
  FabricFixture fixture(machine, {.faults = {fault}});
  for (NodeId from = 0; from < 48; ++from) {
    for (const NodeId distance : {23, 25})
      fixture.add_transfer({.from = from, .to = (from + distance) % 48, .bytes = 20'000});
  }
  EXPECT_EQ(fixture.run_simulation().bytes_delivered, 96 * 20'000);
}

}  // namespace
}  // namespace flitwise

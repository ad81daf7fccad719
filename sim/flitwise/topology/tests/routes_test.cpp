#include "flitwise/topology/routing/routes.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <format>
#include <map>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/config/catalog.hpp"
#include "flitwise/core/random_stream.hpp"
#include "flitwise/topology/tests/fixtures.hpp"

namespace flitwise {
namespace {

using testing::HasSubstr;

/// Traverses every path that `routes` permits, with the packet engine's VC transition rule. Checks
/// that each path uses only operational links and reaches its destination within
/// Routes::vc_level_count.
class RouteVerifier {
 public:
  RouteVerifier(const Topology& topology, const Routes& routes, const LinkHealth& health)
      : topology_(topology), routes_(routes), health_(health) {}

  void verify_all_paths() {
    for (destination_ = 0; destination_ < topology_.nodes.size(); ++destination_) {
      if (!is_destination(topology_.get_device(destination_))) continue;
      visited_.clear();
      for (NodeId source = 0; source < topology_.nodes.size(); ++source) {
        for (const ChannelId channel :
             routes_.get_channels(routes_.get_next_hop_group(source, destination_))) {
          verify_hop(source, channel, 0, 0);
        }
      }
    }
  }

 private:
  void verify_hop(NodeId node, ChannelId channel, int vc_level, std::size_t hop_count) {
    if (!visited_.emplace(channel, vc_level).second) return;
    ASSERT_EQ(topology_.get_source(channel), node);
    ASSERT_TRUE(health_.empty() || health_[get_link_id(channel)] > 0);
    const int phase_count = routes_.path_selection == PathSelection::valiant ? 2 : 1;
    ASSERT_LT(vc_level, routes_.vc_level_count / phase_count);
    ASSERT_LT(hop_count, topology_.nodes.size());
    const NodeId next_node = topology_.get_target(channel);
    const auto outputs = routes_.get_channels(routes_.get_next_hop_group(next_node, destination_));
    ASSERT_EQ(outputs.empty(), next_node == destination_) << topology_.nodes[next_node].name;
    for (const ChannelId output : outputs) {
      const bool is_vc_transition = routes_.channel_ranks[output] <= routes_.channel_ranks[channel];
      verify_hop(next_node, output, vc_level + (is_vc_transition ? 1 : 0), hop_count + 1);
    }
  }

  const Topology& topology_;
  const Routes& routes_;
  const LinkHealth& health_;
  NodeId destination_ = 0;
  std::set<std::pair<ChannelId, int>> visited_;  ///< (channel, VC level)
};

/// Runs RouteVerifier in both forwarding modes. Also expects symmetric reachability among GPUs and
/// CPUs, and full reachability on a fault-free topology whose GPUs forward.
void expect_valid_routes(const Topology& topology, const LinkHealth& health = {}) {
  std::vector<NodeId> endpoints = topology.gpus;
  endpoints.append_range(topology.cpus);
  for (const Forwarding forwarding : {Forwarding::through_gpus, Forwarding::around_gpus}) {
    const Routes routes = build_routes(topology, forwarding, health);
    RouteVerifier(topology, routes, health).verify_all_paths();
    for (const NodeId source : endpoints) {
      for (const NodeId destination : endpoints) {
        const bool has_route = routes.get_next_hop_group(source, destination) != Routes::no_route;
        ASSERT_EQ(has_route, routes.get_next_hop_group(destination, source) != Routes::no_route);
        if (health.empty() && forwarding == Forwarding::through_gpus) {
          ASSERT_EQ(has_route, source != destination);
        }
      }
    }
  }
}

/// Each link fails with probability 0.1, and runs at half rate with probability 0.1.
LinkHealth make_random_link_health(const Topology& topology, std::uint64_t seed) {
  RandomStream random(seed, "damage");
  LinkHealth health(topology.links.size());
  for (double& capacity : health) {
    capacity = std::min(1.0, 0.5 * static_cast<double>(random.below(10)));
  }
  return health;
}

std::string format_route(const Machine& machine, const char* source, const char* destination,
                         Forwarding forwarding = Forwarding::through_gpus) {
  return describe_path(machine.topology(), machine.routes(forwarding), find_node(machine, source),
                       find_node(machine, destination));
}

/// The flow count of each used channel, with one unit flow per ordered GPU pair.
std::map<ChannelId, double> compute_all_pairs_flows(const Machine& machine) {
  std::map<ChannelId, double> flows;
  const Topology& topology = machine.topology();
  const Routes& routes = machine.routes(Forwarding::through_gpus);
  for (const NodeId source : topology.gpus) {
    for (const NodeId destination : topology.gpus) {
      for (const auto& [channel, share] :
           compute_channel_shares(topology, routes, source, destination)) {
        flows[channel] += share;
      }
    }
  }
  return flows;
}

TEST(Routes, AreValidOnBuiltInMachines) {
  for (const std::string& name : list_built_in_names(CatalogKind::machine)) {
    SCOPED_TRACE(name);
    const auto machine = parse_machine(name);
    if (machine->topology().gpus.size() > 16) continue;
    expect_valid_routes(machine->topology());
    expect_valid_routes(machine->topology(), make_random_link_health(machine->topology(), 1));
  }
}

TEST(Routes, AreValidForEveryGeneratorAndAlgorithm) {
  for (const std::string generator : small_generator_specs) {
    for (const char* algorithm : {"minimal", "dimension-order", "adaptive", "valiant"}) {
      SCOPED_TRACE(generator + ", " + algorithm);
      const auto machine = generate_machine(generator + ", routing: " + algorithm);
      expect_valid_routes(machine->topology());
      expect_valid_routes(machine->topology(), make_random_link_health(machine->topology(), 2));
    }
  }
}

TEST(Routes, AreValidAndMinimalOnRandomGraphs) {
  for (std::uint64_t seed = 0; seed < 60; ++seed) {
    const auto machine =
        parse_machine(make_random_topology(seed, seed % 3 == 0 ? "adaptive" : "minimal"));
    const Topology& topology = machine->topology();
    expect_valid_routes(topology);
    expect_valid_routes(topology, make_random_link_health(topology, seed));

    // Bellman-Ford from node 0 provides the reference hop counts.
    std::vector<std::size_t> expected_hops(topology.nodes.size(), 99);
    expected_hops[0] = 0;
    for (std::size_t iteration = 0; iteration < expected_hops.size(); ++iteration) {
      for (ChannelId channel = 0; channel < topology.get_channel_count(); ++channel) {
        std::size_t& target_hops = expected_hops[topology.get_target(channel)];
        target_hops = std::min(target_hops, expected_hops[topology.get_source(channel)] + 1);
      }
    }
    for (const NodeId gpu : topology.gpus) {
      EXPECT_EQ(find_first_path(topology, machine->routes(Forwarding::through_gpus), 0, gpu).size(),
                expected_hops[gpu]);
    }
  }
}

TEST(Routes, AreValidInClusters) {
  for (const char* options :
       {"node: dgx1-p100, nodes: 3, arity: 2",
        "node: dgx-a100, nodes: 2, network: fat-tree, arity: 4",
        "node: power8-minsky, nodes: 5, arity: 2", "node: frontier-mi250x, nodes: 2",
        "node: dgx-h100, nodes: 2", "node: dgx1-v100, nodes: 1",
        "node: {generate: ring, size: 6, gpu: p100, protocol: nvlink1}, nodes: 2"}) {
    SCOPED_TRACE(options);
    const auto machine = parse_machine(std::format("{{generate: cluster, {}}}", options));
    expect_valid_routes(machine->topology());
    for (std::uint64_t seed = 0; seed < 3; ++seed) {
      expect_valid_routes(machine->topology(), make_random_link_health(machine->topology(), seed));
    }
  }
}

TEST(Routes, VcLevelCountMatchesTopologyClass) {
  const auto get_vc_levels = [](const auto& machine) {
    return machine->routes(Forwarding::through_gpus).vc_level_count;
  };
  for (const char* name : {"dgx1-p100", "dgx2", "dgx-h100", "mi300x-8"}) {
    EXPECT_EQ(get_vc_levels(parse_machine(name)), 1) << name;
  }
  EXPECT_EQ(get_vc_levels(generate_machine("mesh, dims: [8, 8]")), 1);
  EXPECT_EQ(get_vc_levels(generate_machine("hypercube, size: 32")), 1);
  EXPECT_EQ(get_vc_levels(generate_machine("fat-tree, arity: 4, levels: 3")), 1);
  EXPECT_EQ(get_vc_levels(generate_machine("ring, size: 64")), 2);
  EXPECT_EQ(get_vc_levels(generate_machine("torus, dims: [8, 8]")), 3);
  EXPECT_EQ(get_vc_levels(parse_machine("{generate: cluster, node: dgx-h100, nodes: 4}")), 2);
}

TEST(Routes, PreferLowestCostLinkRole) {
  const auto dgx1 = parse_machine("dgx1-p100");
  EXPECT_EQ(format_route(*dgx1, "gpu0", "gpu5"), "gpu0 > gpu1 > gpu5 (nvlink1)");
  EXPECT_EQ(format_route(*dgx1, "gpu0", "gpu5", Forwarding::around_gpus),
            "gpu0 > pcie0 > cpu0 > cpu1 > pcie2 > gpu5 (pcie3, qpi)");
  EXPECT_EQ(format_route(*dgx1, "gpu0", "cpu1"), "gpu0 > pcie0 > cpu0 > cpu1 (pcie3, qpi)");
  EXPECT_EQ(format_route(*dgx1, "cpu1", "gpu0"), "cpu1 > cpu0 > pcie0 > gpu0 (qpi, pcie3)");
  EXPECT_EQ(format_route(*parse_machine("power8-minsky"), "gpu0", "cpu0"), "gpu0 > cpu0 (nvlink1)");
  EXPECT_THAT(format_route(*parse_machine("gb200-nvl72"), "gpu0", "gpu1"), HasSubstr("nvswitch"));
}

TEST(Routes, InterChassisPathsAreRailAligned) {
  const auto cluster = parse_machine("{generate: cluster, node: dgx-h100, nodes: 2}");
  EXPECT_EQ(format_route(*cluster, "gpu3", "gpu11"),
            "gpu3 > node0-pcie3 > node0-nic3 > leaf3 > node1-nic3 > node1-pcie3 > gpu11 "
            "(pcie5, ib-ndr)");
  EXPECT_THAT(format_route(*cluster, "gpu3", "gpu12"), HasSubstr("leaf3 > spine0 > leaf4"));
  EXPECT_THAT(format_route(*cluster, "gpu8", "gpu12"), HasSubstr("nvswitch"));
}

TEST(Routes, BalanceChannelLoadOnHybridCubeMesh) {
  const auto dgx1 = parse_machine("dgx1-p100");
  const Topology& topology = dgx1->topology();
  // Per direction, 16 flows cross the 4 links between the quads. The remaining 48 hops share the 24
  // channels within the quads.
  const auto flows = compute_all_pairs_flows(*dgx1);
  EXPECT_EQ(flows.size(), 2 * 4 + 24);
  for (const auto& [channel, flow_count] : flows) {
    const bool joins_quads = topology.get_source(channel) / 4 != topology.get_target(channel) / 4;
    EXPECT_EQ(flow_count, joins_quads ? 4 : 2);
  }
  // The V100 system doubles two of the 4 links, so the optimal maximum is ceil(16 / 6) = 3 flows.
  for (const auto& [channel, flow_count] : compute_all_pairs_flows(*parse_machine("dgx1-v100"))) {
    EXPECT_LE(flow_count, 3) << channel;
  }
}

TEST(Routes, SplitAntipodalTiesEvenlyOnEvenRing) {
  const auto flows = compute_all_pairs_flows(*generate_machine("ring, size: 8"));
  EXPECT_EQ(flows.size(), 2 * 8);
  for (const auto& [channel, flow_count] : flows) EXPECT_EQ(flow_count, 8 * 8 / 8) << channel;
}

TEST(Routes, StripeH100PairInProportionToLinkCapacity) {
  const auto machine = parse_machine("dgx-h100");
  const Topology& topology = machine->topology();
  const auto compute_max_share = [&](const LinkHealth& health) {
    double max_share = 0;
    const Routes routes = build_routes(topology, Forwarding::around_gpus, health);
    for (const auto& [channel, share] : compute_channel_shares(topology, routes, 1, 0)) {
      max_share = std::max(max_share, share);
    }
    return max_share;
  };
  EXPECT_NEAR(compute_max_share({}), 1.0 / 18, 1e-12);
  LinkHealth health(topology.links.size(), 1);
  health[0] = 0;
  EXPECT_NEAR(compute_max_share(health), 1.0 / 17, 1e-12);
  health[0] = 0.5;
  EXPECT_NEAR(compute_max_share(health), 1.0 / 17.5, 1e-12);
  for (const auto& [failed_switch, link_count] : {std::pair{"nvswitch0", 14}, {"nvswitch1", 13}}) {
    for (LinkId link = 0; link < health.size(); ++link) {
      health[link] = topology.links[link].ends[1] == find_node(*machine, failed_switch) ? 0 : 1;
    }
    EXPECT_NEAR(compute_max_share(health), 1.0 / link_count, 1e-12);
  }
}

TEST(Routes, MeshDefaultsToDimensionOrder) {
  EXPECT_EQ(format_route(*generate_machine("mesh, dims: [3, 3]"), "gpu8", "gpu0"),
            "gpu8 > gpu7 > gpu6 > gpu3 > gpu0 (nvlink1)");
}

TEST(Routes, AdaptiveNextHopGroupContainsAllMinimalChannels) {
  const auto machine = generate_machine("hypercube, size: 8, routing: adaptive");
  const Routes& routes = machine->routes(Forwarding::through_gpus);
  EXPECT_EQ(routes.path_selection, PathSelection::adaptive);
  EXPECT_EQ(routes.get_channels(routes.get_next_hop_group(0, 7)).size(), 3);
}

TEST(Routes, LargeAdaptiveMeshFallsBackToTurnModel) {
  const auto machine = generate_machine("mesh, dims: [18, 18], routing: adaptive");
  const Routes& routes = machine->routes(Forwarding::through_gpus);
  EXPECT_EQ(routes.vc_level_count, 1);
  EXPECT_EQ(routes.get_channels(routes.get_next_hop_group(0, 18 * 18 - 1)).size(), 2);
  EXPECT_EQ(routes.get_channels(routes.get_next_hop_group(17, 17 * 18)).size(), 1);
}

/// The YAML of a four-GPU ring whose `routing` map contains `routing_options`.
std::string make_routed_ring_yaml(const std::string& routing_options) {
  return std::format("{{generate: ring, size: 4, gpu: p100, protocol: nvlink1, routing: {{{}}}}}",
                     routing_options);
}

TEST(RoutingTable, RulesOverrideMinimalRoutes) {
  const auto machine = parse_machine(make_routed_ring_yaml(
      "table: [{at: gpu0, to: gpu1, via: gpu3}, {at: gpu3, to: gpu1, via: gpu2}], "
      "virtual_channels: 2"));
  EXPECT_EQ(format_route(*machine, "gpu0", "gpu1"), "gpu0 > gpu3 > gpu2 > gpu1 (nvlink1)");
  expect_valid_routes(machine->topology());
  expect_valid_routes(machine->topology(), {1, 0, 1, 1});
}

TEST(RoutingTable, DeadlockErrorListsChannelDependencyCycle) {
  const std::string clockwise_table =
      "table: [{at: gpu0, to: gpu2, via: gpu1}, {at: gpu1, to: gpu3, via: gpu2}, "
      "{at: gpu2, to: gpu0, via: gpu3}, {at: gpu3, to: gpu1, via: gpu0}]";
  EXPECT_THAT(get_topology_error(make_routed_ring_yaml(clockwise_table)),
              testing::AllOf(HasSubstr("cycle gpu0 > gpu1 > gpu2 > gpu3 > gpu0"),
                             HasSubstr("`routing.virtual_channels` from 1 to 2")));
  EXPECT_EQ(get_topology_error(make_routed_ring_yaml(clockwise_table + ", virtual_channels: 2")),
            "no error");
}

TEST(RoutingTable, RejectsForwardingLoopAndNonAdjacentNextHop) {
  EXPECT_THAT(get_topology_error(make_routed_ring_yaml(
                  "table: [{at: gpu0, to: gpu2, via: gpu1}, {at: gpu1, to: gpu2, via: gpu0}]")),
              testing::ContainsRegex("forwarding loop gpu. > gpu. > gpu.;"));
  EXPECT_THAT(get_topology_error(make_routed_ring_yaml("table: [{at: gpu0, to: gpu2, via: gpu2}]")),
              HasSubstr("gpu0 has no link to gpu2"));
}

TEST(RoutingTable, RejectsInconsistentOptions) {
  const std::pair<const char*, const char*> cases[] = {
      {"table: []", "`table` defines 0 rules"},
      {"table: [{at: gpu0, to: gpu2, via: gpu1}, {at: gpu0, to: gpu2, via: gpu3}]",
       "duplicate rule for `at` gpu0 and `to` gpu2"},
      {"algorithm: adaptive, table: [{at: gpu0, to: gpu2, via: gpu1}]",
       "the algorithm is adaptive"},
      {"virtual_channels: 2", "`virtual_channels` requires a routing `table`"}};
  for (const auto& [options, expected] : cases) {
    EXPECT_THAT(get_topology_error(make_routed_ring_yaml(options)), HasSubstr(expected));
  }
}

TEST(RelayPath, FollowsRelayPolicy) {
  using testing::ElementsAre;
  const auto dgx1 = parse_machine("dgx1-p100");
  EXPECT_THAT(dgx1->find_relay_path(0, 5, Relay::store).nodes, ElementsAre(0, 1, 5));
  EXPECT_THAT(dgx1->find_relay_path(0, 5, Relay::none).nodes, ElementsAre(0, 5));
  EXPECT_EQ(dgx1->find_relay_path(0, 5, Relay::none).forwarding, Forwarding::around_gpus);
  EXPECT_EQ(dgx1->find_relay_path(0, 5, Relay::forward).forwarding, Forwarding::through_gpus);
  EXPECT_THAT(generate_machine("ring, size: 7")->find_relay_path(0, 2, Relay::none).nodes,
              ElementsAre(0, 1, 2));
  EXPECT_THAT(parse_machine("{extend: dgx1-p100, routing: {relay: store}}")
                  ->find_relay_path(0, 5, Relay::forward)
                  .nodes,
              ElementsAre(0, 1, 5));
  EXPECT_TRUE(parse_machine("nodes: [{name: 'gpu[0-1]', gpu: p100}]")
                  ->find_relay_path(0, 1, Relay::forward)
                  .nodes.empty());
}

}  // namespace
}  // namespace flitwise

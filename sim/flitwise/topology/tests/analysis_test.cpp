#include <gmock/gmock.h>

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <format>
#include <memory>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/topology/analysis/cuts.hpp"
#include "flitwise/topology/analysis/failures.hpp"
#include "flitwise/topology/analysis/inventory.hpp"
#include "flitwise/topology/tests/fixtures.hpp"

namespace flitwise {
namespace {

Bisection compute_machine_bisection(const std::shared_ptr<const Machine>& machine) {
  return compute_bisection(machine->topology(), compute_uniform_load(*machine));
}

/// Compares `compute_uniform_load` with a reference that routes each GPU pair separately.
void expect_load_matches_per_pair_sum(const Machine& machine) {
  const Topology& topology = machine.topology();
  const Routes& routes = machine.routes(Forwarding::through_gpus);
  std::vector<double> expected_flows(topology.get_channel_count());
  std::size_t expected_diameter = 0;
  for (const NodeId source : topology.gpus) {
    for (const NodeId destination : topology.gpus) {
      for (const auto& [channel, share] :
           compute_channel_shares(topology, routes, source, destination)) {
        expected_flows[channel] += share;
      }
      expected_diameter = std::max(expected_diameter,
                                   find_first_path(topology, routes, source, destination).size());
    }
  }
  const UniformLoad load = compute_uniform_load(machine);
  EXPECT_THAT(load.flows, testing::Pointwise(testing::DoubleNear(1e-9), expected_flows));
  EXPECT_EQ(load.diameter, expected_diameter);
  EXPECT_EQ(load.unreachable_pairs, 0);
}

struct ReferenceCuts {
  int bisection_links = 999;
  int edge_connectivity = 999;
};

/// Enumerates every bipartition of the nodes. The GPUs must have the lowest node ids.
ReferenceCuts compute_cuts_by_brute_force(const Topology& topology) {
  ReferenceCuts cuts;
  const auto gpu_count = static_cast<int>(topology.gpus.size());
  for (unsigned left_mask = 0; left_mask < 1U << topology.nodes.size(); ++left_mask) {
    int cut_links = 0;
    for (const Link& link : topology.links) {
      cut_links += (left_mask >> link.ends[0] ^ left_mask >> link.ends[1]) & 1;
    }
    const int left_gpu_count = std::popcount(left_mask % (1U << gpu_count));
    if (left_gpu_count == gpu_count / 2) {
      cuts.bisection_links = std::min(cuts.bisection_links, cut_links);
    }
    if (left_gpu_count % gpu_count != 0) {
      cuts.edge_connectivity = std::min(cuts.edge_connectivity, cut_links);
    }
  }
  return cuts;
}

TEST(Analysis, Dgx1MetricsMatchPublishedValues) {
  const auto dgx1 = parse_machine("dgx1-p100");
  const UniformLoad load = compute_uniform_load(*dgx1);
  EXPECT_EQ(load.diameter, 2);
  EXPECT_DOUBLE_EQ(load.mean_hops, 10.0 / 7);
  EXPECT_DOUBLE_EQ(load.throughput_GBps, 20.0 * 7 / 4);
  EXPECT_EQ(compute_machine_bisection(dgx1).upper_bound_GBps, 80);
  EXPECT_TRUE(compute_machine_bisection(dgx1).is_exact());
  EXPECT_EQ(compute_edge_connectivity(dgx1->topology(), load).link_count, 4);
}

TEST(Analysis, UniformLoadMatchesPerPairSum) {
  for (const char* generator : small_generator_specs) {
    SCOPED_TRACE(generator);
    expect_load_matches_per_pair_sum(*generate_machine(generator));
  }
  for (const char* yaml : {"dgx2", "power8-minsky", "frontier-mi250x",
                           "{generate: cluster, node: dgx-a100, nodes: 5, arity: 2}",
                           "{generate: cluster, node: dgx1-p100, nodes: 3, network: fat-tree}"}) {
    SCOPED_TRACE(yaml);
    expect_load_matches_per_pair_sum(*parse_machine(yaml));
  }
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    expect_load_matches_per_pair_sum(*parse_machine(make_random_topology(seed)));
  }
}

TEST(Analysis, AlgorithmicGridRoutesAndLoadMatchTables) {
  const std::vector<std::uint32_t> shapes[] = {{2}, {3}, {6}, {8}, {9}, {4, 5}, {2, 1, 3, 6}};
  for (const auto& lengths : shapes) {
    for (const bool is_torus : {false, true}) {
      const std::string generator =
          std::format("{}, count: 2, dims: {}", is_torus ? "torus" : "mesh", lengths);
      SCOPED_TRACE(generator);
      const auto table_machine = generate_machine(generator);
      Topology topology = table_machine->topology();
      topology.grid = Grid{lengths, is_torus};
      for (const Forwarding forwarding : {Forwarding::through_gpus, Forwarding::around_gpus}) {
        const Routes& table_routes = table_machine->routes(forwarding);
        const Routes routes = build_routes(topology, forwarding);
        for (const NodeId source : topology.gpus) {
          for (const NodeId destination : topology.gpus) {
            ASSERT_TRUE(std::ranges::equal(
                routes.get_channels(routes.get_next_hop_group(source, destination)),
                table_routes.get_channels(table_routes.get_next_hop_group(source, destination))));
            int vc_level = 0;
            for (const auto [input, output] :
                 find_first_path(topology, routes, source, destination) | std::views::pairwise) {
              vc_level += routes.channel_ranks[output] <= routes.channel_ranks[input] ? 1 : 0;
            }
            ASSERT_LT(vc_level, routes.vc_level_count);
          }
        }
        const UniformLoad load = compute_uniform_load(topology, routes);
        const UniformLoad expected = compute_uniform_load(topology, table_routes);
        EXPECT_THAT(load.flows, testing::Pointwise(testing::DoubleNear(1e-9), expected.flows));
        EXPECT_EQ(load.diameter, expected.diameter);
        EXPECT_EQ(load.unreachable_pairs, expected.unreachable_pairs);
      }
    }
  }
}

TEST(Analysis, CutsOfRandomGraphsMatchBruteForce) {
  for (std::uint64_t seed = 0; seed < 40; ++seed) {
    SCOPED_TRACE(seed);
    const auto machine = parse_machine(make_random_topology(seed));
    const ReferenceCuts expected = compute_cuts_by_brute_force(machine->topology());
    EXPECT_EQ(compute_machine_bisection(machine).upper_bound_GBps, 20 * expected.bisection_links);
    EXPECT_EQ(
        compute_edge_connectivity(machine->topology(), compute_uniform_load(*machine)).link_count,
        expected.edge_connectivity);
  }
}

TEST(Analysis, BisectionsOfLargeFabricsMatchClosedForms) {
  const std::pair<const char*, int> expected_cut_links[] = {
      {"ring, size: 101", 2},
      {"mesh, dims: [8, 8]", 8},
      {"mesh, dims: [16, 4]", 4},
      {"mesh, dims: [7, 7]", 8},
      {"torus, dims: [4, 12, 4]", 2 * 16},
      {"hypercube, size: 128", 64},
      {"full-mesh, size: 40", 20 * 20},
      {"star, size: 200", 100},
      {"fat-tree, arity: 4, levels: 3", 32},
      {"fat-tree, arity: 16, levels: 2, oversubscription: 4", 32}};
  for (const auto& [generator, link_count] : expected_cut_links) {
    SCOPED_TRACE(generator);
    const Bisection bisection = compute_machine_bisection(generate_machine(generator));
    EXPECT_EQ(bisection.upper_bound_GBps, 20 * link_count);
    EXPECT_LE(bisection.lower_bound_GBps, bisection.upper_bound_GBps);
    EXPECT_GE(bisection.lower_bound_GBps, bisection.upper_bound_GBps / 2);
  }
  EXPECT_EQ(compute_machine_bisection(parse_machine("gb200-nvl72")).lower_bound_GBps, 36 * 900);
  EXPECT_EQ(compute_machine_bisection(parse_machine("dgx2")).lower_bound_GBps, 48 * 25);
}

TEST(Analysis, ValiantRoutingHalvesUniformThroughput) {
  EXPECT_DOUBLE_EQ(
      compute_uniform_load(*generate_machine("ring, size: 8, routing: valiant")).throughput_GBps,
      20.0 / 2);
}

TEST(Analysis, SingleFailuresAreSortedBySeverity) {
  const auto h100 = parse_machine("dgx-h100");
  const FailureAnalysis analysis = analyse_single_failures(*h100, compute_uniform_load(*h100));
  ASSERT_TRUE(analysis.is_exhaustive());
  EXPECT_EQ(analysis.evaluated.front().node, find_node(*h100, "nvswitch1"));
  EXPECT_NEAR(analysis.evaluated.front().throughput_GBps, 13 * 25, 1e-6);
  EXPECT_NEAR(analysis.evaluated.back().throughput_GBps, 17 * 25, 1e-6);

  const auto linear_array = generate_machine("mesh, dims: [6]");
  const UniformLoad load = compute_uniform_load(*linear_array);
  EXPECT_EQ(analyse_single_failures(*linear_array, load).evaluated.front().unreachable_pairs,
            2 * 3 * 3);
  EXPECT_FALSE(analyse_single_failures(*linear_array, load, 2).is_exhaustive());
}

TEST(Analysis, PortAndGangCountsMatchDgxH100Wiring) {
  const Topology topology = read_topology(Value::of_text("dgx-h100"));
  std::vector<std::pair<int, int>> switch_ports;
  for (const PortUsage& usage : count_port_usage(topology)) {
    if (topology.devices[usage.device].name == "nvswitch3") {
      switch_ports.emplace_back(usage.node_count, usage.used_port_count);
    }
  }
  EXPECT_THAT(switch_ports, testing::ElementsAre(std::pair{2, 32}, std::pair{2, 40}));
  EXPECT_EQ(find_gangs(topology).size(), 8 * 4 + 3 * 8 + 1);
}

}  // namespace
}  // namespace flitwise

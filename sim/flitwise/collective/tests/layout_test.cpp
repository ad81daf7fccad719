#include "flitwise/collective/layout.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <format>
#include <functional>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/topology/tests/fixtures.hpp"
#include "flitwise/topology/tests/relabelling.hpp"

namespace flitwise {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

std::string format_generator(const std::string& spec) {
  return std::format("{{gpu: p100, protocol: nvlink1, generate: {}}}", spec);
}

RankLayout compute_full_layout(const Machine& machine, const LinkHealth& health = {}) {
  return compute_rank_layout(machine.topology(), machine.topology().gpus, health);
}

/// The rate of `rings` over all GPUs, in units of one link's rate; 0 if a hop has no live link.
double count_ring_links(const Topology& topology, const std::vector<Ring>& rings,
                        const LinkHealth& health = {}) {
  std::map<std::pair<NodeId, NodeId>, double> capacities, loads;
  for (ChannelId channel = 0; channel < topology.get_channel_count(); ++channel) {
    if (topology.get_protocol(get_link_id(channel)).role != LinkRole::fabric) continue;
    capacities[{topology.get_source(channel), topology.get_target(channel)}] +=
        health.empty() ? 1 : health[get_link_id(channel)];
  }
  for (const Ring& ring : rings) {
    EXPECT_EQ(std::ranges::to<std::set>(ring.members).size(), topology.gpus.size());
    for (std::size_t i = 0; i < ring.members.size(); ++i) {
      loads[{topology.gpus[ring.members[i]],
             topology.gpus[ring.members[(i + 1) % ring.members.size()]]}] += ring.weight;
    }
  }
  double link_count = INFINITY;
  for (const auto& [hop, load] : loads) {
    link_count = std::min(link_count, sum_weights(rings) * capacities[hop] / load);
  }
  return link_count;
}

void expect_ring_links(const std::string& spec, double expected_count) {
  const auto machine = make_relabelled_machine(format_generator(spec), spec.size());
  const RankLayout layout = compute_full_layout(*machine);
  EXPECT_DOUBLE_EQ(count_ring_links(machine->topology(), layout.chassis[0].rings), expected_count)
      << spec;
}

/// The number of links that each hop of the first ring crosses.
std::vector<int> list_hop_lengths(const Machine& machine) {
  const Topology& topology = machine.topology();
  const std::vector<int> ring = compute_full_layout(machine).chassis[0].rings[0].members;
  std::vector<int> lengths;
  lengths.reserve(ring.size());
  for (std::size_t i = 0; i < ring.size(); ++i) {
    lengths.push_back(static_cast<int>(
        find_first_path(topology, machine.routes(Forwarding::through_gpus), topology.gpus[ring[i]],
                        topology.gpus[ring[(i + 1) % ring.size()]])
            .size()));
  }
  return lengths;
}

/// Sets the first link between the nodes `first` and `second` to `fraction` of its rate.
LinkHealth degrade_link(const Machine& machine, const std::string& first, const std::string& second,
                        double fraction = 0) {
  const std::vector<Link>& links = machine.topology().links;
  const NodeId ends[] = {find_node(machine, first), find_node(machine, second)};
  LinkHealth health(links.size(), 1);
  health.at(
      std::ranges::find_if(
          links, [&](const Link& link) { return std::ranges::is_permutation(link.ends, ends); }) -
      links.begin()) = fraction;
  return health;
}

TEST(RingPacking, ReachesDegreeBoundOnTwoDimensionalTori) {
  for (int width = 3; width <= 12; ++width) {
    for (int height = width; height <= 12; ++height) {
      expect_ring_links(std::format("torus, dims: [{}, {}]", width, height), 4);
    }
  }
  for (const char* dims : {"32, 32", "4, 128", "3, 101"})
    expect_ring_links(std::format("torus, dims: [{}]", dims), 4);
}

// A dimension of length 2 adds one link per GPU, and a longer one adds two.
TEST(RingPacking, ReachesDegreeBoundOnThreeDimensionalTori) {
  for (int x = 2; x <= 6; ++x) {
    for (int y = x; y <= 6; ++y) {
      for (int z = y; z <= 7; ++z) {
        expect_ring_links(std::format("torus, dims: [{}, {}, {}]", x, y, z),
                          6 - (x == 2) - (y == 2) - (z == 2));
      }
    }
  }
  expect_ring_links("torus, dims: [8, 8, 16]", 6);
  expect_ring_links("torus, dims: [2, 16, 16]", 5);
}

TEST(RingPacking, ReachesDegreeBoundOnHypercubesAndFullMeshes) {
  for (int degree = 1; degree <= 10; ++degree)
    expect_ring_links(std::format("hypercube, size: {}", 1 << degree), degree);
  for (int size = 2; size <= 34; ++size)
    expect_ring_links(std::format("full-mesh, size: {}", size), size - 1);
  expect_ring_links("full-mesh, size: 72", 71);
}

TEST(RingPacking, TruncatedHalfRateRingsKeepAllButOneLink) {
  const auto machine = generate_machine("hypercube, size: 512");
  const RankLayout layout = compute_full_layout(*machine);
  for (const int channel_count : {1, 2, 5, 8, 12}) {
    EXPECT_GE(count_ring_links(machine->topology(), layout.make_global_rings(channel_count)),
              std::min(channel_count, 8));
  }
}

TEST(RingShortfall, IsUnsetOnAFullMesh) {
  const auto machine = generate_machine("full-mesh, size: 21");
  EXPECT_EQ(describe_ring_shortfall(compute_full_layout(*machine)), std::nullopt);
}

TEST(RingShortfall, ReportsTwoRingsOfThreeOnSevenP100) {
  const auto machine = parse_machine("dgx1-p100");
  const std::vector<NodeId>& gpus = machine->topology().gpus;
  const RankLayout layout =
      compute_rank_layout(machine->topology(), {gpus.begin(), gpus.end() - 1});
  EXPECT_THAT(describe_ring_shortfall(layout).value_or(""), HasSubstr("67% of the degree bound"));
  EXPECT_EQ(describe_ring_shortfall(compute_full_layout(*machine)), std::nullopt);
}

TEST(RingTours, OddMeshHasOneRelayedHop) {
  for (const char* dims : {"3, 3", "5, 7", "25, 25", "3, 3, 5"}) {
    const auto lengths = list_hop_lengths(
        *make_relabelled_machine(format_generator(std::format("mesh, dims: [{}]", dims)), 1));
    EXPECT_EQ(std::ranges::fold_left(lengths, 0, std::plus{}), std::ssize(lengths) + 1) << dims;
  }
}

TEST(RingTours, FollowAdjacentSwitches) {
  for (const char* spec :
       {"ring, size: 16, switch: generic", "mesh, dims: [6, 5], switch: generic",
        "dragonfly, gpus_per_switch: 2, switches_per_group: 4, global_links: 2"}) {
    EXPECT_EQ(
        std::ranges::max(list_hop_lengths(*make_relabelled_machine(format_generator(spec), 2))), 3)
        << spec;
  }
}

TEST(RingTours, UseBothDirectionsOfASwitchRingThatIsSlowerThanItsGpus) {
  const auto machine =
      generate_machine("ring, size: 6, switch: generic, count: 2, uplink: {count: 1}");
  EXPECT_EQ(compute_full_layout(*machine).chassis[0].rings.size(), 2U);
}

// A tour that enters and leaves each subtree once crosses each link of the tree twice.
TEST(RingTours, EnterEachSubtreeOfARandomTreeOnce) {
  RandomStream random(0, "trees");
  for (int trial = 0; trial < 40; ++trial) {
    const int switch_count = 2 + static_cast<int>(random.below(12));
    const int gpu_count = switch_count + static_cast<int>(random.below(12));
    const char* protocol = trial % 2 == 0 ? "pcie4" : "nvlink3";
    std::string yaml = std::format(
        "nodes: [{{name: 'g[0-{}]', gpu: a100}}, {{name: 's[0-{}]', switch: generic}}]\nlinks:\n",
        gpu_count - 1, switch_count - 1);
    for (int i = 1; i < switch_count; ++i) {
      yaml +=
          std::format("- {{between: [s{}, s{}], protocol: {}}}\n", i, random.below(i), protocol);
    }
    for (int i = 0; i < gpu_count; ++i) {
      yaml += std::format("- {{between: [g{}, s{}], protocol: {}}}\n", i,
                          i < switch_count ? i : random.below(switch_count), protocol);
    }
    EXPECT_EQ(std::ranges::fold_left(list_hop_lengths(*make_relabelled_machine(yaml, trial)), 0,
                                     std::plus{}),
              2 * (gpu_count + switch_count - 1))
        << yaml;
  }
}

TEST(RingTours, CrossEachLevelOfAFatTreeOncePerSubtree) {
  const auto lengths = list_hop_lengths(
      *make_relabelled_machine(format_generator("fat-tree, arity: 4, levels: 3"), 3));
  EXPECT_EQ(std::ranges::count(lengths, 6), 4);
  EXPECT_EQ(std::ranges::count(lengths, 4), 16 - 4);
}

TEST(RingTours, UseEveryBridgeAndCrossSocketsTwice) {
  const auto machine = make_relabelled_machine(R"(
      nodes: [{name: 'gpu[0-7]', gpu: a100}, {name: 'cpu[0-1]', cpu: epyc-rome}]
      links:
        - {between: ['gpu[0,2,4,6]', 'gpu[1,3,5,7]'], protocol: nvlink3, count: 12}
        - {between: ['gpu[0-7]', 'cpu[0-1]'], protocol: pcie4}
        - {between: [cpu0, cpu1], protocol: upi})",
                                               4);
  EXPECT_THAT(list_hop_lengths(*machine), testing::UnorderedElementsAre(1, 1, 1, 1, 2, 2, 3, 3));
}

std::vector<int> list_plane_weights(const Machine& machine, const LinkHealth& health) {
  const RankLayout layout = compute_full_layout(machine, health);
  return {std::from_range, layout.chassis[0].planes | std::views::transform(&SwitchPlane::weight)};
}

TEST(DegradedLayout, PlanesAreWeightedByTheWorstConnectedRank) {
  const auto dgx = parse_machine("dgx-h100");
  EXPECT_THAT(list_plane_weights(*dgx, {}), ElementsAre(4, 5, 5, 4));
  EXPECT_THAT(list_plane_weights(*dgx, degrade_link(*dgx, "gpu5", "nvswitch3")),
              ElementsAre(4, 5, 5, 3));
  EXPECT_THAT(list_plane_weights(*dgx, degrade_link(*dgx, "gpu5", "nvswitch3", 0.5)),
              ElementsAre(8, 10, 10, 7));
  const auto rack = parse_machine("gb200-nvl72");
  EXPECT_EQ(list_plane_weights(*rack, degrade_link(*rack, "gpu9", "nvswitch2")),
            std::vector(17, 1));
}

TEST(DegradedLayout, RingsAvoidAFailedLinkAndShareASlowOne) {
  const auto machine = generate_machine("torus, dims: [4, 4]");
  for (const auto& [fraction, min_link_count] : {std::pair{0.0, 3.0}, {0.5, 3.5}, {0.125, 3.0}}) {
    const LinkHealth health = degrade_link(*machine, "gpu0", "gpu1", fraction);
    EXPECT_GE(count_ring_links(machine->topology(),
                               compute_full_layout(*machine, health).chassis[0].rings, health),
              min_link_count);
  }
}

TEST(DegradedLayout, OnlyAFaultOnAUsedLinkChangesTheLayout) {
  const auto mesh = generate_machine("mesh, dims: [4, 5]");
  const RankLayout nominal_layout = compute_full_layout(*mesh);
  const Topology& topology = mesh->topology();
  for (std::size_t link = 0; link < topology.links.size(); ++link) {
    LinkHealth health(topology.links.size(), 1);
    health[link] = 0;
    const bool is_unused = count_ring_links(topology, nominal_layout.chassis[0].rings, health) > 0;
    EXPECT_EQ(compute_full_layout(*mesh, health) == nominal_layout, is_unused) << link;
  }
  const auto dgx = parse_machine("dgx1-v100");
  EXPECT_TRUE(compute_full_layout(*dgx, degrade_link(*dgx, "gpu3", "pcie1")) ==
              compute_full_layout(*dgx));
}

}  // namespace
}  // namespace flitwise

#include "flitwise/topology/canonical/canonical_order.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <cstdint>
#include <format>
#include <ranges>
#include <set>
#include <string>
#include <vector>

#include "flitwise/topology/tests/fixtures.hpp"
#include "flitwise/topology/tests/relabelling.hpp"

namespace flitwise {
namespace {

/// The vertex colours and edges of the machine's graph after canonical renumbering.
std::vector<std::array<int, 4>> compute_canonical_form(const Machine& machine) {
  const Topology& topology = machine.topology();
  const ColoredGraph graph = make_colored_graph(
      topology, std::vector<NodeId>(std::from_range, std::views::iota(0UZ, topology.nodes.size())),
      std::vector<LinkId>(std::from_range, std::views::iota(0UZ, topology.links.size())));
  const std::vector<int> order =
      compute_canonical_order(graph, static_cast<int>(graph.edges.size()));
  std::vector<int> labels(order.size());
  for (int label = 0; label < std::ssize(order); ++label) labels[order[label]] = label;
  std::vector<std::array<int, 4>> form;
  for (const int vertex : order) {
    for (const auto [target, color] : graph.edges[vertex]) {
      form.push_back({labels[vertex], graph.vertex_colors[vertex], labels[target], color});
    }
  }
  std::ranges::sort(form);
  return form;
}

void expect_one_canonical_form(const std::string& yaml) {
  const auto expected_form = compute_canonical_form(*parse_machine(yaml));
  for (std::uint64_t seed = 0; seed < 3; ++seed) {
    EXPECT_TRUE(compute_canonical_form(*make_relabelled_machine(yaml, seed)) == expected_form)
        << yaml;
  }
}

TEST(CanonicalOrder, GeneratedTopologiesHaveOneForm) {
  std::vector<std::string> specs(std::from_range, small_generator_specs);
  specs.insert(
      specs.end(),
      {"torus, dims: [32, 32]", "torus, dims: [4, 4, 8]", "mesh, dims: [9, 9]",
       "hypercube, size: 256", "full-mesh, size: 40", "fat-tree, arity: 8, size: 500",
       "dragonfly, gpus_per_switch: 2, switches_per_group: 4, global_links: 2",
       "dragonfly, gpus_per_switch: 2, switches_per_group: 6, global_links: 3, groups: 8"});
  for (const std::string& spec : specs) {
    expect_one_canonical_form(std::format("{{gpu: p100, protocol: nvlink1, generate: {}}}", spec));
  }
}

TEST(CanonicalOrder, BuiltInAndRandomMachinesHaveOneForm) {
  for (const char* name : {"dgx1-v100", "dgx2", "dgx-h100", "frontier-mi250x", "gb200-nvl72"}) {
    expect_one_canonical_form(name);
  }
  for (std::uint64_t seed = 0; seed < 100; ++seed)
    expect_one_canonical_form(make_random_topology(seed));
}

// Colour refinement distinguishes no vertices of a regular graph.
TEST(CanonicalOrder, RandomRegularGraphsHaveOneForm) {
  RandomStream random(1, "regular graphs");
  for (const int size : {6, 8, 8, 10, 10, 12, 12, 16, 24, 64, 400}) {
    std::vector<int> gpus(std::from_range, std::views::iota(0, size));
    std::string yaml = std::format("nodes: [{{name: 'gpu[0-{}]', gpu: p100}}]\nlinks:\n", size - 1);
    for (int matching = 0; matching < 3; ++matching) {
      shuffle_items(gpus, random);
      for (int i = 0; i < size; i += 2) {
        yaml +=
            std::format("- {{between: [gpu{}, gpu{}], protocol: nvlink1}}\n", gpus[i], gpus[i + 1]);
      }
    }
    expect_one_canonical_form(yaml);
  }
}

/// The node names on the first path between each pair of GPUs, in lexicographic order.
std::set<std::string> list_first_paths(const Machine& machine) {
  const Topology& topology = machine.topology();
  std::set<std::string> paths;
  for (const auto [source, target] : std::views::cartesian_product(topology.gpus, topology.gpus)) {
    paths.insert(describe_path(topology, machine.routes(Forwarding::through_gpus), source, target));
  }
  return paths;
}

// The mesh has many equal-cost paths, and its one slow link removes all its symmetries.
TEST(CanonicalOrder, RoutesOfAnAsymmetricMachineDoNotDependOnNumbering) {
  const std::string yaml = R"(
      nodes: [{name: 'gpu[0-8]', gpu: p100}]
      links:
        - {between: [gpu0, gpu1], protocol: nvlink1, latency: 90 ns}
        - {between: ['gpu[1,3,4,6,7]', 'gpu[2,4,5,7,8]'], protocol: nvlink1}
        - {between: ['gpu[0-5]', 'gpu[3-8]'], protocol: nvlink1})";
  for (std::uint64_t seed = 0; seed < 5; ++seed) {
    EXPECT_EQ(list_first_paths(*make_relabelled_machine(yaml, seed)),
              list_first_paths(*parse_machine(yaml)));
  }
}

TEST(CanonicalOrder, FourByFourTorusIsTheFourDimensionalHypercube) {
  const auto torus_form = compute_canonical_form(*generate_machine("torus, dims: [4, 4]"));
  EXPECT_TRUE(torus_form == compute_canonical_form(*generate_machine("hypercube, size: 16")));
  EXPECT_FALSE(torus_form ==
               compute_canonical_form(*generate_machine("hybrid-cube-mesh, size: 16")));
}

}  // namespace
}  // namespace flitwise

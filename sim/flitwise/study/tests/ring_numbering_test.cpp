#include <gtest/gtest.h>

#include <algorithm>
#include <cstdint>
#include <format>
#include <memory>
#include <string>
#include <vector>

#include "flitwise/study/collective/collective_sweep.hpp"
#include "flitwise/study/simulation.hpp"
#include "flitwise/topology/tests/fixtures.hpp"
#include "flitwise/topology/tests/relabelling.hpp"

namespace flitwise {
namespace {

/// Runs `spec` on the GPUs with `names`, ranked by node id. The root is the first of `names`.
double measure_on_named_gpus(const std::shared_ptr<const Machine>& machine,
                             const std::vector<std::string>& names, CollectiveSpec spec) {
  std::vector<NodeId> gpus;
  gpus.reserve(names.size());
  for (const std::string& name : names) gpus.push_back(find_node(*machine, name));
  const NodeId root = gpus.front();
  std::ranges::sort(gpus);
  spec.root = static_cast<int>(std::ranges::find(gpus, root) - gpus.begin());
  spec.fold = false;
  const CollectiveBenchmark bench{machine, make_communicator(*machine, gpus)};
  const RunResult result =
      simulate(make_collective_scenario(bench, spec, {.fidelity = Fidelity::packet}));
  EXPECT_EQ(result.failure, "");
  return to_us(result.time);
}

/// Compares `algorithm` on `yaml` and on a relabelled copy, for all GPUs and for a random subset.
void expect_numbering_invariance(const std::string& yaml, std::uint64_t seed,
                                 Algorithm algorithm = Algorithm::ring) {
  const auto machine = parse_machine(yaml);
  const auto relabelled = make_relabelled_machine(yaml, seed);
  std::vector<std::string> names;
  for (const NodeId gpu : machine->topology().gpus)
    names.push_back(machine->topology().nodes[gpu].name);
  RandomStream random(seed, "ranks");
  shuffle_items(names, random);
  for (const bool is_subset : {false, true}) {
    if (is_subset) names.resize(2 + random.below(names.size() - 1));
    for (const Collective kind :
         {Collective::all_reduce, is_subset ? Collective::reduce : Collective::broadcast}) {
      if (algorithm != Algorithm::ring && is_rooted(kind)) continue;
      for (const Bytes size : {512, 256 << 10}) {
        const CollectiveSpec spec{.kind = kind,
                                  .size = size,
                                  .algorithm = algorithm,
                                  .protocol = CollectiveProtocol::simple};
        EXPECT_NEAR(measure_on_named_gpus(relabelled, names, spec) /
                        measure_on_named_gpus(machine, names, spec),
                    1, 0.01)
            << get_name(kind) << " of " << size << " B on " << names.size() << " GPUs of " << yaml;
      }
    }
  }
}

TEST(RingNumbering, GeneratedTopologies) {
  for (std::uint64_t seed = 0; const char* spec : small_generator_specs) {
    expect_numbering_invariance(std::format("{{gpu: p100, protocol: nvlink1, generate: {}}}", spec),
                                ++seed);
  }
  expect_numbering_invariance("{gpu: p100, protocol: nvlink1, generate: mesh, dims: [3, 5]}", 0);
}

TEST(RingNumbering, RandomTopologies) {
  for (std::uint64_t seed = 0; seed < 60; ++seed)
    expect_numbering_invariance(make_random_topology(seed), seed);
}

TEST(RingNumbering, ParallelLinksOfDifferentProtocols) {
  const std::string yaml = R"(
      nodes: [{name: 'gpu[0-3]', gpu: h100}]
      links:
        - {between: ['gpu[0-3]', 'gpu[1,2,3,0]'], protocol: nvlink4}
        - {between: ['gpu[0,1]', 'gpu[1,2]'], protocol: nvlink1, latency: 300 ns})";
  for (std::uint64_t seed = 0; seed < 6; ++seed) expect_numbering_invariance(yaml, seed);
}

TEST(RingNumbering, BuiltInMachinesAndClusters) {
  for (std::uint64_t seed = 0;
       const char* name : {"dgx1-v100", "dgx-a100", "frontier-mi250x", "power9-ac922"}) {
    expect_numbering_invariance(name, ++seed);
    expect_numbering_invariance(std::format("{{generate: cluster, node: {}, nodes: 3}}", name),
                                seed);
  }
}

TEST(RingNumbering, TreeAndHalvingDoublingFollowTheSwitchTree) {
  for (const Algorithm algorithm : {Algorithm::tree, Algorithm::halving_doubling}) {
    expect_numbering_invariance(
        "{gpu: p100, protocol: nvlink1, generate: fat-tree, arity: 4, levels: 2, oversubscription: "
        "4}",
        1, algorithm);
  }
}

TEST(RingNumbering, TransposedGridsTakeTheSameTime) {
  const auto measure_us = [](const std::string& spec) {
    const auto machine = generate_machine(spec);
    std::vector<std::string> names;
    for (const Node& node : machine->topology().nodes) names.push_back(node.name);
    return measure_on_named_gpus(machine, names, {.size = 1 << 20, .algorithm = Algorithm::ring});
  };
  EXPECT_NEAR(measure_us("torus, dims: [4, 6]") / measure_us("torus, dims: [6, 4]"), 1, 1e-3);
  EXPECT_NEAR(measure_us("mesh, dims: [3, 5]") / measure_us("mesh, dims: [5, 3]"), 1, 1e-3);
}

}  // namespace
}  // namespace flitwise

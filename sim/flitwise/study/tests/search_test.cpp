#include "flitwise/study/search/search.hpp"

#include <gmock/gmock.h>

#include <cstddef>
#include <string>
#include <vector>

#include "flitwise/study/search/baselines.hpp"
#include "flitwise/study/search/enumeration.hpp"
#include "flitwise/study/search/local_search.hpp"
#include "support/input_errors.hpp"

namespace flitwise {
namespace {

TrafficMatrix make_uniform_traffic(int gpu_count) {
  return {std::vector(gpu_count, std::vector<double>(gpu_count, 1))};
}

std::vector<CandidateGraph> enumerate_regular_graphs(int gpu_count, int degree) {
  return enumerate_graphs({gpu_count, std::vector(gpu_count, degree)}, 10'000'000)
      .value_or(std::vector<CandidateGraph>{});
}

SearchResult run_search_yaml(const std::string& yaml, int thread_count = 0) {
  Runner runner(thread_count);
  return search_topologies(read_search_plan(Value::parse(yaml)), runner);
}

// Connected regular multigraphs without loops: OEIS A000421 (degree 3) and A129417 (degree 4).
TEST(GraphEnumeration, CountsMatchOeisSequences) {
  const std::size_t cubic_counts[] = {1, 2, 6, 20, 91};
  for (int i = 0; i < 5; ++i)
    EXPECT_EQ(enumerate_regular_graphs(2 * i + 2, 3).size(), cubic_counts[i]);
  const std::size_t quartic_counts[] = {1, 1, 3, 6, 19, 50, 204};
  for (int i = 0; i < 7; ++i)
    EXPECT_EQ(enumerate_regular_graphs(i + 2, 4).size(), quartic_counts[i]);
  EXPECT_FALSE(enumerate_graphs({16, std::vector(16, 6)}, 100'000));
}

TEST(LoadEstimate, RingChannelLoadIsNodeCountSquaredOverEight) {
  const TrafficMatrix traffic = make_uniform_traffic(12);
  const LoadEstimate load =
      LoadEstimator(traffic).estimate_load(list_torus_baselines(12, 2).at(0).graph);
  EXPECT_NEAR(load.score, 12 * 12 / 8.0, 1e-9);
  EXPECT_NEAR(load.mean_load, 12 * 12 / 8.0, 1e-9);
  EXPECT_EQ(load.diameter, 6);
}

TEST(TorusBaselines, UseAllPorts) {
  std::vector<std::string> names;
  for (const NamedGraph& torus : list_torus_baselines(32, 6)) {
    EXPECT_THAT(torus.graph.compute_degrees(), testing::Each(6)) << torus.name;
    names.push_back(torus.name);
  }
  EXPECT_THAT(names, testing::IsSupersetOf({"torus 4x4x2 (links 1,1,2)", "torus 8x4 (links 2,1)"}));
}

TEST(SimulatedAnnealing, FindsPetersenGraph) {
  const TrafficMatrix traffic = make_uniform_traffic(10);
  const CandidateGraph graph =
      anneal_graphs({10, std::vector(10, 3)}, traffic, 5000, 1, RandomStream(1, ""))
          .begin()
          ->second;
  EXPECT_THAT(graph.compute_degrees(), testing::Each(3));
  EXPECT_EQ(LoadEstimator(traffic).estimate_load(graph).diameter, 2);
}

TEST(Search, OutperformsCubeMeshOnAllToAll) {
  const SearchResult result = run_search_yaml("{gpus: 8, ports: 4, finalists: 1, effort: 0.1}");
  EXPECT_TRUE(result.exhaustive);
  const SearchCandidate& best = result.finalists.at(0);
  const SearchCandidate& dgx1 = result.baselines.at(0);
  EXPECT_EQ(dgx1.name, "dgx1-p100 wiring");
  // The cube mesh routes 16 GPU pairs per direction over 4 inter-quad links: a maximum channel load
  // of 4. The optimal graphs route 80 hops over 32 channels with one path per pair: a maximum of 3.
  EXPECT_GT(best.get_speedup_over(dgx1), 0.99 * 4 / 3);
  EXPECT_EQ(read_topology(Value::parse(best.topology.to_yaml())).links.size(), 16U);
}

TEST(Search, BestFinalistIsNoSlowerThanBaselinesAndRoundTripsThroughYaml) {
  const std::string workload = "workload: [{op: traffic, rate: 30 GB/s, duration: 4 us}]";
  for (const char* size_keys : {"gpus: 6, ports: 4", "gpus: 9, ports: 4", "gpus: 5, ports: 2"}) {
    const SearchResult result =
        run_search_yaml(std::string("{effort: 0.001, ") + size_keys + ", " + workload + "}");
    const SearchCandidate& best = result.finalists.at(0);
    ASSERT_FALSE(result.baselines.empty());
    for (const SearchCandidate& baseline : result.baselines) {
      EXPECT_GE(best.get_speedup_over(baseline), 1);
    }
    const Value reloaded_scenario =
        Value::parse(workload).with("topology", Value::parse(best.topology.to_yaml()));
    EXPECT_EQ(to_ns(simulate(read_scenario(reloaded_scenario)).time),
              best.confirmed_run.metrics[Metric::time_ns]);
  }
}

TEST(Search, AllocatesParallelLinksToCommunicatingPair) {
  const SearchResult result = run_search_yaml(R"(
gpus: 6
ports: 3
workload: [{op: write, from: gpu1, to: gpu4, size: 1 MiB}])");
  EXPECT_GT(result.finalists.at(0).confirmed_run.metrics[Metric::goodput_GBps],
            0.98 * 2 * 20 * 16 / 17);
}

TEST(Search, UsesSwitchForSinglePortGpus) {
  const std::string plan =
      "{gpus: 6, ports: 1, workload: [{op: write, from: gpu0, to: gpu1, size: 4 KiB}], ";
  EXPECT_EQ(run_search_yaml(plan + "switches: {count: 1, ports: 8}}").finalists.at(0).switch_count,
            1);
  EXPECT_THAT(get_input_error([&] { run_search_yaml(plan + "}"); }),
              testing::HasSubstr("increase `ports`"));
}

TEST(Search, AnnealingResultIsIndependentOfThreadCount) {
  const std::string plan =
      "{gpus: 18, ports: 3, effort: 0.01, finalists: 1,"
      " workload: [{op: traffic, rate: 20 GB/s, duration: 5 us}]}";
  const SearchResult serial = run_search_yaml(plan, 1);
  EXPECT_FALSE(serial.exhaustive);
  EXPECT_EQ(serial.finalists.at(0).topology.to_yaml(),
            run_search_yaml(plan, 2).finalists.at(0).topology.to_yaml());
}

}  // namespace
}  // namespace flitwise

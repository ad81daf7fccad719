#include <gmock/gmock.h>

#include <format>
#include <string>
#include <vector>

#include "flitwise/core/random_stream.hpp"
#include "flitwise/study/all_pairs.hpp"
#include "flitwise/study/search/local_search.hpp"
#include "flitwise/study/search/packet_run_scheduler.hpp"
#include "flitwise/study/search/search.hpp"

namespace flitwise {
namespace {

/// Searches with an all-pairs workload of 1 MiB per GPU, and `keys` added to the search file.
SearchResult run_all_pairs_search(int gpu_count, int port_count, const std::string& keys = "") {
  std::vector<std::string> names;
  names.reserve(gpu_count);
  for (int gpu = 0; gpu < gpu_count; ++gpu) names.push_back(std::format("gpu{}", gpu));
  const Value definition =
      Value::parse(
          std::format("{{gpus: {}, ports: {}, effort: 0.02, {}}}", gpu_count, port_count, keys))
          .with("workload", make_all_pairs_workload(names, Bytes{gpu_count} << 20));
  Runner runner(1);
  return search_topologies(read_search_plan(definition), runner);
}

void expect_no_slow_finalist(const SearchResult& result) {
  for (const SearchCandidate& baseline : result.baselines) {
    EXPECT_GE(result.finalists.at(0).get_speedup_over(baseline), 1);
    for (const SearchCandidate& finalist : result.finalists) {
      EXPECT_LE(baseline.get_speedup_over(finalist), 1.1) << finalist.name;
    }
  }
}

TEST(SearchRanking, FindsThreeFinalistsThatOutperformTorusOf16Gpus) {
  const SearchResult result = run_all_pairs_search(16, 4);
  ASSERT_EQ(result.finalists.size(), 3U);
  EXPECT_GT(result.finalists.back().get_speedup_over(result.baselines.back()), 1);
}

TEST(SearchRanking, NoFinalistIsFarSlowerThanBaseline) {
  RandomStream random(1, "search sizes");
  for (int i = 0; i < 4; ++i) {
    const int gpu_count = 5 + static_cast<int>(random.below(4));
    const int port_count = 3 + static_cast<int>(random.below(2));
    SCOPED_TRACE(std::format("{} GPUs, {} ports", gpu_count, port_count));
    expect_no_slow_finalist(run_all_pairs_search(
        gpu_count, port_count, i % 2 == 0 ? "" : "switches: {count: 1, ports: 8}"));
  }
}

TEST(SearchRanking, OmitsSlowGraphs) {
  // On 3 nodes of degree 2, only the triangle exists.
  EXPECT_EQ(run_all_pairs_search(3, 2).finalists.size(), 1U);
  // Some cubic multigraphs on 6 nodes have a bridge, whereas the 3x2 torus has a cut of 3 links.
  const SearchResult result = run_all_pairs_search(6, 3, "finalists: 100");
  expect_no_slow_finalist(result);
  EXPECT_GT(result.omitted_finalist_count, 0U);
}

TEST(SearchRanking, KeepsRequestedRoutingAlgorithm) {
  const SearchResult result = run_all_pairs_search(6, 3, "routing: minimal");
  for (const auto* candidates : {&result.finalists, &result.baselines}) {
    for (const SearchCandidate& candidate : *candidates) {
      EXPECT_EQ(candidate.machine->topology().routing.algorithm, RoutingAlgorithm::minimal);
    }
  }
}

TEST(SearchRanking, FinalistTimeEqualsUnfoldedPacketRun) {
  const Value definition = Value::parse(
      "{gpus: 3, ports: 2, workload: [{group: [{op: all_reduce, size: 8 MiB, protocol: ll}]}]}");
  Runner runner(1);
  const SearchCandidate best =
      search_topologies(read_search_plan(definition), runner).finalists.at(0);
  const Value scenario = definition.without({"gpus", "ports"})
                             .with("topology", best.topology)
                             .with_override("fidelity=packet")
                             .with_override("workload.0.group.0.fold=false");
  EXPECT_EQ(to_ns(simulate(read_scenario(scenario)).time),
            best.confirmed_run.metrics[Metric::time_ns]);
}

TEST(SimulatedAnnealing, ReturnsRequestedCountOfDistinctGraphs) {
  const TrafficMatrix traffic{std::vector(10, std::vector<double>(10, 1))};
  EXPECT_EQ(anneal_graphs({10, std::vector(10, 3)}, traffic, 2000, 5, RandomStream(1, "")).size(),
            5U);
}

TEST(PacketRunScheduler, SamplesEachGroupThenPrefersLowBackPressure) {
  std::vector<SearchTrial> trials{{1, 0, 10}, {2, 0, 11}, {3, 1, 12}, {4, 1, 13}};
  EXPECT_THAT(select_packet_batch(trials, 1, 8), testing::ElementsAre(0, 2));
  trials[0].packet_time = 30;
  trials[2].packet_time = 12;
  EXPECT_THAT(select_packet_batch(trials, 1, 8), testing::ElementsAre(3));
  EXPECT_THAT(select_packet_batch(trials, 3, 8), testing::ElementsAre(3, 1));
}

}  // namespace
}  // namespace flitwise

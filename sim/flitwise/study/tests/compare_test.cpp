#include "flitwise/study/compare/compare.hpp"

#include <gmock/gmock.h>

#include <string>
#include <vector>

#include "support/input_errors.hpp"

namespace flitwise {
namespace {

Comparison compare_four_gpu_topologies(const std::string& assignment) {
  Runner runner;
  const Value definition = Value::parse(R"(
topologies:
  - {generate: ring, size: 4, gpu: p100, protocol: nvlink1}
  - {generate: star, size: 4, gpu: p100, protocol: nvlink1}
  - {generate: ring, size: 4, gpu: p100, protocol: nvlink1, count: 2}
workloads:
  shift: {op: write, from: gpu0, to: gpu1, size: 1 MiB}
prices: {port: 1, link: 10, switch: 100})");
  return compare_topologies(definition.with_override(assignment), runner);
}

TEST(Compare, ComputesInventoryCostAndParetoFront) {
  const std::vector<ComparedMachine> machines = compare_four_gpu_topologies("seed=1").machines;
  const ComparedMachine& ring = machines.at(0);
  const ComparedMachine& star = machines.at(1);
  const ComparedMachine& double_ring = machines.at(2);
  EXPECT_EQ(ring.cost, 4 * 12);
  EXPECT_EQ(star.cost, 4 * 12 + 100);
  EXPECT_EQ(double_ring.cost, 8 * 12);
  EXPECT_EQ(star.switch_count, 1U);
  EXPECT_NE(ring.name, double_ring.name);
  EXPECT_EQ(double_ring.bisection.upper_bound_GBps, 2 * 2 * 20);
  EXPECT_GT(star.worst_failure.value_or(SingleFailure{}).unreachable_pairs, 0);
  EXPECT_NEAR(double_ring.runs[0].metrics[Metric::goodput_GBps], 2 * 20.0 * 16 / 17, 0.1);
  EXPECT_TRUE(ring.on_pareto_front);
  EXPECT_FALSE(star.on_pareto_front);
  EXPECT_TRUE(double_ring.on_pareto_front);
}

TEST(Compare, ComputesParetoFrontPerWorkload) {
  // A local kernel takes the same time on all three topologies, so only the cheapest is
  // Pareto-optimal for the `local` workload.
  const auto machines =
      compare_four_gpu_topologies("workloads.local={op: stream, gpu: gpu0, size: 1 MiB}").machines;
  EXPECT_THAT(machines.at(0).on_workload_front, testing::ElementsAre(true, true));
  EXPECT_THAT(machines.at(2).on_workload_front, testing::ElementsAre(true, false));
  EXPECT_TRUE(machines.at(2).on_pareto_front);
}

TEST(Compare, PriceByNameOverridesPriceByKind) {
  EXPECT_EQ(compare_four_gpu_topologies("prices.nvlink1=20").machines.at(0).cost, 4 * 22);
  EXPECT_THAT(get_input_error([] { compare_four_gpu_topologies("prices.swich=5"); }),
              testing::HasSubstr("switch"));
}

TEST(Compare, WorkloadErrorNamesTopology) {
  EXPECT_THAT(get_input_error([] { compare_four_gpu_topologies("workloads.shift.to=gpu4"); }),
              testing::HasSubstr("(on topology ring-4)"));
}

}  // namespace
}  // namespace flitwise

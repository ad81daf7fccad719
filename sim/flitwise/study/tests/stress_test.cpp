#include "flitwise/study/stress/stress.hpp"

#include <gmock/gmock.h>

#include <cmath>
#include <cstddef>
#include <stdexcept>
#include <string>
#include <vector>

#include "support/scenarios.hpp"

namespace flitwise {
namespace {

double get_goodput_GBps(const SeedSummary& runs) {
  return runs.metrics[Metric::goodput_GBps].mean.value_or(0);
}

TEST(SampleMean, ConfidenceIntervalMatchesStudentTTable) {
  const SampleMean five_samples =
      compute_sample_mean(std::vector<double>{1, 2, std::nan(""), 3, 4, 5});
  EXPECT_EQ(five_samples.mean, 3);
  EXPECT_NEAR(five_samples.ci95.value_or(0), 2.776 * std::sqrt(2.5 / 5), 1e-3);
  EXPECT_FALSE(compute_sample_mean(std::vector<double>{7}).ci95);
  EXPECT_FALSE(compute_sample_mean({}).mean);
}

TEST(Runner, RunsEachJobOnceAndRethrowsLowestIndexException) {
  Runner runner;
  std::vector<int> call_counts(1000);
  runner.run_jobs(call_counts.size(), "", [&](std::size_t i) { ++call_counts[i]; });
  EXPECT_THAT(call_counts, testing::Each(1));
  const auto throw_from_index_40 = [](std::size_t i) {
    if (i >= 40) throw std::runtime_error(std::to_string(i));
  };
  EXPECT_THAT([&] { runner.run_jobs(1000, "", throw_from_index_40); },
              testing::ThrowsMessage<std::runtime_error>("40"));
}

TEST(Stress, GoodputMatchesGoBackNModel) {
  for (const char* latency : {"10 ns", "100 ns", "500 ns"}) {
    const Value scenario =
        Value::parse(pair_topology + "workload: [{op: write, from: gpu0, to: gpu1, size: 16 MiB}]")
            .with("topology.links.0.latency", Value::of_text(latency));
    Runner runner;
    const StressResult result = run_stress_test(
        {.input = scenario, .min_ber = 1e-9, .max_ber = 1e-5, .points_per_decade = 1}, runner);
    ASSERT_EQ(result.rows.size(), 5U);
    for (const StressRow& row : result.rows) {
      EXPECT_NEAR(get_goodput_GBps(row.runs) / row.closed_form_GBps, 1, 0.03) << row.ber;
    }
    EXPECT_GT(result.rows.back().slowdown.mean, 1.1);
    EXPECT_EQ(result.verdict, StressResult::Verdict::required);
  }
}

TEST(Stress, DefaultBerRangeBracketsFecThreshold) {
  const Value scenario =
      Value::parse(pair_topology + "workload: [{op: write, from: gpu0, to: gpu1, size: 1 MiB}]")
          .with_override("topology.links.0.protocol=nvlink4");
  Runner runner;
  const StressResult result = run_stress_test({.input = scenario, .seed_count = 2}, runner);
  const double error_free_GBps = get_goodput_GBps(result.error_free);
  EXPECT_NEAR(get_goodput_GBps(result.rows.front().runs), error_free_GBps, error_free_GBps / 100);
  EXPECT_LT(get_goodput_GBps(result.rows.back().runs), error_free_GBps / 10);
  EXPECT_LT(result.rows.back().ber / result.rows.front().ber, 20);
}

TEST(Stress, BreakEvenBerPartitionsRowsByGoodputOfLinkRemoval) {
  Runner runner;
  const StressResult result = run_stress_test({.input = Value::of_text("dgx1-p100"),
                                               .size = Value::of_text("8 MiB"),
                                               .min_ber = 1e-7,
                                               .max_ber = 1e-3,
                                               .points_per_decade = 1,
                                               .seed_count = 2},
                                              runner);
  ASSERT_EQ(result.verdict, StressResult::Verdict::found);
  EXPECT_LT(get_goodput_GBps(result.without_link), get_goodput_GBps(result.error_free));
  for (const StressRow& row : result.rows) {
    if (row.runs.metrics[Metric::links_lost].mean > 0) continue;
    EXPECT_EQ(row.ber > result.break_even_ber,
              get_goodput_GBps(row.runs) < get_goodput_GBps(result.without_link));
  }
}

}  // namespace
}  // namespace flitwise

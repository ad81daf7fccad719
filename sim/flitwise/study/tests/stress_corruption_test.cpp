#include <gmock/gmock.h>

#include <cmath>
#include <string>

#include "flitwise/study/stress/stress.hpp"
#include "support/scenarios.hpp"

namespace flitwise {
namespace {

using StressVerdict = StressResult::Verdict;
using StressReason = StressResult::Reason;

/// Three GPUs in a triangle, with two links between gpu0 and gpu1, which the workload uses.
Value make_triangle_scenario() {
  return Value::parse(R"(
topology:
  nodes: [{name: "gpu[0-2]", gpu: p100}]
  links:
    - {between: [gpu0, gpu1], protocol: nvlink1, count: 2}
    - {between: [gpu1, gpu2], protocol: nvlink1}
    - {between: [gpu0, gpu2], protocol: nvlink1}
workload:
  - {op: write, from: gpu0, to: gpu1, size: 1 MiB}
  - {op: write, from: gpu1, to: gpu2, size: 64 KiB})");
}

Value make_pair_scenario() {
  return Value::parse(pair_topology + "workload: [{op: write, from: gpu0, to: gpu1, size: 1 MiB}]");
}

/// Adds an error pattern that is a multiple of the polynomial of NVLink 1.
Value add_undetected_flips(const Value& scenario, const std::string& from, const std::string& to) {
  return scenario.with("errors", Value::parse("{flips: [{at: 1 us, from: " + from + ", to: " + to +
                                              ", bits: [0, 44, 63, 74, 89, 90]}]}"));
}

/// Replaces the CRC of the first link with a parity bit, which misses every 2-bit error.
Value set_parity_crc(const Value& scenario) {
  return scenario.with("topology.links.0.protocol",
                       Value::parse("{extend: nvlink1, crc: {polynomial: 3}}"));
}

StressResult run_packet_stress(StressPlan plan) {
  plan.min_ber = plan.min_ber.value_or(1e-9);
  plan.max_ber = plan.max_ber.value_or(1e-8);
  plan.points_per_decade = 1;
  plan.seed_count = 2;
  plan.fidelity = Fidelity::packet;
  Runner runner(1);
  return run_stress_test(plan, runner);
}

TEST(StressCorruption, UndetectedErrorOverridesEveryOtherVerdict) {
  const struct {
    Value scenario;
    std::string from, to;
    StressVerdict verdict_without_flips;
  } cases[] = {{make_pair_scenario(), "gpu0", "gpu1", StressVerdict::required},
               {make_triangle_scenario(), "gpu0", "gpu1", StressVerdict::above_range},
               {make_triangle_scenario(), "gpu0", "gpu2", StressVerdict::unused}};
  for (const auto& [scenario, from, to, verdict_without_flips] : cases) {
    const Value link = Value::of_list({Value::of_text(from), Value::of_text(to)});
    EXPECT_EQ(run_packet_stress({.input = scenario, .link = link}).verdict, verdict_without_flips);
    const Value input = add_undetected_flips(scenario, from, to);
    for (const StressResult& result : {run_packet_stress({.input = input, .link = link}),
                                       run_packet_stress({.input = input, .all_links = true})}) {
      EXPECT_EQ(result.verdict, StressVerdict::corrupting) << from << " " << to;
      EXPECT_EQ(result.reason, StressReason::silent_corruption);
      for (const StressRow& row : result.rows) EXPECT_EQ(row.undetected_error_count, 2);
    }
  }
}

TEST(StressCorruption, UndetectedErrorOnAnotherLinkDoesNotChangeVerdict) {
  const StressResult result =
      run_packet_stress({.input = add_undetected_flips(make_triangle_scenario(), "gpu1", "gpu2"),
                         .link = Value::parse("[gpu0, gpu1]")});
  EXPECT_EQ(result.verdict, StressVerdict::above_range);
  EXPECT_THAT(result.error_free_corrupting_links, testing::ElementsAre(2));
}

TEST(StressCorruption, BreakEvenBerOfParityBitMatchesClosedForm) {
  // Two directions of 160 Gb/s, in spans of 2,304 bits with C(2304, 2) undetected patterns.
  constexpr double errors_per_year_and_ber_squared = 2 * 160e9 * 2303 / 2 * 365.25 * 86400;
  for (const double years : {1.0, 100.0}) {
    for (const bool all_links : {false, true}) {
      const StressResult result = run_packet_stress({.input = set_parity_crc(make_pair_scenario()),
                                                     .all_links = all_links,
                                                     .min_mttc_years = years});
      EXPECT_EQ(result.rows.back().undetected_error_count, 0);
      EXPECT_EQ(result.reason, StressReason::expected_corruption);
      EXPECT_NEAR(
          result.break_even_ber.value_or(0) * std::sqrt(errors_per_year_and_ber_squared * years), 1,
          0.001);
      EXPECT_NEAR(result.corruption_estimate.value_or(StressResult::CorruptionEstimate{})
                          .undetected_per_second *
                      years * 365.25 * 86400,
                  1, 0.001);
    }
  }
}

TEST(StressCorruption, SimulatedUndetectedErrorsLowerBreakEvenBer) {
  const auto run_sweep = [](const Value& scenario) {
    return run_packet_stress({.input = scenario.with_override("workload.0.size=8 MiB"),
                              .link = Value::parse("[gpu0, gpu1]"),
                              .min_ber = 1e-8,
                              .max_ber = 1e-3,
                              .min_mttc_years = 0});
  };
  const StressResult strong_crc = run_sweep(make_triangle_scenario());
  const StressResult parity_bit = run_sweep(set_parity_crc(make_triangle_scenario()));
  EXPECT_THAT(strong_crc.reason, testing::AnyOf(StressReason::goodput, StressReason::retry_limit));
  EXPECT_EQ(parity_bit.reason, StressReason::silent_corruption);
  ASSERT_EQ(parity_bit.verdict, StressVerdict::found);
  EXPECT_LT(parity_bit.break_even_ber, strong_crc.break_even_ber);
  for (const StressRow& row : parity_bit.rows) {
    EXPECT_TRUE(row.undetected_error_count == 0 || row.ber > parity_bit.break_even_ber) << row.ber;
  }
}

TEST(StressCorruption, RetryLimitDecidesForRequiredLinkWithoutMttcLimit) {
  const StressResult result =
      run_packet_stress({.input = make_pair_scenario().with_override("workload.0.size=64 KiB"),
                         .min_ber = 1e-5,
                         .max_ber = 1e-3,
                         .min_mttc_years = 0});
  EXPECT_EQ(result.verdict, StressVerdict::found);
  EXPECT_EQ(result.reason, StressReason::retry_limit);
}

}  // namespace
}  // namespace flitwise

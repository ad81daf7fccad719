// Complete scenarios with latency-bound transfers, bursts and failing links, at `flow` and
// `packet`.
#include <gtest/gtest.h>

#include <string>
#include <vector>

#include "support/scenarios.hpp"

namespace flitwise {
namespace {

std::vector<LinkId> list_lost_links(const RunResult& run) {
  std::vector<LinkId> links;
  for (const LinkEvent& event : run.fabric.events) {
    if (event.lost) links.push_back(event.link);
  }
  return links;
}

/// `tolerance` is relative to the duration at `packet`.
void expect_same_time_and_lost_links(const std::string& yaml, double tolerance,
                                     const std::vector<LinkId>& expected_links) {
  const RunResult flow_run = simulate_yaml("fidelity: flow\n" + yaml);
  const RunResult packet_run = simulate_yaml("fidelity: packet\n" + yaml);
  ASSERT_EQ(flow_run.failure + packet_run.failure, "");
  EXPECT_NEAR(to_ns(flow_run.time) / to_ns(packet_run.time), 1, tolerance);
  EXPECT_EQ(list_lost_links(flow_run), expected_links);
  EXPECT_EQ(list_lost_links(packet_run), expected_links);
}

TEST(FlowScenarios, OneOutstandingReadTakesOneRoundTrip) {
  expect_same_time_and_lost_links(R"(
topology: dgx-h100
workload: [{op: read, from: gpu0, to: gpu1, size: 4, outstanding: 1}]
)",
                                  0.005, {});
}

TEST(FlowScenarios, BurstBehindFecCausesOneReplay) {
  expect_same_time_and_lost_links(R"(
topology: {generate: full-mesh, size: 2, gpu: h100, protocol: pcie6}
errors: {bursts: {rate: 1e-5, bits: 200}}
workload: [{op: write, from: gpu0, to: gpu1, size: 4 MiB}]
)",
                                  0.05, {});
}

TEST(FlowScenarios, FailingLinkGoesDownInsteadOfThrottlingItsStripe) {
  const std::string header = R"(
topology: dgx-h100
errors: {links: [{link: [gpu0, nvswitch0], index: 0, ber: 4e-3}]}
)";
  expect_same_time_and_lost_links(
      header + "workload: [{op: all_gather, size: 32 MiB, algorithm: ring, fold: false}]", 0.05,
      {0});
  expect_same_time_and_lost_links(header + R"(workload:
  - {op: write, from: gpu0, to: gpu1, size: 64 MiB}
  - {op: write, from: gpu1, to: gpu0, size: 64 MiB}
)",
                                  0.05, {0});
}

}  // namespace
}  // namespace flitwise

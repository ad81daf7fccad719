// The flow engine's model of errors and of the retry limit, against the packet engine.
#include <gtest/gtest.h>

#include <array>
#include <cstdint>
#include <memory>

#include "flitwise/fabric/channel_params.hpp"
#include "flitwise/fabric/tests/fabric_fixture.hpp"

namespace flitwise {
namespace {

struct ErrorOutcome {
  double down_fraction = 0;  ///< the fraction of the seeds in which the link went down
  double duration_ns = 0;    ///< the mean over the seeds
};

ErrorOutcome run_with_errors(const std::shared_ptr<const Machine>& machine, Fidelity fidelity,
                             const ErrorRule& rule, Bytes bytes) {
  const std::uint64_t seed_count = fidelity == Fidelity::flow ? 1 : 3;
  ErrorOutcome outcome;
  for (std::uint64_t seed = 0; seed < seed_count; ++seed) {
    FabricFixture fixture(machine, {.fidelity = fidelity, .seed = seed, .errors = {rule}});
    fixture.add_transfer({.from = 0, .to = 1, .bytes = bytes});
    outcome.down_fraction += fixture.run_simulation().channels[0].down;
    outcome.duration_ns += to_ns(fixture.end_time);
  }
  outcome.down_fraction /= static_cast<double>(seed_count);
  outcome.duration_ns /= static_cast<double>(seed_count);
  return outcome;
}

/// Expects the link to go down in both engines or in neither. Returns the ratio of the durations.
double expect_link_state(const char* protocol, const ErrorRule& rule, Bytes bytes, bool is_down) {
  SCOPED_TRACE(testing::Message() << protocol << ", mean BER " << rule.model.get_mean_ber(1) << ", "
                                  << bytes << " B");
  const auto machine = make_linked_pair(protocol);
  const ErrorOutcome flow_outcome = run_with_errors(machine, Fidelity::flow, rule, bytes);
  const ErrorOutcome packet_outcome = run_with_errors(machine, Fidelity::packet, rule, bytes);
  EXPECT_EQ(packet_outcome.down_fraction > 0.5, is_down);
  EXPECT_EQ(flow_outcome.down_fraction > 0.5, is_down);
  return flow_outcome.duration_ns / packet_outcome.duration_ns;
}

/// Each CRC span with and without FEC, and raw BERs on both sides of the retry limit.
constexpr struct {
  const char* protocol;
  double survivable_ber;
  double fatal_ber;
} retry_limit_cases[] = {
    {"nvlink1", 1e-4, 1e-3},
    {"nvlink4", 2.2e-3, 4e-3},
    {"pcie4", 2e-4, 1.5e-3},
    {"ib-ndr", 1.8e-3, 3e-3},
    {"pcie6", 4e-4, 2e-3},
    {"ualink200", 2.5e-3, 4e-3},
    {"{extend: nvlink1, crc: {span: frame, frame: 256 B}, replay: {naks: true}}", 1e-4, 1e-3}};

TEST(FlowErrors, GoodputAndLinkStateMatchPacketEngineBelowRetryLimit) {
  for (const auto& [protocol, ber, fatal_ber] : retry_limit_cases) {
    const ErrorModel models[] = {{.ber = ber},
                                 {.ber = ber, .lane = 0},
                                 {.bursts = {{1e-5, 200}}},
                                 {.bursts = {{5e-5, 40}}},
                                 {.gilbert_elliott = {{1e5, 200}}},
                                 {.gilbert_elliott = {{2e5, 4e4, 5e-3}}}};
    for (const ErrorModel& model : models) {
      EXPECT_NEAR(expect_link_state(protocol, {{}, model}, 512 << 10, /*is_down=*/false), 1, 0.2)
          << protocol << ", model " << &model - models;
    }
    // Goodput is too sensitive to the error rate to compare this close to the retry limit.
    expect_link_state(protocol, {{}, {.ber = 2 * ber, .lane = 0}}, 512 << 10, /*is_down=*/false);
  }
}

TEST(FlowErrors, LinkGoesDownInBothEnginesAboveRetryLimit) {
  for (const auto& [protocol, survivable_ber, ber] : retry_limit_cases) {
    const ErrorModel models[] = {{.ber = ber},
                                 {.ber = 20 * ber, .lane = 0},
                                 {.bursts = {{2e-3, 40}}},
                                 {.gilbert_elliott = {{1e5, 1e8, 5e-3}}}};
    for (const ErrorModel& model : models)
      expect_link_state(protocol, {{0}, model}, 512 << 10, /*is_down=*/true);
  }
}

TEST(FlowErrors, ChannelThatCarriesOnlyAcksToleratesHigherBer) {
  // NVLink 1 returns only link-level acks, and NVLink 3 and 4 also return write acks of one flit.
  const ChannelId reverse_channel = 1;
  expect_link_state("nvlink1", {{reverse_channel}, {.ber = 1e-2}}, 64 << 10, /*is_down=*/false);
  expect_link_state("nvlink1", {{reverse_channel}, {.ber = 0.2}}, 64 << 10, /*is_down=*/true);
  expect_link_state("nvlink3", {{reverse_channel}, {.ber = 1e-3}}, 64 << 10, /*is_down=*/false);
  expect_link_state("nvlink3", {{reverse_channel}, {.ber = 2e-2}}, 64 << 10, /*is_down=*/true);
  expect_link_state("nvlink4", {{reverse_channel}, {.ber = 4e-3}}, 64 << 10, /*is_down=*/false);
  expect_link_state("nvlink4", {{reverse_channel}, {.ber = 2e-2}}, 64 << 10, /*is_down=*/true);
}

TEST(FlowErrors, ShortTransferCompletesBeforeRetryLimit) {
  // A replay fails with probability 1 - (1 - 4.5e-4)^(35 * 128) = 0.87, and 32 in a row with 0.01.
  const ErrorRule marginal_errors{{0}, {.ber = 4.5e-4}};
  expect_link_state("nvlink1", marginal_errors, 1 << 10, /*is_down=*/false);
  expect_link_state("nvlink1", marginal_errors, 1 << 20, /*is_down=*/true);
  // A short packet passes where a full one does not.
  expect_link_state("nvlink1", {{0}, {.ber = 2e-3}}, 4, /*is_down=*/false);
  expect_link_state("nvlink1", {{0}, {.ber = 2e-3}}, 256, /*is_down=*/true);
}

TEST(FlowErrors, ShortStripedTransferWaitsForItsLossyLink) {
  const auto machine =
      parse_machine("{generate: full-mesh, size: 2, gpu: p100, protocol: nvlink1, count: 3}");
  for (const double ber : {2e-4, 1e-2}) {
    const ErrorRule rule{{0}, {.ber = ber}};
    const ErrorOutcome actual = run_with_errors(machine, Fidelity::flow, rule, 8 << 10);
    const ErrorOutcome expected = run_with_errors(machine, Fidelity::packet, rule, 8 << 10);
    EXPECT_EQ(actual.down_fraction, expected.down_fraction) << ber;
    // The replay cost is that of a saturated link, which overestimates it for a few packets.
    EXPECT_GT(actual.duration_ns / expected.duration_ns, 0.8) << ber;
    EXPECT_LT(actual.duration_ns / expected.duration_ns, 2.5) << ber;
  }
}

TEST(ErrorImpact, IsNegligibleAtDefaultBerAndMatchesClosedFormAtLowBer) {
  for (const auto& [protocol, survivable_ber, fatal_ber] : retry_limit_cases) {
    const ChannelParams params(make_linked_pair(protocol)->topology(), 0);
    const auto compute_impact = [&](double ber) {
      const std::array errors{ErrorModel{.ber = ber}};
      return compute_error_impact(params, errors, errors);
    };
    EXPECT_LT(compute_impact(0).goodput_loss, 1e-12) << protocol;
    EXPECT_LT(compute_impact(params.link.protocol.ber).goodput_loss, 1e-4) << protocol;
    EXPECT_LT(compute_impact(params.link.protocol.ber).failures_per_second, 1e-12) << protocol;
    EXPECT_GT(compute_impact(fatal_ber).failures_per_second, 1e3) << protocol;
  }
  // Each error of NVLink 1 costs one replay timeout and between one and two packets of 17 flits.
  const ChannelParams params(make_linked_pair()->topology(), 0);
  const double errors_per_slot = 128 * 1e-9;
  const double loss =
      compute_error_impact(params, std::array{ErrorModel{.ber = 1e-9}}, {}).goodput_loss;
  EXPECT_NEAR(loss / errors_per_slot, static_cast<double>(params.link.timing.timeout) + 26, 9);
}

}  // namespace
}  // namespace flitwise

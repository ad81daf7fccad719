// Compares the packet engine with the cycle-accurate `FlitOracle` on random star topologies.
#include <gtest/gtest.h>

#include <format>
#include <string>
#include <vector>

#include "flitwise/fabric/tests/fabric_fixture.hpp"
#include "flitwise/fabric/tests/flit_oracle.hpp"

namespace flitwise {
namespace {

struct OracleCase {
  const char* name;
  const char* protocol;  ///< the value of `extend`, followed by any overriding keys
  int min_buffer_bytes;
  std::vector<double> bit_error_rates;
};

class FlitOracleEquivalence : public testing::TestWithParam<OracleCase> {};

/// Latencies have small distinct offsets to avoid simultaneous events, which the two models may
/// order differently.
std::shared_ptr<const Machine> make_random_star(const OracleCase& test_case, RandomStream& random) {
  const auto draw_buffer_bytes = [&] {
    return test_case.min_buffer_bytes + random.below(random.below(2) == 0 ? 600 : 6000);
  };
  const std::string protocol = std::format(
      "{{extend: {}, buffers: {{receive: {}, replay: {}}}, replay: {{retry_limit: 9999, "
      "timeout_margin: {} ns}}}}",
      test_case.protocol, draw_buffer_bytes(), draw_buffer_bytes(), random.below(30));
  const std::string hub =
      std::format("{{extend: h100, forwarding: {{latency: {} ps}}}}", random.below(4) * 4000 + 1);
  std::string links;
  for (int leaf = 1; leaf <= 3; ++leaf) {
    links += std::format("{{between: [gpu0, gpu{}], protocol: {}, latency: {} ps}},", leaf,
                         leaf == 1 ? "&protocol " + protocol : "*protocol",
                         random.below(12) * 4000 + 7 * leaf);
  }
  return parse_machine(std::format(
      "{{nodes: [{{name: gpu0, gpu: {}}}, {{name: 'gpu[1-3]', gpu: h100}}], links: [{}]}}", hub,
      links));
}

TEST_P(FlitOracleEquivalence, CompletionTimesAndChannelCountersAreEqual) {
  const OracleCase& test_case = GetParam();
  std::int64_t replay_count = 0;
  for (int trial = 0; trial < get_trial_count(12); ++trial) {
    SCOPED_TRACE(trial);
    RandomStream random(trial, test_case.name);
    const auto machine = make_random_star(test_case, random);
    const Ratio flit_period = machine->topology().get_protocol(0).get_flit_period();
    const double ber = test_case.bit_error_rates[trial % test_case.bit_error_rates.size()];
    const std::uint64_t seed = random.next();
    FabricFixture fixture(machine, {.seed = seed, .errors = {{{}, {.ber = ber}}}});
    FlitOracle oracle(machine->topology(), ber, seed);

    const std::uint64_t start_time_count = 1 + random.below(300);
    for (int i = 0; i < 100; ++i) {
      const auto source = static_cast<NodeId>(random.below(4));
      const Transfer transfer{.access = static_cast<Access>(random.below(3)),
                              .from = source,
                              .to = static_cast<NodeId>((source + 1 + random.below(3)) % 4),
                              .bytes = static_cast<Bytes>(1 + random.below(256)),
                              .address_extension = random.below(4) == 0};
      const Time start_time{static_cast<std::int64_t>(random.below(start_time_count)) * 4000 + 50};
      fixture.add_transfer(transfer, start_time);
      oracle.add_transfer(transfer, start_time);
    }

    const Slot slot_count = oracle.run_until_idle();
    fixture.run_simulation(Time{slot_count * flit_period.numerator / flit_period.denominator});
    ASSERT_FALSE(oracle.has_duplicate_delivery);
    for (std::size_t i = 0; i < oracle.completion_times.size(); ++i) {
      ASSERT_EQ(fixture.outcomes[i].completion_time.count(), oracle.completion_times[i].count())
          << "transfer " << i;
    }
    for (std::size_t id = 0; id < oracle.channels.size(); ++id) {
      for (const auto counter :
           {&ChannelReport::packets, &ChannelReport::flits, &ChannelReport::payload_bytes,
            &ChannelReport::bit_errors, &ChannelReport::crc_errors, &ChannelReport::replays,
            &ChannelReport::undetected_errors}) {
        ASSERT_EQ(fixture.report.channels[id].*counter, oracle.channels[id].*counter)
            << "channel " << id;
      }
    }
    replay_count += fixture.sum_channel_counter(&ChannelReport::replays);
  }
  EXPECT_GT(replay_count, 20);
}

// Each flit period divides 4 ns, so the latency and start time offsets never coincide.
INSTANTIATE_TEST_SUITE_P(
    PacketEngine, FlitOracleEquivalence,
    testing::Values(OracleCase{"nvlink", "nvlink1", 288, {0, 1e-5, 1e-4, 4e-4}},
                    OracleCase{"weak_crc", "nvlink1, crc: {polynomial: 0x7}", 288, {1e-4, 5e-4}},
                    OracleCase{"pcie", "pcie3, coding: 1", 280, {0, 1e-5, 1e-4, 4e-4}},
                    OracleCase{"frames",
                               "pcie3, coding: 1, crc: {span: frame, frame: 236 B}",
                               280,
                               {0, 1e-5, 1e-4, 2e-4}}),
    [](const auto& test) { return test.param.name; });

}  // namespace
}  // namespace flitwise

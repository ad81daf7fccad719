// Compares the packet engine on one or a few links with closed forms.
#include <gtest/gtest.h>

#include <chrono>
#include <format>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/fabric/packet/flit_clock.hpp"
#include "flitwise/fabric/tests/fabric_fixture.hpp"
#include "flitwise/link/link_timing.hpp"

namespace flitwise {
namespace {

constexpr Time nvlink1_flit_time{800};
/// 20 GB/s, with 16 payload flits in each packet of 17.
constexpr double nvlink1_write_GBps = 20 * 16 / 17.0;
constexpr Time one_millisecond = std::chrono::milliseconds{1};

double compute_goodput_GBps(const FabricFixture::Outcome& outcome) {
  return compute_GBps(outcome.stats.bytes, outcome.completion_time);
}

/// Returns the goodput of a saturating write from node 0 to node 1.
double measure_write_GBps(const std::shared_ptr<const Machine>& machine,
                          const FabricSettings& settings = {}, Time duration = one_millisecond) {
  FabricFixture fixture(machine, settings);
  const auto& write = fixture.add_transfer({.from = 0, .to = 1, .until = duration});
  fixture.run_simulation();
  return compute_goodput_GBps(write);
}

TEST(FlitClock, StartTimeIsExactAndConvertToSlotInvertsIt) {
  RandomStream random(1, "clock");
  for (const Ratio period : {Ratio{800, 1}, Ratio{8125, 32}, Ratio{2000, 59}, Ratio{7, 3}}) {
    const FlitClock clock(period, Time{}, 0);
    for (int i = 0; i < 2000; ++i) {
      const auto slot = static_cast<Slot>(1 + random.below(std::uint64_t{1} << random.below(50)));
      const Time start = clock.get_start_time(slot);
      ASSERT_EQ(start.count(), static_cast<std::int64_t>(__int128_t{slot} * period.numerator /
                                                         period.denominator));
      ASSERT_EQ(clock.convert_to_slot(start - Time{1}), slot);
      ASSERT_EQ(clock.convert_to_slot(start), slot);
      ASSERT_EQ(clock.convert_to_slot(start + Time{1}), slot + 1);
    }
  }
}

TEST(NvLink, ReadOf64BytesUsesOneRequestFlitAndFiveResponseFlits) {
  FabricFixture fixture(make_linked_pair("nvlink1", "40 ns"), {});
  const auto& read =
      fixture.add_transfer({.access = Access::read, .from = 0, .to = 1, .bytes = 64});
  const FabricReport& report = fixture.run_simulation();
  EXPECT_EQ(report.channels[1].flits, 1);
  EXPECT_EQ(report.channels[0].flits, 5);
  // The CRC of the response payload arrives in the null flit that follows it.
  EXPECT_EQ(read.completion_time, (1 + 5 + 1) * nvlink1_flit_time + Time{2 * 40'000});
}

TEST(NvLink, AddressExtensionAndByteEnablesAddOneFlitEach) {
  const auto count_sent_flits = [](Transfer transfer) {
    transfer.to = 1;
    FabricFixture fixture(make_linked_pair(), {});
    fixture.add_transfer(transfer);
    return fixture.run_simulation().channels[0].flits;
  };
  EXPECT_EQ(count_sent_flits({.bytes = 256, .address_extension = true}), 18);
  EXPECT_EQ(count_sent_flits({.bytes = 128, .address_extension = true, .byte_enables = true}), 11);
  EXPECT_EQ(count_sent_flits({.bytes = 256, .byte_enables = true}), 2 * 10);
}

TEST(NvLink, ReadEfficiencyMatchesPublishedValues) {
  for (const int payload : {32, 64, 128, 256}) {
    for (const int direction_count : {1, 2}) {
      FabricFixture fixture(make_linked_pair(), {});
      Transfer transfer{.access = Access::read,
                        .from = 0,
                        .to = 1,
                        .until = 10 * one_millisecond,
                        .payload = payload};
      const auto& read = fixture.add_transfer(transfer);
      if (direction_count == 2) {
        std::swap(transfer.from, transfer.to);
        fixture.add_transfer(transfer);
      }
      fixture.run_simulation();
      EXPECT_NEAR(compute_goodput_GBps(read) / 20, payload / (payload + 16.0 * direction_count),
                  0.001);
    }
  }
}

TEST(Pcie, WriteGoodputIncludesHeaderAndControlPacketOverhead) {
  EXPECT_NEAR(measure_write_GBps(make_linked_pair("pcie3")),
              16 * 128 / 130.0 * 256 / (256 + 24 + 16 / 4.0), 0.01);
}

TEST(Buffers, BufferBelowBandwidthDelayProductLimitsGoodput) {
  // 10 packets per round trip of 2 us, 17 flits of serialization and one flit per CRC check.
  const double expected_GBps = 10 * 256 / (2000 + 19 * 0.8);
  for (const char* buffer : {"receive", "replay"}) {
    const auto machine = make_linked_pair(
        std::format("{{extend: nvlink1, buffers: {{{}: 2720 B}}}}", buffer), "1 us");
    FabricFixture fixture(machine, {});
    const auto& write = fixture.add_transfer({.from = 0, .to = 1, .until = 10 * one_millisecond});
    const TimeSplit time = fixture.run_simulation().channels[0].time;
    EXPECT_NEAR(compute_goodput_GBps(write), expected_GBps, 0.001);
    EXPECT_NEAR(time.payload, expected_GBps / 20, 0.001);
    EXPECT_NEAR(time.credit_stall, 1 - expected_GBps / 20 * 17 / 16, 0.001);
  }
}

TEST(Arbitration, ReadsAndWritesGetEqualBandwidth) {
  FabricFixture fixture(make_linked_pair(), {});
  const auto& write = fixture.add_transfer({.from = 0, .to = 1, .until = one_millisecond});
  const auto& read =
      fixture.add_transfer({.access = Access::read, .from = 0, .to = 1, .until = one_millisecond});
  fixture.run_simulation();
  EXPECT_NEAR(compute_goodput_GBps(write), nvlink1_write_GBps / 2, 0.1);
  EXPECT_NEAR(compute_goodput_GBps(read), nvlink1_write_GBps / 2, 0.1);
}

TEST(MemoryPort, BandwidthBelowLinkRateLimitsGoodput) {
  const auto machine = parse_machine(
      "{nodes: [{name: a, gpu: p100}, {name: b, gpu: {extend: p100, memory: {bandwidth: 7 GB/s}}}],"
      " links: [{between: [a, b], protocol: nvlink1, count: 2}]}");
  EXPECT_NEAR(measure_write_GBps(machine), 7, 0.01);
}

TEST(Replay, GoodputMatchesGoBackNClosedForm) {
  for (const char* latency : {"10 ns", "1 us"}) {
    const auto machine =
        make_linked_pair("{extend: nvlink1, buffers: {receive: 64 KiB, replay: 64 KiB}}", latency);
    const Topology& topology = machine->topology();
    for (const double ber : {1e-9, 1e-7, 1e-6, 1e-5}) {
      const double efficiency = compute_go_back_n_efficiency(topology.get_protocol(0),
                                                             topology.links[0].latency, 17, ber);
      const double goodput_GBps =
          measure_write_GBps(machine, {.errors = {{{}, {.ber = ber}}}}, 20 * one_millisecond);
      EXPECT_NEAR(goodput_GBps / (nvlink1_write_GBps * efficiency), 1, 0.03)
          << latency << " " << ber;
    }
  }
}

TEST(Replay, OneHourAtDefaultBerHasOneReplayPerBitError) {
  FabricFixture fixture(make_linked_pair(), {});
  const Time one_hour = std::chrono::hours{1};
  const auto& forward_write = fixture.add_transfer({.from = 0, .to = 1, .until = one_hour});
  fixture.add_transfer({.from = 1, .to = 0, .until = one_hour});
  const FabricReport& report = fixture.run_simulation();
  const std::int64_t bit_error_count = fixture.sum_channel_counter(&ChannelReport::bit_errors);
  // Two directions of 160 Gb/s at a BER of 1e-12 have one error per 3.125 s on average.
  EXPECT_NEAR(bit_error_count, 3600 / 3.125, 120);
  EXPECT_EQ(fixture.sum_channel_counter(&ChannelReport::replays), bit_error_count);
  EXPECT_EQ(report.bytes_delivered, report.bytes_sent);
  EXPECT_NEAR(compute_goodput_GBps(forward_write), nvlink1_write_GBps, 1e-4);
}

TEST(Replay, ExceededRetryLimitFailsLinkAndSetsStallReason) {
  FabricFixture fixture(make_linked_pair(), {.errors = {{{}, {.ber = 1e-2}}}});
  fixture.add_transfer({.from = 0, .to = 1, .bytes = 1 << 20});
  EXPECT_TRUE(fixture.run_simulation().channels[0].down);
  EXPECT_TRUE(fixture.stall_reason.contains("retry limit")) << fixture.stall_reason;
}

TEST(SilentCorruption, MultipleOfCrcPolynomialIsDeliveredAndCounted) {
  std::vector<std::int64_t> flipped_bits;
  for (const int exponent : {25, 24, 22, 21, 20, 17, 13, 12, 8, 5, 4, 3, 1, 0})
    flipped_bits.push_back(300 - exponent);
  for (const Fidelity fidelity : {Fidelity::bit, Fidelity::packet}) {
    FabricFixture fixture(make_linked_pair(),
                          {.fidelity = fidelity, .flips = {{0, Time{}, flipped_bits}}});
    fixture.add_transfer({.from = 0, .to = 1, .bytes = 4096});
    const FabricReport& report = fixture.run_simulation();
    EXPECT_EQ(report.channels[0].undetected_errors, 1);
    EXPECT_EQ(report.channels[0].replays, 0);
    EXPECT_EQ(report.bytes_corrupt, 256);
  }
}

TEST(Faults, LaneReductionAndOutageReduceGoodputProportionally) {
  const auto measure_GBps_with_fault = [](Fault fault) {
    fault.at = one_millisecond / 2;
    fault.links = {0};
    return measure_write_GBps(make_linked_pair(), {.faults = {fault}});
  };
  EXPECT_NEAR(measure_GBps_with_fault({.action = Fault::Action::set_lanes, .lanes = 2}),
              nvlink1_write_GBps * (0.5 + 0.5 / 4), 0.01);
  EXPECT_NEAR(
      measure_GBps_with_fault({.action = Fault::Action::retrain, .outage = one_millisecond / 10}),
      nvlink1_write_GBps * 0.9, 0.01);
}

TEST(Faults, Dgx1TransferIsReroutedAfterAnySingleNvLinkFailure) {
  const auto machine = parse_machine("dgx1-p100");
  const Topology& topology = machine->topology();
  for (LinkId link = 0; link < topology.links.size(); ++link) {
    if (topology.get_protocol(link).role != LinkRole::fabric) continue;
    const NodeId source = topology.get_source(2 * link);
    const NodeId destination = topology.get_target(2 * link);
    FabricFixture fixture(
        machine, {.fidelity = Fidelity::bit, .faults = {{.at = Time{1'000'000}, .links = {link}}}});
    const auto& write = fixture.add_transfer({.from = source, .to = destination, .bytes = 50'000});
    fixture.run_simulation();
    EXPECT_EQ(write.stats.bytes, 50'000);
    const std::string& detour = write.stats.detour;
    EXPECT_TRUE(detour.starts_with(topology.nodes[source].name)) << detour;
    EXPECT_TRUE(detour.contains(topology.nodes[destination].name)) << detour;
  }
}

}  // namespace
}  // namespace flitwise

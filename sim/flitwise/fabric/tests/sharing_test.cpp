// Compares link sharing in the packet engine with closed forms.
#include <gtest/gtest.h>

#include <chrono>
#include <cstdint>
#include <format>
#include <memory>
#include <string>

#include "flitwise/fabric/tests/fabric_fixture.hpp"

namespace flitwise {
namespace {

constexpr Time sharing_duration = std::chrono::microseconds{200};
/// NVLink 1 has a raw rate of 20 GB/s, and a write has 16 payload flits and one header flit.
constexpr double nvlink1_write_limit_GBps = 20.0 * 16 / 17;

std::shared_ptr<const Machine> make_sharing_star(int gpu_count,
                                                 const std::string& protocol = "nvlink1") {
  return parse_machine(
      std::format("{{generate: star, size: {}, gpu: h100, protocol: {}}}", gpu_count, protocol));
}

double compute_measured_GBps(const FabricFixture::Outcome& outcome) {
  return compute_GBps(outcome.stats.measured_bytes, sharing_duration);
}

void add_timed_transfer(FabricFixture& fixture, Transfer transfer) {
  transfer.until = sharing_duration;
  fixture.add_transfer(transfer).stats.measure_until = sharing_duration;
}

TEST(LinkSharing, InputsOfCongestedOutputGetEqualBandwidth) {
  for (const NodeId sender_count : {3, 20}) {
    FabricFixture fixture(make_sharing_star(static_cast<int>(sender_count) + 1), {});
    for (NodeId from = 1; from <= sender_count; ++from) {
      add_timed_transfer(fixture, {.from = from, .to = 0});
    }
    fixture.run_simulation();
    for (const FabricFixture::Outcome& outcome : fixture.outcomes) {
      EXPECT_NEAR(compute_measured_GBps(outcome) * sender_count / nvlink1_write_limit_GBps, 1,
                  0.01);
    }
  }
}

TEST(LinkSharing, BidirectionalReadsOverParallelLinksGetEqualBandwidth) {
  FabricFixture fixture(make_linked_pair("nvlink1, count: 3"), {});
  for (const NodeId from : {0, 1}) {
    add_timed_transfer(fixture, {.access = Access::read, .from = from, .to = 1 - from});
  }
  fixture.run_simulation();
  for (const FabricFixture::Outcome& outcome : fixture.outcomes) {
    EXPECT_NEAR(compute_measured_GBps(outcome) / (3 * 20.0 * 16 / 18), 1, 0.01);
  }
}

TEST(LinkSharing, AllToAllWritesDoNotStarveAcks) {
  FabricFixture fixture(make_sharing_star(8, "{extend: nvlink1, packet: {posted_writes: false}}"),
                        {});
  for (NodeId from = 0; from < 8; ++from) {
    for (NodeId offset = 1; offset < 8; ++offset) {
      add_timed_transfer(fixture, {.from = from, .to = (from + offset) % 8});
    }
  }
  fixture.run_simulation();
  for (const FabricFixture::Outcome& outcome : fixture.outcomes) {
    EXPECT_NEAR(compute_measured_GBps(outcome) * 7 / (20.0 * 16 / 18), 1, 0.02);
  }
}

/// Nodes 0 and 1 send to each other.
class TwoNodeDestinations final : public Destinations {
 public:
  NodeId pick(NodeId from, std::int64_t /*index*/, RandomStream& /*random*/) const override {
    return 1 - from;
  }
};

/// `load` is the offered rate per source as a fraction of `nvlink1_write_limit_GBps`.
Traffic make_two_source_traffic(const Destinations& destinations, double load, Time end_time) {
  return {.sources = {0, 1},
          .destinations = &destinations,
          .rate = Rate::from_bytes_per_second(load * nvlink1_write_limit_GBps * 1e9),
          .payload = 256,
          .until = end_time};
}

TEST(LinkSharing, PoissonTrafficLatencyMatchesMD1Queue) {
  const TwoNodeDestinations destinations;
  for (const double load : {0.1, 0.5, 0.7}) {
    FabricFixture fixture(make_linked_pair("nvlink1", "40 ns"), {});
    const auto& outcome =
        fixture.add_transfer(make_two_source_traffic(destinations, load, 10 * sharing_duration));
    fixture.run_simulation();
    // Half a flit period of clock alignment, the M/D/1 queueing delay, 17 packet flits, and the
    // next flit, which carries their CRC. A flit period is 800 ps.
    const double flit_periods = 0.5 + 17 * load / (2 * (1 - load)) + 18;
    EXPECT_NEAR(outcome.stats.latency.mean().count(), 40'000 + 800 * flit_periods,
                20 * flit_periods);
    EXPECT_FALSE(outcome.stats.saturated);
  }
}

TEST(LinkSharing, SourceBacklogDrainsAfterOutage) {
  const TwoNodeDestinations destinations;
  const Fault outage{.at = sharing_duration,
                     .action = Fault::Action::retrain,
                     .links = {0},
                     .outage = sharing_duration};
  FabricFixture fixture(make_linked_pair(), {.faults = {outage}});
  const auto& outcome =
      fixture.add_transfer(make_two_source_traffic(destinations, 0.5, 5 * sharing_duration));
  fixture.run_simulation();
  EXPECT_NEAR(compute_GBps(outcome.stats.bytes, 5 * sharing_duration) / nvlink1_write_limit_GBps, 1,
              0.015);
  EXPECT_NEAR(to_seconds(outcome.stats.latency.max()) / to_seconds(sharing_duration), 1, 0.01);
}

/// Each of nodes 0 to 3 sends uniformly to the other three.
class FourNodeUniformDestinations final : public Destinations {
 public:
  NodeId pick(NodeId from, std::int64_t /*index*/, RandomStream& random) const override {
    return (from + 1 + static_cast<NodeId>(random.below(3))) % 4;
  }
};

TEST(LinkSharing, TrafficContinuesBetweenReachableGpus) {
  const FourNodeUniformDestinations destinations;
  Traffic traffic = make_two_source_traffic(destinations, 0.5, 2 * sharing_duration);
  traffic.sources = {0, 1, 2, 3};
  FabricFixture fixture(make_sharing_star(4), {.faults = {{.links = {3}}}});
  const auto& outcome = fixture.add_transfer(traffic);
  fixture.run_simulation();
  EXPECT_TRUE(fixture.stall_reason.starts_with("no route"));
  // Three sources at load 0.5 each reach two of their three destinations: 3 * 0.5 * 2/3 = 1.
  EXPECT_NEAR(compute_GBps(outcome.stats.bytes, traffic.until) / nvlink1_write_limit_GBps, 1, 0.02);
}

TEST(LinkSharing, PermanentlyDisconnectedTrafficTerminatesEarly) {
  const TwoNodeDestinations destinations;
  FabricFixture fixture(make_linked_pair(), {.errors = {{{}, {.ber = 1e-2}}}});
  fixture.add_transfer(make_two_source_traffic(destinations, 0.5, std::chrono::hours{1}));
  fixture.run_simulation();
  EXPECT_TRUE(fixture.stall_reason.starts_with("no route"));
  EXPECT_LT(fixture.end_time, sharing_duration);
}

}  // namespace
}  // namespace flitwise

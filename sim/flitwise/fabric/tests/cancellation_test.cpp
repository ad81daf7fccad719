// Tests of transfer cancellation in the packet engine, and of the link health observers.
#include <gtest/gtest.h>

#include <chrono>
#include <format>
#include <string>
#include <vector>

#include "flitwise/fabric/tests/fabric_fixture.hpp"

namespace flitwise {
namespace {

constexpr Time cancellation_time = std::chrono::microseconds{100};

void schedule_cancellation(FabricFixture& fixture, CancellationToken& token) {
  fixture.get_scheduler().at(cancellation_time, [&] {
    token.is_requested = true;
    fixture.get_fabric().apply_cancellations();
  });
}

TEST(PacketCancellation, TransferCompletesWhenItsPacketsHaveDrained) {
  for (const Access access : {Access::write, Access::acked_write, Access::read}) {
    std::vector<std::string> results;
    for (const Fidelity fidelity : {Fidelity::packet, Fidelity::bit}) {
      FabricFixture fixture(make_linked_pair(), {.fidelity = fidelity});
      CancellationToken token;
      const auto& outcome = fixture.add_transfer(
          {.access = access, .from = 0, .to = 1, .bytes = 1 << 30, .cancellation = &token});
      schedule_cancellation(fixture, token);
      const FabricReport& report = fixture.run_simulation();
      // NVLink 1 sends 256 B in 17 flits of 0.8 ns.
      EXPECT_NEAR(outcome.stats.bytes, to_ns(outcome.completion_time) / (17 * 0.8) * 256, 4096);
      EXPECT_GT(outcome.completion_time, cancellation_time);
      EXPECT_LT(outcome.completion_time, cancellation_time + std::chrono::microseconds{10});
      EXPECT_EQ(report.bytes_sent, report.bytes_delivered);
      results.push_back(fixture.format_results());
    }
    EXPECT_EQ(results[0], results[1]);
  }
}

TEST(PacketCancellation, TransferWithAnotherTokenContinues) {
  FabricFixture fixture(make_linked_pair(), {});
  CancellationToken token;
  const CancellationToken other_token;
  fixture.add_transfer({.from = 0, .to = 1, .bytes = 1 << 30, .cancellation = &token});
  const auto& other =
      fixture.add_transfer({.from = 0, .to = 1, .bytes = 1 << 22, .cancellation = &other_token});
  schedule_cancellation(fixture, token);
  fixture.run_simulation();
  EXPECT_EQ(other.stats.bytes, 1 << 22);
}

TEST(PacketCancellation, TransferWithoutRouteCompletesImmediately) {
  for (const Time failure_time : {Time{}, cancellation_time / 2}) {
    for (const Access access : {Access::write, Access::read}) {
      FabricFixture fixture(make_linked_pair(), {.fidelity = Fidelity::bit,
                                                 .faults = {{.at = failure_time, .links = {0}}}});
      CancellationToken token;
      const auto& outcome = fixture.add_transfer(
          {.access = access, .from = 0, .to = 1, .bytes = 1 << 30, .cancellation = &token});
      schedule_cancellation(fixture, token);
      const FabricReport& report = fixture.run_simulation();
      EXPECT_EQ(outcome.completion_time, cancellation_time);
      EXPECT_EQ(report.bytes_sent, report.bytes_delivered);
    }
  }
}

TEST(PacketCancellation, PacketsDroppedAfterCancellationAreDiscarded) {
  FabricFixture fixture(make_linked_pair(),
                        {.faults = {{.at = cancellation_time + Time{1}, .links = {0}}}});
  CancellationToken token;
  const auto& outcome = fixture.add_transfer(
      {.access = Access::read, .from = 0, .to = 1, .bytes = 1 << 30, .cancellation = &token});
  schedule_cancellation(fixture, token);
  fixture.run_simulation();
  EXPECT_LT(outcome.completion_time, cancellation_time + std::chrono::microseconds{1});
  EXPECT_EQ(outcome.stats.reissued_bytes, 0);
}

TEST(PacketCancellation, PacingTimerDoesNotDelayCompletionOrAffectNextTransfer) {
  FabricFixture fixture(make_linked_pair(), {});
  CancellationToken token;
  // One packet of 256 B per 256 us.
  Transfer transfer{.from = 0, .to = 1, .bytes = 1024, .cancellation = &token};
  transfer.rate_limit = Rate::from_bytes_per_second(1e6);
  const auto& cancelled = fixture.add_transfer(transfer);
  transfer.cancellation = nullptr;
  const auto& next = fixture.add_transfer(transfer, 2 * cancellation_time);
  schedule_cancellation(fixture, token);
  fixture.run_simulation();
  EXPECT_EQ(cancelled.completion_time, cancellation_time);
  EXPECT_EQ(cancelled.stats.bytes, 256);
  EXPECT_NEAR(to_ns(next.completion_time - 2 * cancellation_time), 3 * 256'000, 100);
}

TEST(PacketCancellation, TransferWithRequestedTokenSendsNothing) {
  FabricFixture fixture(make_linked_pair(), {});
  const CancellationToken token{.is_requested = true};
  const auto& outcome = fixture.add_transfer(
      {.from = 0, .to = 1, .bytes = 4096, .cancellation = &token}, cancellation_time);
  EXPECT_EQ(fixture.run_simulation().bytes_sent, 0);
  EXPECT_EQ(outcome.completion_time, cancellation_time);
}

TEST(HealthObservers, RunOncePerChangeInRegistrationOrderInBothEngines) {
  const auto machine = parse_machine("{generate: ring, size: 4, gpu: p100, protocol: nvlink1}");
  const FabricSettings settings{
      .faults = {{.at = Time{10}, .links = {0, 1}},
                 {.at = Time{20}, .action = Fault::Action::retrain, .links = {2}},
                 {.at = Time{30}, .action = Fault::Action::set_lanes, .links = {2}, .lanes = 4},
                 {.at = Time{40}, .action = Fault::Action::restore, .links = {0}}}};
  for (const auto make_fabric : {make_packet_fabric, make_flow_fabric}) {
    Scheduler scheduler;
    const auto fabric = make_fabric(*machine, scheduler, settings);
    LinkStates& link_states = fabric->get_link_states();
    std::string calls;
    const auto record_call = [&](char name) {
      calls += std::format("{}{} ", name, scheduler.now().count());
    };
    LinkStates::ObserverId second_id = 0;
    LinkStates::ObserverId third_id = 0;
    link_states.add_health_observer([&] { record_call('a'); });
    second_id = link_states.add_health_observer([&] {
      if (scheduler.now() == Time{30}) {
        link_states.remove_health_observer(second_id);
        link_states.remove_health_observer(third_id);
      }
      record_call('b');
    });
    third_id = link_states.add_health_observer([&] { record_call('c'); });
    while (scheduler.run_next_event()) {
    }
    EXPECT_EQ(calls, "a10 b10 c10 a30 b30 a40 ");
  }
}

TEST(HealthObservers, CanCancelTransferWhenLinkReachesRetryLimit) {
  FabricFixture fixture(make_linked_pair(), {.errors = {{{}, {.ber = 1e-2}}}});
  CancellationToken token;
  const auto& outcome =
      fixture.add_transfer({.from = 0, .to = 1, .bytes = 1 << 20, .cancellation = &token});
  fixture.get_fabric().get_link_states().add_health_observer([&] {
    token.is_requested = true;
    fixture.get_fabric().apply_cancellations();
  });
  const FabricReport& report = fixture.run_simulation();
  ASSERT_EQ(report.events.size(), 1);
  EXPECT_EQ(outcome.completion_time, report.events[0].at);
}

}  // namespace
}  // namespace flitwise

// `Fabric::apply_cancellations` in the flow engine and for relayed transfers.
#include <gtest/gtest.h>

#include <chrono>

#include "flitwise/fabric/relay.hpp"
#include "flitwise/fabric/tests/fabric_fixture.hpp"

namespace flitwise {
namespace {

class FlowCancellation : public testing::Test {
 protected:
  /// NVLink 1 carries 16 payload flits in 17, at 20 bytes per nanosecond.
  static constexpr double bytes_per_ns = 20.0 * 16 / 17;
  static constexpr Bytes transfer_bytes = 1 << 20;
  static constexpr Time cancel_time = std::chrono::microseconds{10};
  static constexpr double link_latency_ns = 50;

  void schedule_cancellation(FabricFixture& fixture, Time time = cancel_time) {
    fixture.get_scheduler().at(time, [this, &fixture] {
      token_.is_requested = true;
      fixture.get_fabric().apply_cancellations();
    });
  }

  CancellationToken token_;
  Transfer transfer_{.from = 0, .to = 1, .bytes = transfer_bytes, .cancellation = &token_};
};

TEST_F(FlowCancellation, CompletesAfterOneLatencyAndReleasesItsBandwidth) {
  FabricFixture fixture(make_linked_pair(), {.fidelity = Fidelity::flow});
  const auto& cancelled = fixture.add_transfer(transfer_);
  const auto& other = fixture.add_transfer({.from = 0, .to = 1, .bytes = transfer_bytes});
  schedule_cancellation(fixture);
  const FabricReport& report = fixture.run_simulation();

  const double expected_bytes = to_ns(cancel_time) * bytes_per_ns / 2;
  EXPECT_NEAR(static_cast<double>(cancelled.stats.bytes), expected_bytes, 256);
  EXPECT_NEAR(to_ns(cancelled.completion_time - cancel_time), link_latency_ns, 15);
  EXPECT_NEAR(to_ns(other.completion_time),
              (transfer_bytes + expected_bytes) / bytes_per_ns + link_latency_ns, 15);
  EXPECT_EQ(report.bytes_delivered, cancelled.stats.bytes + transfer_bytes);
}

TEST_F(FlowCancellation, EndsTransferBeforeItsDeadline) {
  FabricFixture fixture(make_linked_pair(), {.fidelity = Fidelity::flow});
  transfer_.until = 100 * cancel_time;
  const auto& outcome = fixture.add_transfer(transfer_);
  schedule_cancellation(fixture);
  fixture.run_simulation(200 * cancel_time);
  EXPECT_NEAR(to_ns(outcome.completion_time - cancel_time), link_latency_ns, 15);
  EXPECT_NEAR(static_cast<double>(outcome.stats.bytes), to_ns(cancel_time) * bytes_per_ns, 256);
}

TEST_F(FlowCancellation, CompletesTransferWithoutRouteImmediately) {
  for (const Time fault_time : {Time{}, cancel_time / 2}) {
    token_ = {};
    FabricFixture fixture(make_linked_pair(), {.fidelity = Fidelity::flow,
                                               .faults = {{.at = fault_time, .links = {0}}}});
    const auto& outcome = fixture.add_transfer(transfer_);
    schedule_cancellation(fixture);
    fixture.run_simulation();
    EXPECT_EQ(outcome.completion_time, cancel_time);
    EXPECT_NEAR(static_cast<double>(outcome.stats.bytes), to_ns(fault_time) * bytes_per_ns, 256);
    EXPECT_EQ(fixture.get_fabric().get_stall_reason(), "");
  }
}

TEST_F(FlowCancellation, TransferStartedWithRequestedTokenSendsNothing) {
  FabricFixture fixture(make_linked_pair(), {.fidelity = Fidelity::flow});
  token_.is_requested = true;
  const auto& outcome = fixture.add_transfer(transfer_, cancel_time);
  EXPECT_EQ(fixture.run_simulation().bytes_sent, 0);
  EXPECT_EQ(outcome.completion_time, cancel_time);
}

TEST_F(FlowCancellation, RelayedTransferStartsNoFurtherLeg) {
  const auto machine = parse_machine("{generate: ring, size: 6, gpu: p100, protocol: nvlink1}");
  const Time leg_duration = from_seconds(transfer_bytes / bytes_per_ns * 1e-9);
  for (const int completed_leg_count : {0, 1}) {
    token_ = {};
    FabricFixture fixture(machine, {.fidelity = Fidelity::flow});
    Time completion_time = never;
    start_relayed_transfer(fixture.get_fabric(), {Forwarding::around_gpus, {0, 1, 2, 3}}, transfer_,
                           [&] { completion_time = fixture.get_scheduler().now(); });
    const Time request_time = completed_leg_count * leg_duration + cancel_time;
    schedule_cancellation(fixture, request_time);
    const FabricReport& report = fixture.run_simulation(4 * leg_duration);
    EXPECT_NEAR(to_ns(completion_time - request_time), 30, 15);
    EXPECT_EQ(report.bytes_delivered, 0);
    EXPECT_EQ(report.memory_bytes[completed_leg_count + 2], 0);
  }
}

}  // namespace
}  // namespace flitwise

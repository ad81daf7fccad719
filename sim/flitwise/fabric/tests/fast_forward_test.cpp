// Verifies when fast-forward skips periods. random_runs_test.cpp verifies that skipping is exact.
#include <gtest/gtest.h>

#include <chrono>
#include <cstdint>
#include <string>

#include "flitwise/core/log.hpp"
#include "flitwise/fabric/tests/fabric_fixture.hpp"

namespace flitwise {
namespace {

constexpr std::int64_t long_write_packet_count = 50'000;
constexpr Transfer long_write{.from = 0, .to = 1, .bytes = 256 * long_write_packet_count};

/// Runs `fixture` at `level`, and returns what it logged.
std::string capture_fabric_log(FabricFixture& fixture, LogLevel level) {
  testing::internal::CaptureStderr();
  set_log_level(level);
  fixture.run_simulation();
  set_log_level(LogLevel::off);
  return testing::internal::GetCapturedStderr();
}

TEST(FastForward, LongWriteSkipsOnePeriodPerPacket) {
  FabricFixture fixture(make_linked_pair("nvlink1", "50 ns"), {});
  const auto& write = fixture.add_transfer(long_write);
  const FabricReport& report = fixture.run_simulation();
  // On one saturated link the state recurs after every packet. Only the start and the end of the
  // transfer are simulated.
  EXPECT_GT(report.skipped_period_count, long_write_packet_count * 99 / 100);
  EXPECT_LT(report.skipped_period_count, long_write_packet_count);
  // 17 flits of 800 ps per packet, one flit for the last CRC check, and the link latency.
  EXPECT_EQ(write.completion_time, Time{(17 * long_write_packet_count + 1) * 800 + 50'000});
}

TEST(FastForward, SkipsNoPeriodWhenDisabledOrAtBitFidelity) {
  for (const FabricSettings& settings :
       {FabricSettings{.fast_forward = false}, FabricSettings{.fidelity = Fidelity::bit}}) {
    FabricFixture fixture(make_linked_pair(), settings);
    fixture.add_transfer(long_write);
    const FabricReport& report = fixture.run_simulation();
    EXPECT_EQ(report.bytes_delivered, long_write.bytes);
    EXPECT_EQ(report.skipped_period_count, 0);
  }
}

TEST(PacketEngineLog, FastForwardJumpIsLoggedOnlyAtDebugLevel) {
  for (const LogLevel level : {LogLevel::debug, LogLevel::info}) {
    FabricFixture fixture(make_linked_pair(), {});
    fixture.add_transfer(long_write);
    const std::string log = capture_fabric_log(fixture, level);
    EXPECT_EQ(log.contains("periods of 13600 ps"), level == LogLevel::debug) << log;
  }
}

TEST(PacketEngineLog, RerouteIsLoggedAtInfoLevel) {
  const Fault link_failure{.at = std::chrono::microseconds{1}, .links = {0}};
  FabricFixture fixture(make_linked_pair("nvlink1, count: 2"), {.faults = {link_failure}});
  fixture.add_transfer(long_write);
  const std::string log = capture_fabric_log(fixture, LogLevel::info);
  EXPECT_TRUE(
      log.contains("reroute at " + format_time(link_failure.at) + ": 1 of 1 active jobs replanned"))
      << log;
}

}  // namespace
}  // namespace flitwise

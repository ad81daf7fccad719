#include "flitwise/study/efficiency/efficiency.hpp"

#include <gtest/gtest.h>

#include <string>

#include "flitwise/config/catalog.hpp"

namespace flitwise {
namespace {

constexpr double efficiency_tolerance = 0.002;  // 0.2 percentage points

TEST(Efficiency, NvLink1MatchesFlitOverheadFormula) {
  Runner runner;
  const auto rows = measure_efficiency(Value::of_text("nvlink1"), {}, runner).rows;
  ASSERT_EQ(rows.size(), 10U);
  for (const EfficiencyRow& row : rows) {
    const double data_flits = row.payload_bytes / 16.0;
    const int two_way_overhead_flits = row.op == "read" ? 2 : 1;
    EXPECT_NEAR(row.one_way, data_flits / (data_flits + 1), efficiency_tolerance);
    EXPECT_NEAR(row.two_way, data_flits / (data_flits + two_way_overhead_flits),
                efficiency_tolerance);
  }
}

TEST(Efficiency, WritesSaturateLinkOfEveryProtocol) {
  Runner runner;
  for (const std::string& name : list_built_in_names(CatalogKind::protocol)) {
    const auto [link, definition, rows] =
        measure_efficiency(Value::of_text(name), {Value::of_text("64 B")}, runner);
    const Protocol& protocol = link.protocol;
    const double wire_bytes =
        protocol.get_mean_flits({PacketKind::write, 64}) * protocol.flit_bytes;
    // `get_mean_flits` includes the control flits for reverse traffic, which one-way traffic omits,
    // so the payload fraction of `wire_bytes` is a lower bound.
    EXPECT_GE(rows[1].one_way, 64 / wire_bytes - efficiency_tolerance) << name;
    EXPECT_LE(rows[1].one_way, 64.0 / (64 + protocol.write_header_bytes) + efficiency_tolerance)
        << name;
    EXPECT_LT(rows[0].two_way, rows[0].one_way) << name;
  }
}

TEST(Efficiency, LongLinkIsLimitedToOneBufferPerRoundTrip) {
  Runner runner;
  const Value protocol = Value::parse("{extend: nvlink1, latency: 2 us}");
  const auto rows = measure_efficiency(protocol, {Value::of_text("256 B")}, runner).rows;
  constexpr int packets_in_buffer = 8192 / (17 * 16);
  EXPECT_NEAR(rows[1].one_way, packets_in_buffer * 256 / (4e-6 * 20e9), efficiency_tolerance);
}

}  // namespace
}  // namespace flitwise

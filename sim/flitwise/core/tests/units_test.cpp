#include "flitwise/core/units.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <chrono>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <limits>
#include <string>

#include "flitwise/core/random_stream.hpp"

namespace flitwise {
namespace {

TEST(Rate, TransferTimeIsExactForLargeByteCounts) {
  EXPECT_EQ(Rate{160'000'000'000}.get_transfer_time(256), Time{12'800});
  EXPECT_EQ(Rate{24}.get_transfer_time(1), Time{333'333'333'334});
  EXPECT_EQ(Rate{160'000'000'000}.get_transfer_time(72'000'000'000'000), std::chrono::hours{1});
}

TEST(FormatRoundTrip, PrintsShortestDigitSequence) {
  EXPECT_EQ(format_round_trip(0), "0");
  EXPECT_EQ(format_round_trip(100'000), "100000");
  EXPECT_EQ(format_round_trip(-2.5), "-2.5");
  EXPECT_EQ(format_round_trip(0.1), "0.1");
  EXPECT_EQ(format_round_trip(0.1 + 0.2), "0.30000000000000004");
}

TEST(FormatRoundTrip, SwitchesNotationAtDocumentedBounds) {
  EXPECT_EQ(format_round_trip(1e-4), "0.0001");
  EXPECT_EQ(format_round_trip(-1e-4), "-0.0001");
  EXPECT_EQ(format_round_trip(std::nextafter(1e-4, 0.0)), "9.999999999999999e-05");
  EXPECT_EQ(format_round_trip(std::nextafter(1e16, 0.0)), "9999999999999998");
  EXPECT_EQ(format_round_trip(1e16), "1e+16");
  EXPECT_EQ(format_round_trip(-1e16), "-1e+16");
}

TEST(FormatRoundTrip, FormatsExtremeAndNonFiniteValues) {
  using Limits = std::numeric_limits<double>;
  EXPECT_EQ(format_round_trip(Limits::lowest()), "-1.7976931348623157e+308");
  EXPECT_EQ(format_round_trip(Limits::denorm_min()), "5e-324");
  EXPECT_EQ(format_round_trip(Limits::infinity()), "inf");
  EXPECT_EQ(format_round_trip(Limits::quiet_NaN()), "nan");
}

TEST(FormatRoundTrip, RandomValuesParseBackExactly) {
  RandomStream random(1, "doubles");
  for (int trial = 0; trial < 10'000; ++trial) {
    // Random bit patterns rarely fall in the fixed-notation range, so sample that range separately.
    const double arbitrary_value = std::bit_cast<double>(random.next());
    const double fixed_range_value = -std::pow(10.0, 20 * random.unit() - 4);
    for (const double value : {arbitrary_value, fixed_range_value}) {
      if (std::isnan(value)) continue;
      const std::string text = format_round_trip(value);
      ASSERT_EQ(std::strtod(text.c_str(), nullptr), value) << text;
    }
  }
}

}  // namespace
}  // namespace flitwise

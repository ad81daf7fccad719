#include <gmock/gmock.h>

#include <chrono>
#include <cstdint>
#include <utility>

#include "flitwise/config/value.hpp"
#include "support/input_errors.hpp"

namespace flitwise {
namespace {

using ::testing::HasSubstr;

Value make_scalar(const char* text) { return Value::of_text(text); }

TEST(Quantities, ParsesDecimalAndBinarySizePrefixes) {
  const std::pair<const char*, Bytes> cases[] = {
      {"256", 256},         {"256 B", 256},         {"64MiB", 64 << 20},
      {"64 mib", 64 << 20}, {"1.5 KiB", 1536},      {"2 GB", 2'000'000'000},
      {"2 kB", 2000},       {"8G", Bytes{8} << 30}, {"1e3 bytes", 1000},
      {"010", 10},          {"0.1 KiB", 102},       {" 3  MB ", 3'000'000}};
  for (const auto& [text, expected_bytes] : cases)
    EXPECT_EQ(make_scalar(text).size(), expected_bytes) << text;
}

TEST(Quantities, ParsesTimesWithoutRoundingError) {
  EXPECT_EQ(make_scalar("12.8 ns").time(), Time{12'800});
  EXPECT_EQ(make_scalar("1 h").time(), std::chrono::hours{1});
  EXPECT_EQ(make_scalar(".5µs").time(), Time{500'000});
  EXPECT_EQ(make_scalar("1e-3 S").time(), std::chrono::milliseconds{1});
  // 2^53 + 1 ps is the smallest positive integer that a double cannot represent.
  EXPECT_EQ(make_scalar("9007.199254740993 s").time(), Time{9'007'199'254'740'993});
}

TEST(Quantities, RateUnitsDistinguishBitsFromBytes) {
  EXPECT_EQ(make_scalar("20 Gb/s").rate(), Rate{20'000'000'000});
  EXPECT_EQ(make_scalar("20Gbps").rate(), Rate{20'000'000'000});
  EXPECT_EQ(make_scalar("20 GB/s").rate(), Rate{160'000'000'000});
  EXPECT_EQ(make_scalar("1 GiB/s").rate(), Rate{std::int64_t{8} << 30});
  EXPECT_EQ(make_scalar("25.78125 Gbit/s").rate(), Rate{25'781'250'000});
  EXPECT_EQ(make_scalar("1.48 GHz").hertz(), 1.48e9);
}

TEST(Quantities, RejectsAmbiguousOrMissingUnits) {
  EXPECT_THAT(get_input_error([] { make_scalar("20 gb/s").rate(); }), HasSubstr("bits or bytes"));
  EXPECT_THAT(get_input_error([] { make_scalar("20 GBPS").rate(); }), HasSubstr("bits or bytes"));
  EXPECT_THAT(get_input_error([] { make_scalar("1 Gb").size(); }), HasSubstr("bits or bytes"));
  EXPECT_THAT(get_input_error([] { make_scalar("50").rate(); }), HasSubstr("requires a unit"));
  EXPECT_THAT(get_input_error([] { make_scalar("50").time(); }), HasSubstr("requires a unit"));
}

TEST(Quantities, RejectsMalformedOrOutOfRangeQuantities) {
  for (const char* text : {"-1 B", "1.5 B", "1,024 B", "1e30", "99999999999999999999999999 PiB",
                           "1e99999999999 B", "1e-99 B", "5 ns", "", ".", "nan"}) {
    EXPECT_THROW(make_scalar(text).size(), InputError) << text;
  }
  EXPECT_THROW(make_scalar("54 d").time(), InputError);
  EXPECT_THROW(make_scalar("0.1 ps").time(), InputError);
  EXPECT_THROW(make_scalar("0 GB/s").rate(), InputError);
}

TEST(Quantities, ChecksSyntaxAndRangeOfNumbers) {
  EXPECT_EQ(make_scalar("0x1F").integer(0, 31), 31);
  EXPECT_EQ(make_scalar("1e3").integer(0, 1000), 1000);
  EXPECT_EQ(make_scalar("9223372036854775807").integer(0, INT64_MAX), INT64_MAX);
  for (const char* text : {"9223372036854775808", "-1", "1.5", "2x", "0x", "0x-1"}) {
    EXPECT_THROW(make_scalar(text).integer(0, INT64_MAX), InputError) << text;
  }
  EXPECT_EQ(make_scalar("1E-12").number(0, 1), 1e-12);
  for (const char* text : {"1.1", "nan", "inf", "1e-999", "0,5"}) {
    EXPECT_THROW(make_scalar(text).number(0, 1), InputError) << text;
  }
}

TEST(Quantities, ReducesRatiosToLowestTerms) {
  EXPECT_EQ(make_scalar("128 / 130").ratio().numerator, 64);
  EXPECT_EQ(make_scalar("0.8").ratio().denominator, 5);
  EXPECT_THROW(make_scalar("1/0").ratio(), InputError);
}

}  // namespace
}  // namespace flitwise

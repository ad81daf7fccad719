#include "flitwise/link/crc/crc_analysis.hpp"

#include <gtest/gtest.h>

#include <bit>
#include <cmath>
#include <cstdint>
#include <utility>
#include <vector>

#include "flitwise/core/random_stream.hpp"
#include "flitwise/link/crc/crc.hpp"
#include "flitwise/link/crc/crc_patterns.hpp"

namespace flitwise {
namespace {

constexpr CrcSpec koopman_25{25, 0x372313B};
constexpr CrcSpec ethernet_32{32, 0x104C11DB7};
constexpr CrcSpec castagnoli_32{32, 0x11EDC6F41};

/// The reference weight distribution. The undetected patterns are exactly the multiples of
/// `crc.polynomial`, which are enumerated in Gray code order.
std::vector<double> enumerate_weight_distribution(const CrcSpec& crc, int span_bits) {
  std::vector<double> counts(span_bits + 1);
  std::uint64_t multiple = 0;
  for (std::uint64_t step = 1; step <= std::uint64_t{1} << (span_bits - crc.width); ++step) {
    counts[std::popcount(multiple)] += 1;
    multiple ^= crc.polynomial << std::countr_zero(step);
  }
  return counts;
}

Protocol make_18_flit_frame_protocol() {
  return {.lanes = 8,
          .lane_bits_per_second = 20'000'000'000,
          .flit_bytes = 16,
          .crc_span = CrcSpan::frame,
          .crc = koopman_25,
          .frame_flits = 18};
}

TEST(CrcAnalysis, MacWilliamsAndSearchCountsMatchExhaustiveEnumeration) {
  RandomStream random(1, "polynomials");
  for (int trial = 0; trial < 200; ++trial) {
    const int width = 3 + static_cast<int>(random.below(14));
    const CrcSpec crc{width, std::uint64_t{1} << width | random.below(1U << width) | 1};
    const int span_bits = width + 1 + static_cast<int>(random.below(14));
    SCOPED_TRACE(testing::Message()
                 << std::hex << crc.polynomial << std::dec << " over " << span_bits);
    const std::vector<double> expected = enumerate_weight_distribution(crc, span_bits);
    EXPECT_EQ(compute_weight_distribution(crc, span_bits), expected);

    int min_weight = 1;
    while (expected[min_weight] == 0) ++min_weight;
    EXPECT_EQ(search_undetected_patterns(crc, span_bits, min_weight).pattern_count,
              expected[min_weight]);
    const CrcStrength strength = analyse_crc(crc, span_bits);
    EXPECT_EQ(strength.hamming_distance, min_weight);
    EXPECT_EQ(static_cast<int>(strength.example.size()), min_weight);
    EXPECT_TRUE(is_undetected_by_crc(crc, strength.example));
  }
}

TEST(CrcAnalysis, AssumedNvlinkPolynomialHasHammingDistance6Over18Flits) {
  const CrcStrength strength =
      analyse_crc(koopman_25, get_max_span_bits(make_18_flit_frame_protocol()));
  EXPECT_EQ(strength.span_bits, 2304);
  EXPECT_EQ(strength.hamming_distance, 6);
  EXPECT_TRUE(strength.is_distance_exact && strength.is_count_exact);
  EXPECT_EQ(strength.example.size(), 6U);
  EXPECT_TRUE(is_undetected_by_crc(koopman_25, strength.example));
  EXPECT_NEAR(
      strength.compute_undetected_probability(1e-12) / 1e-72 / strength.min_weight_pattern_count, 1,
      1e-6);
  EXPECT_NEAR(strength.compute_undetected_probability(0.5) * 0x1p25, 1, 1e-6);
}

// Koopman, "32-bit cyclic redundancy codes for Internet applications", 2002. The lengths exclude
// the 32 check bits.
TEST(CrcAnalysis, EthernetCrcMatchesPublishedHammingDistances) {
  for (const auto& [data_bits, expected_distance] :
       {std::pair{171, 7}, {172, 6}, {268, 6}, {269, 5}, {2974, 5}, {2975, 4}}) {
    EXPECT_EQ(analyse_crc(ethernet_32, data_bits + 32).hamming_distance, expected_distance)
        << data_bits;
  }
  EXPECT_EQ(analyse_crc(ethernet_32, 12112 + 32).min_weight_pattern_count, 223'059);
}

TEST(CrcAnalysis, CountBeyondSearchBudgetIsMarkedInexact) {
  const CrcStrength strength = analyse_crc(castagnoli_32, 2304);
  EXPECT_EQ(strength.hamming_distance, 6);
  EXPECT_TRUE(strength.is_distance_exact);
  EXPECT_FALSE(strength.is_count_exact);
  EXPECT_TRUE(is_undetected_by_crc(castagnoli_32, strength.example));
}

TEST(CrcAnalysis, OnlySingleBitStripingDetectsFullWidthBursts) {
  for (const auto& [stripe_bits, expected_burst_bits] :
       {std::pair{1, 25}, {2, 21}, {4, 24}, {8, 23}, {16, 17}})
    EXPECT_EQ(find_max_detected_burst(make_18_flit_frame_protocol(), stripe_bits),
              expected_burst_bits)
        << stripe_bits;
}

TEST(CrcAnalysis, Crc8UndetectedProbabilityMatchesMonteCarlo) {
  const CrcSpec crc{8, 0x107};
  const int span_bits = 512;
  const int span_count = 300'000;
  const double ber = 4e-3;
  RandomStream random(7, "flips");
  const auto draw_gap = [&] {
    return static_cast<std::int64_t>(random.draw_exponential() / -std::log1p(-ber));
  };
  int undetected_count = 0;
  for (int span = 0; span < span_count; ++span) {
    std::vector<std::int64_t> flips;
    for (std::int64_t bit = draw_gap(); bit < span_bits; bit += 1 + draw_gap())
      flips.push_back(bit);
    if (!flips.empty() && is_undetected_by_crc(crc, flips)) ++undetected_count;
  }
  const double expected =
      span_count * analyse_crc(crc, span_bits).compute_undetected_probability(ber);
  EXPECT_NEAR(undetected_count, expected, 4 * std::sqrt(expected));
}

TEST(CrcAnalysis, ParityUndetectedErrorRateMatchesDoubleErrorClosedForm) {
  Protocol protocol = make_18_flit_frame_protocol();
  protocol.crc = {1, 0x3};
  protocol.ber = 1e-9;
  const UndetectedErrorStats errors =
      compute_undetected_error_stats(protocol, analyse_crc(protocol.crc, 2304));
  const double bit_pair_count = 2304.0 * 2303 / 2;
  EXPECT_NEAR(errors.undetected_per_second / (bit_pair_count * 1e-18 * 160e9 / 2304), 1, 1e-4);
}

}  // namespace
}  // namespace flitwise

#include "flitwise/link/error_model/wire_errors.hpp"

#include <gtest/gtest.h>

#include <boost/math/distributions/binomial.hpp>

#include <cmath>
#include <ranges>
#include <set>
#include <vector>

#include "flitwise/link/fec/fec.hpp"

namespace flitwise {
namespace {

const Protocol eight_lane_protocol{.lanes = 8, .flit_bytes = 16, .crc = {25, 0x372313B}};
constexpr FecSpec reed_solomon_544_514{
    .symbol_bits = 10, .symbols = 544, .data_symbols = 514, .correctable_symbols = 15};

/// The post-FEC flips that `model` generates in the first `bit_count` bits.
std::vector<WireBit> sample_flips(const Protocol& protocol, const ErrorModel& model,
                                  WireBit bit_count) {
  WireErrors errors(1, "wire");
  errors.start_interval(0, protocol, {&model, 1});
  std::vector<WireBit> flips;
  errors.take_flips(bit_count, flips);
  return flips;
}

TEST(WireErrors, IndependentErrorCountMatchesBerDownTo1eMinus15) {
  for (const double ber : {1e-2, 1e-6, 1e-12, 1e-15}) {
    const auto flips =
        sample_flips(eight_lane_protocol, {.ber = ber}, static_cast<WireBit>(2500 / ber));
    EXPECT_NEAR(flips.size(), 2500, 175) << ber;
  }
  EXPECT_TRUE(sample_flips(eight_lane_protocol, {.ber = 0}, no_bit).empty());
}

TEST(WireErrors, BurstFlipsConsecutiveBitsOfOneLane) {
  const auto flips =
      sample_flips(eight_lane_protocol, {.bursts = BurstErrorParams{1e-7, 25}}, 1'000'000'000);
  ASSERT_NEAR(flips.size(), 2500, 800);
  for (int i = 1; i < 25; ++i) EXPECT_EQ(flips[i], flips[0] + 8 * i);
}

TEST(WireErrors, LaneRestrictedModelAffectsOnlyThatLane) {
  const auto flips = sample_flips(eight_lane_protocol, {.ber = 1e-4, .lane = 3}, 80'000'000);
  EXPECT_NEAR(flips.size(), 1000, 110);
  for (const WireBit flip : flips) ASSERT_EQ(flip % 8, 3);
}

TEST(WireErrors, GilbertElliottErrorsMatchMeanRateAndAreClustered) {
  const auto flips =
      sample_flips(eight_lane_protocol, {.gilbert_elliott = GilbertElliottParams{99'900, 100, 0.1}},
                   400'000'000);
  EXPECT_NEAR(flips.size(), 40'000, 3000);
  int short_gap_count = 0;
  for (const auto [previous_flip, flip] : std::views::pairwise(flips))
    short_gap_count += static_cast<int>(flip - previous_flip < 100);
  EXPECT_GT(short_gap_count, 0.85 * flips.size());
}

TEST(Fec, UncorrectableCodewordRateMatchesBinomialTail) {
  Protocol protocol = eight_lane_protocol;
  protocol.fec = reed_solomon_544_514;
  for (const double ber : {1e-5, 2e-4, 1.5e-3}) {
    const boost::math::binomial symbol_errors(544, 1 - std::pow(1 - ber, 10));
    const double expected = cdf(complement(symbol_errors, 15));
    EXPECT_NEAR(compute_uncorrectable_probability(*protocol.fec, ber) / expected, 1, 1e-6);
  }
  constexpr int codeword_data_bits = 514 * 10;
  const double probability = compute_uncorrectable_probability(*protocol.fec, 1.5e-3);
  const auto bit_count = static_cast<WireBit>(codeword_data_bits * 2500 / probability);
  std::set<WireBit> uncorrectable_codewords;
  for (const WireBit flip : sample_flips(protocol, {.ber = 1.5e-3}, bit_count))
    uncorrectable_codewords.insert(flip / codeword_data_bits);
  EXPECT_NEAR(uncorrectable_codewords.size(), 2500, 175);
}

TEST(Fec, InterleavingCorrectsBurstThatExceedsSingleCodewordLimit) {
  Protocol protocol = eight_lane_protocol;
  protocol.lanes = 1;
  protocol.fec = reed_solomon_544_514;
  // A 400-bit burst spans at most 41 symbols, or 11 per codeword with 4-way interleaving.
  const ErrorModel model{.bursts = BurstErrorParams{1e-8, 400}};
  EXPECT_FALSE(sample_flips(protocol, model, 2'000'000'000).empty());
  protocol.fec->interleave = 4;
  EXPECT_TRUE(sample_flips(protocol, model, 2'000'000'000).empty());
}

}  // namespace
}  // namespace flitwise

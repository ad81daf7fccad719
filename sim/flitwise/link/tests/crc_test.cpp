#include "flitwise/link/crc/crc.hpp"

#include <gtest/gtest.h>

#include <boost/crc.hpp>

#include <cstdint>
#include <ranges>
#include <set>
#include <vector>

#include "flitwise/core/random_stream.hpp"
#include "flitwise/link/crc/bit_transmission.hpp"

namespace flitwise {
namespace {

constexpr CrcSpec nvlink_crc{25, 0x372313B};

TEST(Crc, MatchesStandardCheckValues) {
  const std::vector<std::uint8_t> message{'1', '2', '3', '4', '5', '6', '7', '8', '9'};
  EXPECT_EQ(compute_crc(nvlink_crc, message), 0x050FC38U);
  EXPECT_EQ(compute_crc({8, 0x107}, message), 0xF4U);                             // CRC-8/SMBUS
  EXPECT_EQ(compute_crc({16, 0x11021}, message), 0x31C3U);                        // CRC-16/XMODEM
  EXPECT_EQ(compute_crc({32, 0x104C11DB7}, message), 0x765E7680U ^ 0xFFFFFFFFU);  // CRC-32/CKSUM
}

TEST(Crc, TableDrivenResultMatchesBitwiseReference) {
  RandomStream random(1, "crc");
  std::vector<std::uint8_t> bytes;
  while (bytes.size() < 300) {
    bytes.push_back(static_cast<std::uint8_t>(random.next()));
    boost::crc_basic<25> reference(0x172313B);
    reference.process_bytes(bytes.data(), bytes.size());
    ASSERT_EQ(compute_crc(nvlink_crc, bytes), reference.checksum());
  }
}

TEST(Crc, ErrorPatternCheckMatchesBitLevelTransmission) {
  // A 5-bit CRC fails to detect 1 in 32 random patterns, so both outcomes occur.
  const Protocol protocol{.lanes = 8, .flit_bytes = 16, .crc = {5, 0x25}};
  RandomStream random(1, "flips");
  int undetected_count = 0;
  for (int trial = 0; trial < 3200; ++trial) {
    std::set<WireBit> flip_set;
    while (flip_set.size() < 9) flip_set.insert(128 + static_cast<WireBit>(random.below(18 * 128)));
    const auto flips = std::ranges::to<std::vector>(flip_set);
    const bool is_undetected = is_undetected_by_crc(protocol.crc, flips);
    ASSERT_EQ(transmit_span(protocol, {1, 18}, flips, {}), is_undetected);
    undetected_count += static_cast<int>(is_undetected);
  }
  EXPECT_NEAR(undetected_count, 3200.0 / 32, 35);
}

}  // namespace
}  // namespace flitwise

#include "flitwise/link/crc/crc.hpp"

#include <boost/crc.hpp>

#include <algorithm>
#include <vector>

namespace flitwise {
namespace {

/// NVIDIA has not published the NVLink polynomial. This substitute has the published strength.
constexpr std::uint64_t assumed_nvlink_polynomial = 0x372313B;
constexpr std::uint64_t ethernet_polynomial = 0x104C11DB7;

template <typename BoostCrc>
std::uint64_t compute_checksum(BoostCrc calculator, std::span<const std::uint8_t> bytes) {
  calculator.process_bytes(bytes.data(), bytes.size());
  return calculator.checksum();
}

}  // namespace

std::uint64_t compute_crc(const CrcSpec& crc, std::span<const std::uint8_t> bytes) {
  // The table-driven `crc_optimal` requires a compile-time polynomial. Use only its unreflected
  // form: the reflected 25-bit form is incorrect before Boost 1.84.
  if (crc.polynomial == assumed_nvlink_polynomial) {
    return compute_checksum(boost::crc_optimal<25, assumed_nvlink_polynomial & 0x1FFFFFF>{}, bytes);
  }
  if (crc.polynomial == ethernet_polynomial) {
    return compute_checksum(boost::crc_optimal<32, ethernet_polynomial & 0xFFFFFFFF>{}, bytes);
  }
  // A narrower CRC equals the high `crc.width` bits of a 32-bit CRC with a left-shifted polynomial.
  const int shift = 32 - crc.width;
  const boost::crc_basic<32> calculator(static_cast<std::uint32_t>(crc.polynomial << shift));
  return compute_checksum(calculator, bytes) >> shift;
}

bool is_undetected_by_crc(const CrcSpec& crc, std::span<const std::int64_t> flips) {
  // A polynomial with an x^0 term detects every single-bit error.
  if (flips.size() < 2) return flips.empty();
  // The CRC is linear, so detection depends only on the error pattern. Leading and trailing zeros
  // do not affect divisibility by the polynomial.
  const auto [first_bit, last_bit] = std::ranges::minmax(flips);
  std::vector<std::uint8_t> error_pattern((last_bit - first_bit) / 8 + 1);
  for (const std::int64_t flip : flips)
    error_pattern[(flip - first_bit) / 8] ^= 0x80U >> ((flip - first_bit) % 8);
  return compute_crc(crc, error_pattern) == 0;
}

}  // namespace flitwise

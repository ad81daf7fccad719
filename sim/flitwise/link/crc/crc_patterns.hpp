#pragma once

#include <cstdint>
#include <vector>

#include "flitwise/link/protocol.hpp"

namespace flitwise {

/// `remainder` * x modulo `crc.polynomial`: one step of the CRC's linear-feedback shift register.
inline std::uint32_t multiply_remainder_by_x(const CrcSpec& crc, std::uint32_t remainder) {
  const std::uint64_t carry = remainder >> (crc.width - 1);
  return static_cast<std::uint32_t>((std::uint64_t{remainder} << 1) ^ (carry * crc.polynomial));
}

/// The single-bit syndromes x^i modulo `crc.polynomial`, for i in [0, `span_bits`). An error
/// pattern is undetected if the XOR of the syndromes of its bits is zero.
std::vector<std::uint32_t> compute_crc_syndromes(const CrcSpec& crc, int span_bits);

/// The exact number of undetected error patterns in a span of `span_bits`, indexed by Hamming
/// weight. The result extends well beyond the minimum distance, and is empty if `crc.width` > 26.
std::vector<double> compute_weight_distribution(const CrcSpec& crc, int span_bits);

struct PatternSearchResult {
  bool is_exhaustive = false;  ///< if false, `pattern_count` is only a lower bound
  double pattern_count = 0;
  /// The bit indices of the shortest pattern, in CRC order from 0; empty if none was found.
  std::vector<std::int64_t> example;
};

/// Searches a span of `span_bits` for undetected error patterns of Hamming weight `weight`, for at
/// most about one second. The CRC must detect all patterns of lower weight.
PatternSearchResult search_undetected_patterns(const CrcSpec& crc, int span_bits, int weight);

}  // namespace flitwise

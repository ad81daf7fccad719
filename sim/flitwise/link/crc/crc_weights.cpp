#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "flitwise/link/crc/crc_patterns.hpp"

namespace flitwise {
namespace {

/// The dual code has 2^width codewords, so wider CRCs are too expensive to enumerate.
constexpr int max_enumerable_crc_width = 26;

/// The weight distribution of the dual code, whose codewords are the output sequences of length
/// `span_bits` of the CRC's shift register. The register states form cycles, so a sliding window
/// over each cycle enumerates all codewords.
std::vector<std::int64_t> compute_dual_weight_distribution(const CrcSpec& crc,
                                                           std::size_t span_bits) {
  std::vector<std::int64_t> codeword_counts(span_bits + 1);
  std::vector<bool> is_visited(std::size_t{1} << crc.width);
  std::vector<std::uint8_t> output_bits;
  for (std::uint32_t initial_state = 0; initial_state < is_visited.size(); ++initial_state) {
    if (is_visited[initial_state]) continue;
    output_bits.clear();
    std::uint32_t state = initial_state;
    do {
      is_visited[state] = true;
      output_bits.push_back(static_cast<std::uint8_t>(state >> (crc.width - 1)));
      state = multiply_remainder_by_x(crc, state);
    } while (state != initial_state);

    const std::size_t period = output_bits.size();
    const std::size_t full_period_count = span_bits / period;
    std::size_t window_end = span_bits % period;
    std::size_t weight = 0;
    for (std::size_t i = 0; i < period; ++i)
      weight += output_bits[i] * (full_period_count + (i < window_end ? 1 : 0));
    for (const std::uint8_t outgoing_bit : output_bits) {
      ++codeword_counts[weight];
      weight = weight + output_bits[window_end] - outgoing_bit;
      if (++window_end == period) window_end = 0;
    }
  }
  return codeword_counts;
}

/// The highest weight for which the sums of the MacWilliams identity fit in 128 bits.
int compute_max_exact_weight(const CrcSpec& crc, int span_bits) {
  double log2_max_sum = crc.width + std::log2(span_bits);
  int weight = 0;
  while (weight < span_bits) {
    log2_max_sum += std::log2((span_bits - weight) / (weight + 1.0));
    if (log2_max_sum > 125) break;
    ++weight;
  }
  return weight;
}

}  // namespace

std::vector<double> compute_weight_distribution(const CrcSpec& crc, int span_bits) {
  if (crc.width > max_enumerable_crc_width) return {};
  // The MacWilliams identity, with Krawtchouk polynomials from their three-term recurrence.
  const std::vector<std::int64_t> dual_counts = compute_dual_weight_distribution(crc, span_bits);
  const int max_weight = compute_max_exact_weight(crc, span_bits);
  std::vector<__int128_t> sums(max_weight + 1);
  for (int dual_weight = 0; dual_weight <= span_bits; ++dual_weight) {
    if (dual_counts[dual_weight] == 0) continue;
    __int128_t previous_term = 0;
    __int128_t term = 1;
    for (int weight = 0; weight <= max_weight; ++weight) {
      sums[weight] += term * dual_counts[dual_weight];
      const __int128_t next_term =
          ((span_bits - 2 * dual_weight) * term - (span_bits - weight + 1) * previous_term) /
          (weight + 1);
      previous_term = std::exchange(term, next_term);
    }
  }
  std::vector<double> pattern_counts;
  pattern_counts.reserve(sums.size());
  for (const __int128_t sum : sums) pattern_counts.push_back(static_cast<double>(sum >> crc.width));
  return pattern_counts;
}

}  // namespace flitwise

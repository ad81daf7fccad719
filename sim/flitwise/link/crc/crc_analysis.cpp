#include "flitwise/link/crc/crc_analysis.hpp"

#include <algorithm>
#include <array>
#include <bit>
#include <cmath>
#include <iterator>

#include "flitwise/link/crc/crc_patterns.hpp"
#include "flitwise/link/fec/fec.hpp"

namespace flitwise {
namespace {

/// A polynomial with an even number of terms has the factor x + 1, and therefore detects every
/// error pattern of odd weight.
bool has_parity_factor(const CrcSpec& crc) { return std::popcount(crc.polynomial) % 2 == 0; }

/// The undetected fraction of the error patterns of `weight`, for a random code with the width and
/// parity factor of `crc`.
double estimate_undetected_fraction(const CrcSpec& crc, int weight) {
  if (!has_parity_factor(crc)) return std::ldexp(1, -crc.width);
  return weight % 2 == 0 ? std::ldexp(2, -crc.width) : 0;
}

/// A linearly independent set of syndromes over GF(2), maintained by Gaussian elimination.
class SyndromeBasis {
 public:
  /// Returns false, and inserts nothing, if `syndrome` is a linear combination of the basis.
  bool insert(std::uint32_t syndrome) {
    while (syndrome != 0) {
      std::uint32_t& pivot = pivot_by_leading_bit_[std::bit_width(syndrome) - 1];
      if (pivot == 0) {
        pivot = syndrome;
        return true;
      }
      syndrome ^= pivot;
    }
    return false;
  }

 private:
  std::array<std::uint32_t, 32> pivot_by_leading_bit_{};
};

}  // namespace

CrcStrength analyse_crc(const CrcSpec& crc, int span_bits) {
  CrcStrength strength{.crc = crc,
                       .span_bits = span_bits,
                       .weight_distribution = compute_weight_distribution(crc, span_bits)};
  std::vector<double>& exact_counts = strength.weight_distribution;
  if (exact_counts.empty()) exact_counts = {1, 0};
  double total_pattern_count = span_bits;
  // The loop terminates because the generator polynomial is itself an undetected pattern.
  for (int weight = 2;; ++weight) {
    total_pattern_count *= (span_bits - weight + 1.0) / weight;
    const auto has_exact_count = [&] { return weight < std::ssize(exact_counts); };
    const double undetected_fraction = estimate_undetected_fraction(crc, weight);
    if (!has_exact_count() && undetected_fraction == 0) exact_counts.push_back(0);
    if (has_exact_count() && exact_counts[weight] == 0) continue;

    const PatternSearchResult search = search_undetected_patterns(crc, span_bits, weight);
    if (!has_exact_count() && search.is_exhaustive) exact_counts.push_back(search.pattern_count);
    if (has_exact_count() && exact_counts[weight] == 0) continue;

    strength.hamming_distance = weight;
    strength.is_distance_exact = has_exact_count() || search.pattern_count > 0;
    strength.is_count_exact = has_exact_count();
    strength.min_weight_pattern_count =
        has_exact_count()
            ? exact_counts[weight]
            : std::max(search.pattern_count, std::round(total_pattern_count * undetected_fraction));
    strength.example = search.example;
    return strength;
  }
}

double CrcStrength::compute_undetected_probability(double ber) const {
  if (ber <= 0) return 0;
  double probability = 0;
  double log_total_count = 0;
  for (int weight = 1; weight <= span_bits; ++weight) {
    log_total_count += std::log((span_bits - weight + 1.0) / weight);
    double log_undetected_count =
        log_total_count + std::log(estimate_undetected_fraction(crc, weight));
    if (weight < std::ssize(weight_distribution))
      log_undetected_count = std::log(weight_distribution[weight]);
    if (weight == hamming_distance) log_undetected_count = std::log(min_weight_pattern_count);
    probability += std::exp(log_undetected_count + weight * std::log(ber) +
                            (span_bits - weight) * std::log1p(-ber));
  }
  return probability;
}

int get_max_span_bits(const Protocol& protocol) {
  return protocol.get_flit_bits() * (protocol.crc_span == CrcSpan::frame
                                         ? protocol.frame_flits
                                         : protocol.get_max_packet_flits());
}

int find_max_detected_burst(const Protocol& protocol, int stripe_bits) {
  const int span_bits = get_max_span_bits(protocol);
  const std::vector<std::uint32_t> syndromes = compute_crc_syndromes(protocol.crc, span_bits);
  const auto get_lane = [&](int bit) {
    return bit % protocol.get_flit_bits() / stripe_bits % protocol.lanes;
  };
  // All error patterns within a burst are detected if the syndromes of its bits are linearly
  // independent. Detection is shift-invariant, so only start bits in the first flit are tested.
  int min_undetected_length = span_bits + 1;
  int max_tested_length = 0;
  for (int start_bit = 0; start_bit < protocol.get_flit_bits(); ++start_bit) {
    SyndromeBasis basis;
    int burst_length = 0;
    for (int bit = start_bit; bit < span_bits && burst_length < min_undetected_length; ++bit) {
      if (get_lane(bit) != get_lane(start_bit)) continue;
      ++burst_length;
      if (!basis.insert(syndromes[span_bits - 1 - bit])) min_undetected_length = burst_length;
    }
    max_tested_length = std::max(max_tested_length, burst_length);
  }
  return std::min(min_undetected_length - 1, max_tested_length);
}

UndetectedErrorStats compute_undetected_error_stats(const Protocol& protocol,
                                                    const CrcStrength& strength) {
  const double error_probability =
      -std::expm1(strength.span_bits * compute_log_bit_success_probability(protocol, protocol.ber));
  // An uncorrectable FEC codeword has many bit errors, so it is modeled as a uniformly random
  // pattern, which passes the CRC with probability 2^-width.
  const double undetected_probability = protocol.fec
                                            ? std::ldexp(error_probability, -protocol.crc.width)
                                            : strength.compute_undetected_probability(protocol.ber);
  return {error_probability, undetected_probability,
          undetected_probability * protocol.get_bytes_per_second() * 8 / strength.span_bits};
}

}  // namespace flitwise

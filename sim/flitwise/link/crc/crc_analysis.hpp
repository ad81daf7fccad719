#pragma once

#include <cstdint>
#include <vector>

#include "flitwise/link/protocol.hpp"

namespace flitwise {

/// The error detection properties of `crc` over a span of `span_bits`, including the check bits.
struct CrcStrength {
  CrcSpec crc;
  int span_bits = 0;
  int hamming_distance = 0;             ///< the minimum weight of an undetected error pattern
  bool is_distance_exact = true;        ///< if false, `hamming_distance` is a lower bound
  double min_weight_pattern_count = 0;  ///< undetected patterns of weight `hamming_distance`
  bool is_count_exact = true;  ///< if false, `min_weight_pattern_count` is a random-code estimate
  /// The bit indices of one minimum-weight pattern in CRC order; empty if none was found.
  std::vector<std::int64_t> example;
  /// The number of undetected patterns by weight, up to the highest weight with an exact count.
  std::vector<double> weight_distribution;

  /// The probability that a span contains an undetected error, under independent bit errors at the
  /// rate `ber`.
  double compute_undetected_probability(double ber) const;
};

/// `span_bits` must exceed `crc.width`. The run time is at most about one second.
CrcStrength analyse_crc(const CrcSpec& crc, int span_bits);

/// The maximum number of bits that one CRC of `protocol` protects.
int get_max_span_bits(const Protocol& protocol);

/// The maximum length of a single-lane burst error that is detected at every offset in the longest
/// span, when the bits of a flit are striped round-robin over the lanes in units of `stripe_bits`.
int find_max_detected_burst(const Protocol& protocol, int stripe_bits = 1);

/// The undetected error statistics of one link direction saturated with maximum-length spans.
struct UndetectedErrorStats {
  double error_probability = 0;  ///< probability that a span has a bit error after FEC
  double undetected_probability = 0;
  double undetected_per_second = 0;
};

/// Evaluates `strength` at the raw bit error rate `protocol.ber`.
UndetectedErrorStats compute_undetected_error_stats(const Protocol& protocol,
                                                    const CrcStrength& strength);

}  // namespace flitwise

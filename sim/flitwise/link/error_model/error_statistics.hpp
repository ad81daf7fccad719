#pragma once

#include <optional>
#include <span>
#include <vector>

#include "flitwise/link/error_model/error_model.hpp"
#include "flitwise/link/protocol.hpp"

namespace flitwise {

/// Post-FEC errors at a constant rate: independent bit errors without FEC, and uncorrectable
/// codewords with FEC.
class StationaryErrors {
 public:
  /// Independent bit errors at the raw rate `ber`, on one lane if `is_single_lane`.
  static StationaryErrors from_ber(const Protocol& protocol, double ber, bool is_single_lane);
  /// `codeword_count` codewords of each FEC block are uncorrectable with `probability`, and then
  /// have `symbol_error_count` symbol errors.
  static StationaryErrors from_codewords(const Protocol& protocol, double probability,
                                         int codeword_count, double symbol_error_count);

  /// The logarithm of the probability that `bit_count` consecutive bits have no error.
  double compute_log_success(double bit_count) const;
  /// The probability that a codeword is uncorrectable; 0 without FEC.
  double get_codeword_probability() const { return codeword_probability_; }
  /// Bit errors in uncorrectable codewords, per bit; 0 without FEC.
  double get_uncorrected_ber() const { return uncorrected_ber_; }

 private:
  double event_rate_ = 0;  ///< per bit
  double block_bits_ = 0;  ///< the extent of an event; 0 if it corrupts only one CRC span
  double codeword_probability_ = 0;
  int codeword_count_ = 0;
  double symbol_error_count_ = 0;
  double uncorrected_ber_ = 0;
};

/// Error bursts, or the bad states of a Gilbert-Elliott channel.
struct BurstStatistics {
  /// One bin of the histogram of burst lengths.
  struct LengthBin {
    double rate = 0;               ///< bursts per wire bit
    double bit_count = 0;          ///< wire bits from the start of a burst to its end
    double error_probability = 0;  ///< probability that a burst has a post-FEC error
  };
  StationaryErrors interior_errors;  ///< the errors while a burst lasts
  std::vector<LengthBin> lengths;
};

/// The closed-form counterpart of `WireErrors`: statistics of the post-FEC errors of one link
/// direction.
class ErrorStatistics {
 public:
  ErrorStatistics(const Protocol& protocol, std::span<const ErrorModel> models);

  /// The logarithm of the probability that `bit_count` consecutive bits have no error. A burst
  /// longer than `max_burst_bits` counts only as one error at its start.
  double compute_log_success(double bit_count, double max_burst_bits) const;
  const std::vector<BurstStatistics>& get_bursts() const { return bursts_; }
  /// Bit errors in uncorrectable codewords, per bit; 0 without FEC.
  double compute_uncorrected_ber() const;

 private:
  struct BurstSource;
  void add_bursts(const Protocol& protocol, const BurstSource& source, std::optional<int> lane);

  std::vector<StationaryErrors> stationary_errors_;
  std::vector<BurstStatistics> bursts_;
  double burst_ber_ = 0;  ///< the part of `compute_uncorrected_ber` that single bursts cause
};

}  // namespace flitwise

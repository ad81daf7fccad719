#pragma once

#include "flitwise/link/protocol.hpp"

namespace flitwise {

/// The probability that a codeword has more than `fec.correctable_symbols` symbol errors, under
/// independent bit errors at the raw rate `ber`.
double compute_uncorrectable_probability(const FecSpec& fec, double ber);

/// The natural logarithm of the probability, per flit bit, that no post-FEC error event starts at
/// that bit, under independent bit errors at the raw rate `ber`.
double compute_log_bit_success_probability(const Protocol& protocol, double ber);

/// The flit bits that one set of interleaved codewords protects. If a codeword fits in a frame, as
/// in PCIe 6 and UALink, a block is an integer number of frames, and an uncorrectable codeword
/// corrupts only one frame.
struct FecBlock {
  int bit_count = 0;
  int frame_count = 1;  ///< the number of equal partitions, each with separate codewords
};
/// `protocol.fec` must be set.
FecBlock compute_fec_block(const Protocol& protocol);

/// The expected number of bit errors that FEC corrects per flit bit, at the raw rate `ber`.
double compute_corrected_bit_rate(const Protocol& protocol, double ber);

/// The probability that a codeword has exactly `error_count` symbol errors, at the raw rate `ber`.
double compute_symbol_error_count_probability(const FecSpec& fec, double ber, int error_count);

}  // namespace flitwise

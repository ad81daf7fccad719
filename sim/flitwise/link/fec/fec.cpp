#include "flitwise/link/fec/fec.hpp"

#include <algorithm>
#include <cmath>

namespace flitwise {
namespace {

/// One term of the binomial distribution of symbol errors per codeword, starting at zero errors.
struct BinomialTerm {
  BinomialTerm(const FecSpec& fec, double ber) : symbol_count(fec.symbols) {
    const double log_symbol_success = fec.symbol_bits * std::log1p(-ber);
    probability = std::exp(symbol_count * log_symbol_success);
    if (probability > 0) symbol_error_odds = std::expm1(-log_symbol_success);
  }
  void increment_error_count() {
    probability *= symbol_error_odds * (symbol_count - error_count) / (error_count + 1);
    ++error_count;
  }

  int symbol_count;
  int error_count = 0;
  double probability = 0;        ///< probability of exactly `error_count` symbol errors
  double symbol_error_odds = 0;  ///< p / (1 - p), where p is the symbol error probability
};

}  // namespace

double compute_symbol_error_count_probability(const FecSpec& fec, double ber, int error_count) {
  BinomialTerm term(fec, ber);
  while (term.error_count < error_count) term.increment_error_count();
  return term.probability;
}

double compute_uncorrectable_probability(const FecSpec& fec, double ber) {
  BinomialTerm term(fec, ber);
  double correctable_probability = 0;
  for (; term.error_count <= fec.correctable_symbols; term.increment_error_count())
    correctable_probability += term.probability;
  if (correctable_probability < 0.5) return 1 - correctable_probability;
  // Sum the upper tail directly: 1 - `correctable_probability` has catastrophic cancellation here.
  double tail_probability = 0;
  for (; term.probability > tail_probability * 1e-17; term.increment_error_count())
    tail_probability += term.probability;
  return tail_probability;
}

FecBlock compute_fec_block(const Protocol& protocol) {
  const FecSpec& fec = *protocol.fec;
  const int row_bits = fec.symbol_bits * fec.interleave;
  const int data_bits = fec.data_symbols * row_bits;
  if (protocol.crc_span != CrcSpan::frame) return {data_bits};
  const int frame_bits = protocol.frame_flits * protocol.get_flit_bits();
  const int frame_count = (data_bits + frame_bits / 2) / frame_bits;
  const bool is_frame_aligned = frame_count > 0 && fec.interleave % frame_count == 0 &&
                                frame_bits / row_bits > fec.correctable_symbols + 2;
  return is_frame_aligned ? FecBlock{frame_count * frame_bits, frame_count} : FecBlock{data_bits};
}

double compute_corrected_bit_rate(const Protocol& protocol, double ber) {
  if (ber <= 0) return 0;
  const FecSpec& fec = *protocol.fec;
  double mean_corrected_symbols = 0;
  for (BinomialTerm term(fec, ber); term.error_count <= fec.correctable_symbols;
       term.increment_error_count())
    mean_corrected_symbols += term.error_count * term.probability;
  const double bits_per_symbol_error =
      fec.symbol_bits * ber / -std::expm1(fec.symbol_bits * std::log1p(-ber));
  return mean_corrected_symbols * bits_per_symbol_error * fec.interleave /
         compute_fec_block(protocol).bit_count;
}

double compute_log_bit_success_probability(const Protocol& protocol, double ber) {
  if (!protocol.fec) return std::log1p(-ber);
  const double uncorrectable_probability =
      std::min(compute_uncorrectable_probability(*protocol.fec, ber), 1 - 1e-16);
  return std::log1p(-uncorrectable_probability) * protocol.fec->interleave /
         compute_fec_block(protocol).bit_count;
}

}  // namespace flitwise

#include "flitwise/link/error_model/error_statistics.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "flitwise/link/fec/fec.hpp"

namespace flitwise {

struct BurstLength {
  double rate;       ///< bursts per bit of the affected lanes
  double bit_count;  ///< bits of the affected lanes
};

namespace {

/// Keeps the logarithms of success probabilities finite.
constexpr double max_error_probability = 1 - 1e-16;

/// Averages `compute_success(length)`, the probability that `length` units within one block have no
/// error, over the alignments of an interval of `total_length` to blocks of `block_length`.
double compute_mean_interval_success(double total_length, double block_length,
                                     const auto& compute_success) {
  constexpr int alignment_count = 16;
  const double block_success = compute_success(block_length);
  double total_success = 0;
  for (int index = 0; index < alignment_count; ++index) {
    const double head_length =
        std::min(total_length, std::ceil((index + 0.5) / alignment_count * block_length));
    const double block_count = std::floor((total_length - head_length) / block_length);
    const double tail_length = total_length - head_length - block_count * block_length;
    total_success += compute_success(std::min(head_length, block_length)) *
                     std::pow(block_success, block_count) *
                     compute_success(std::max(tail_length, 0.0));
  }
  return total_success / alignment_count;
}

/// Interpolates `evaluate`, a function of an integer, linearly at `position`.
double interpolate_linearly(double position, const auto& evaluate) {
  const int lower = static_cast<int>(position);
  return std::lerp(evaluate(lower), evaluate(lower + 1), position - lower);
}

/// The symbols of one FEC block that are on one lane, or on all lanes.
struct ExposedSymbols {
  ExposedSymbols(const Protocol& protocol, bool is_single_lane) : fec(*protocol.fec) {
    const int lane_count = is_single_lane ? protocol.lanes : 1;
    symbol_count =
        static_cast<double>(compute_fec_block(protocol).bit_count) / fec.symbol_bits / lane_count;
    codeword_count = fec.interleave / std::gcd(fec.interleave, lane_count);
  }

  /// A code with the same strength and `length` symbols per codeword.
  FecSpec shorten_code(int length) const {
    FecSpec shortened = fec;
    shortened.symbols = length;
    return shortened;
  }
  /// The probability that FEC corrects bit errors at `ber` in `length` consecutive symbols.
  double compute_correction_probability(int length, double ber) const {
    const auto compute_codeword_success = [&](int codeword_length) {
      if (codeword_length <= fec.correctable_symbols) return 1.0;
      return 1 - compute_uncorrectable_probability(shorten_code(codeword_length), ber);
    };
    const int longer_count = length % codeword_count;
    return std::pow(compute_codeword_success(length / codeword_count + 1), longer_count) *
           std::pow(compute_codeword_success(length / codeword_count),
                    codeword_count - longer_count);
  }

  FecSpec fec;
  double symbol_count;
  int codeword_count;  ///< the symbols belong to this many codewords, round-robin
};

/// The probability that one lane's errors at `ber` make one of its codewords uncorrectable, if the
/// adjacent symbols belong to other codewords. Unless `block_bits` is a multiple of the symbol
/// size, the lane's stripes straddle two symbols, at an offset that differs from block to block.
double compute_straddling_lane_probability(const FecSpec& fec, int block_bits, double ber) {
  const auto compute_success = [&](int exposed_bits) {
    FecSpec exposed_code = fec;
    exposed_code.symbol_bits = exposed_bits;
    return 1 - compute_uncorrectable_probability(exposed_code, ber);
  };
  const int offset_step = std::gcd(block_bits, fec.symbol_bits);
  double total_probability = 0;
  for (int offset = 0; offset < fec.symbol_bits; offset += offset_step)
    total_probability += 1 - compute_success(offset) * compute_success(fec.symbol_bits - offset);
  return total_probability * offset_step / fec.symbol_bits;
}

/// The probability that a compound Poisson sum exceeds `rates.size() - 1`, by Panjer's recursion.
/// `rates[n]` is the mean number of terms that equal n.
double compute_compound_tail_probability(const std::vector<double>& rates) {
  std::vector<double> probabilities{std::exp(-std::accumulate(rates.begin(), rates.end(), 0.0))};
  for (int sum = 1; sum < std::ssize(rates); ++sum) {
    double probability = 0;
    for (int term = 1; term <= sum; ++term)
      probability += term * rates[term] * probabilities[sum - term];
    probabilities.push_back(probability / sum);
  }
  constexpr double rounding_error = 1e-14;
  return std::max(
      1 - std::accumulate(probabilities.begin(), probabilities.end(), 0.0) - rounding_error, 0.0);
}

/// A histogram of the geometrically distributed lengths of the bad state.
std::vector<BurstLength> make_bad_state_histogram(const GilbertElliottParams& params) {
  constexpr double max_relative_length = 32;
  constexpr double max_relative_bin_width = 0.25;
  const double mean_bits = std::max(params.mean_bad_bits, 1.0);
  const double rate = 1 / (std::max(params.mean_good_bits, 1.0) + mean_bits);
  const auto compute_survival = [&](double bits) { return std::pow(1 - 1 / mean_bits, bits); };
  std::vector<BurstLength> lengths;
  double end = 0;
  while (end < max_relative_length * mean_bits) {
    const double start = end;
    end = start +
          std::ceil(std::clamp(start / 4, mean_bits / 256, max_relative_bin_width * mean_bits));
    lengths.push_back(
        {rate * (compute_survival(start) - compute_survival(end)), (start + 1 + end) / 2});
  }
  return lengths;
}

}  // namespace

StationaryErrors StationaryErrors::from_ber(const Protocol& protocol, double ber,
                                            bool is_single_lane) {
  ber = std::min(ber, max_error_probability);
  if (!protocol.fec) {
    StationaryErrors errors;
    errors.event_rate_ = -std::log1p(-ber) / (is_single_lane ? protocol.lanes : 1);
    return errors;
  }
  const ExposedSymbols exposed(protocol, is_single_lane);
  const FecSpec fec = is_single_lane ? exposed.shorten_code(static_cast<int>(std::lround(
                                           exposed.symbol_count / exposed.codeword_count)))
                                     : *protocol.fec;
  if (fec.symbols <= fec.correctable_symbols) return {};
  const double mean_symbol_errors = -fec.symbols * std::expm1(fec.symbol_bits * std::log1p(-ber));
  const double probability =
      exposed.codeword_count < fec.interleave
          ? compute_straddling_lane_probability(fec, compute_fec_block(protocol).bit_count, ber)
          : compute_uncorrectable_probability(fec, ber);
  StationaryErrors errors =
      from_codewords(protocol, probability, exposed.codeword_count, mean_symbol_errors);
  const int frame_bits = protocol.frame_flits * protocol.get_flit_bits();
  const FecBlock block = compute_fec_block(protocol);
  if (!is_single_lane && block.bit_count == block.frame_count * frame_bits) errors.block_bits_ = 0;
  return errors;
}

StationaryErrors StationaryErrors::from_codewords(const Protocol& protocol, double probability,
                                                  int codeword_count, double symbol_error_count) {
  // The extent of an uncorrectable codeword matters only if a replay is likely to meet another one.
  constexpr double min_extended_probability = 1e-3;
  const double block_bits = compute_fec_block(protocol).bit_count;
  StationaryErrors errors;
  errors.codeword_probability_ = std::min(probability, max_error_probability);
  errors.codeword_count_ = codeword_count;
  errors.symbol_error_count_ =
      std::max(symbol_error_count, protocol.fec->correctable_symbols + 1.0);
  errors.event_rate_ = -std::log1p(-errors.codeword_probability_) * codeword_count / block_bits;
  errors.uncorrected_ber_ = probability * errors.symbol_error_count_ * codeword_count / block_bits;
  if (probability >= min_extended_probability) errors.block_bits_ = block_bits;
  return errors;
}

double StationaryErrors::compute_log_success(double bit_count) const {
  if (block_bits_ == 0) return -event_rate_ * bit_count;
  // Whole blocks are factored out, so that the product cannot underflow.
  const double factored_bits = std::max(std::floor(bit_count / block_bits_) - 1, 0.0) * block_bits_;
  const double success = compute_mean_interval_success(
      bit_count - factored_bits, block_bits_, [&](double overlap_bits) {
        const double miss_probability =
            std::pow(std::max(1 - overlap_bits / block_bits_, 0.0), symbol_error_count_);
        return std::pow(1 - codeword_probability_ * (1 - miss_probability), codeword_count_);
      });
  return std::log(std::max(success, 1e-300)) - event_rate_ * factored_bits;
}

struct ErrorStatistics::BurstSource {
  double ber;  ///< the raw bit error rate within a burst
  bool is_single_lane;
  bool can_overlap;  ///< false for the states of a Markov chain
  std::vector<BurstLength> lengths;
};

ErrorStatistics::ErrorStatistics(const Protocol& protocol, std::span<const ErrorModel> models) {
  for (const ErrorModel& model : models) {
    if (model.lane && *model.lane >= protocol.lanes) continue;
    const bool is_single_lane = model.lane.has_value();
    if (model.ber > 0)
      stationary_errors_.push_back(StationaryErrors::from_ber(protocol, model.ber, is_single_lane));
    if (const auto& states = model.gilbert_elliott; states && states->bad_ber > 0) {
      add_bursts(protocol,
                 {states->bad_ber, is_single_lane, false, make_bad_state_histogram(*states)},
                 model.lane);
    }
    if (const auto& bursts = model.bursts; bursts && bursts->rate > 0) {
      // A burst corrupts every symbol; this residue keeps the binomial terms representable.
      constexpr double symbol_success = 1e-6;
      const double ber =
          1 - std::pow(symbol_success, 1.0 / (protocol.fec ? protocol.fec->symbol_bits : 1));
      add_bursts(protocol, {ber, true, true, {{bursts->rate, static_cast<double>(bursts->bits)}}},
                 model.lane);
    }
  }
}

void ErrorStatistics::add_bursts(const Protocol& protocol, const BurstSource& source,
                                 std::optional<int> lane) {
  BurstStatistics& bursts =
      bursts_.emplace_back(StationaryErrors::from_ber(protocol, source.ber, source.is_single_lane));
  for (const auto [rate, bit_count] : source.lengths) {
    bursts.lengths.push_back(
        {.rate = lane ? rate / protocol.lanes : rate,
         .bit_count = (bit_count - 1) * (source.is_single_lane ? protocol.lanes : 1) + 1,
         .error_probability = 1 - std::pow(1 - source.ber, bit_count)});
  }
  if (!protocol.fec) return;

  const ExposedSymbols exposed(protocol, source.is_single_lane);
  const FecSpec& fec = exposed.fec;
  const int codeword_count = lane ? exposed.codeword_count : fec.interleave;
  const double bits_per_codeword = static_cast<double>(compute_fec_block(protocol).bit_count) *
                                   exposed.codeword_count / codeword_count;
  // Element n is the mean number of bursts that add n symbol errors to one codeword.
  std::vector<double> correctable_burst_rates(fec.correctable_symbols + 1);
  for (std::size_t index = 0; index < source.lengths.size(); ++index) {
    BurstStatistics::LengthBin& bin = bursts.lengths[index];
    const double symbol_count = (source.lengths[index].bit_count - 1) / fec.symbol_bits + 1;
    // A short burst covers its first and last symbols only partly.
    const double ber = source.can_overlap
                           ? source.ber
                           : 1 - std::pow(1 - source.ber, source.lengths[index].bit_count /
                                                              (symbol_count * fec.symbol_bits));
    const auto compute_success = [&](double length) {
      return interpolate_linearly(
          length, [&](int count) { return exposed.compute_correction_probability(count, ber); });
    };
    bin.error_probability = std::max(
        1 - compute_mean_interval_success(symbol_count, exposed.symbol_count, compute_success),
        0.0);
    const bool is_longer_than_block = symbol_count >= exposed.symbol_count;
    burst_ber_ += bin.rate * source.lengths[index].bit_count * source.ber *
                  (is_longer_than_block ? bursts.interior_errors.get_codeword_probability()
                                        : bin.error_probability);
    if (is_longer_than_block) continue;
    for (int error_count = 1; error_count <= fec.correctable_symbols; ++error_count) {
      correctable_burst_rates[error_count] +=
          bin.rate * bits_per_codeword *
          interpolate_linearly(symbol_count / exposed.codeword_count, [&](int count) {
            return compute_symbol_error_count_probability(exposed.shorten_code(count), ber,
                                                          error_count);
          });
    }
  }
  // Bursts that are correctable individually can exceed the strength of the code together.
  double probability = compute_compound_tail_probability(correctable_burst_rates);
  if (!source.can_overlap)
    probability = std::min(probability, bursts.interior_errors.get_codeword_probability());
  if (probability > 0) {
    stationary_errors_.push_back(
        StationaryErrors::from_codewords(protocol, probability, codeword_count, 0));
  }
}

double ErrorStatistics::compute_uncorrected_ber() const {
  double ber = burst_ber_;
  for (const StationaryErrors& errors : stationary_errors_) ber += errors.get_uncorrected_ber();
  return ber;
}

double ErrorStatistics::compute_log_success(double bit_count, double max_burst_bits) const {
  double log_success = 0;
  for (const StationaryErrors& errors : stationary_errors_)
    log_success += errors.compute_log_success(bit_count);
  for (const BurstStatistics& bursts : bursts_) {
    // A burst corrupts the interval if it starts there, or starts earlier and has an error there.
    const double interior_probability =
        -std::expm1(bursts.interior_errors.compute_log_success(bit_count));
    for (const BurstStatistics::LengthBin& bin : bursts.lengths) {
      const double overlap_bits =
          bin.bit_count > max_burst_bits ? 0 : (bin.bit_count - 1) * interior_probability;
      log_success -= bin.rate * bin.error_probability * (bit_count + overlap_bits);
    }
  }
  return log_success;
}

}  // namespace flitwise

#include "flitwise/link/error_model/flip_process.hpp"

#include <algorithm>
#include <cmath>

namespace flitwise {

void FlipProcess::append_processes(const ErrorModel& model, const Protocol& protocol,
                                   LaneStriping striping, WireBit start_bit,
                                   RandomStream& seed_stream, std::vector<FlipProcess>& processes) {
  if (model.lane && *model.lane >= striping.lane_count) return;
  const auto append_process = [&](Kind kind, double event_probability) {
    if (event_probability > 0)
      processes.push_back(
          {kind, event_probability, model, protocol, striping, start_bit, seed_stream});
  };
  if (protocol.fec && !model.lane) {
    append_process(Kind::uncorrectable_codeword,
                   compute_uncorrectable_probability(*protocol.fec, model.ber));
  } else {
    append_process(Kind::independent, model.ber);
  }
  if (model.gilbert_elliott) append_process(Kind::gilbert_elliott, model.gilbert_elliott->bad_ber);
  if (model.bursts) append_process(Kind::lane_burst, model.bursts->rate);
}

FlipProcess::FlipProcess(Kind kind, double event_probability, const ErrorModel& model,
                         const Protocol& protocol, LaneStriping striping, WireBit start_bit,
                         RandomStream& seed_stream)
    : kind_(kind),
      model_(model),
      fec_(protocol.fec ? &*protocol.fec : nullptr),
      fec_block_(protocol.fec ? compute_fec_block(protocol) : FecBlock{}),
      striping_(striping),
      random_(seed_stream.next(), ""),
      log_no_event_probability_(std::log1p(-event_probability)) {
  std::int64_t first_trial = start_bit;
  if (model.lane) first_trial = (start_bit + striping.lane_count - 1) / striping.lane_count;
  if (kind == Kind::uncorrectable_codeword) {
    first_trial = (start_bit + fec_block_.bit_count - 1) / fec_block_.bit_count * fec_->interleave;
  }
  set_next_trial(first_trial + (kind == Kind::gilbert_elliott
                                    ? draw_state_length(model.gilbert_elliott->mean_good_bits)
                                    : draw_geometric_gap(log_no_event_probability_)));
}

std::int64_t FlipProcess::draw_geometric_gap(double log_no_event_probability) {
  return static_cast<std::int64_t>(
      std::min(random_.draw_exponential() / -log_no_event_probability, 0x1.fp61));
}

std::int64_t FlipProcess::draw_state_length(double mean_bits) {
  return std::min(1 + draw_geometric_gap(std::log1p(-1 / std::max(mean_bits, 1.0))), no_bit);
}

void FlipProcess::set_next_trial(std::int64_t trial_index) {
  trial_index_ = std::min(trial_index, no_bit);
  if (kind_ == Kind::uncorrectable_codeword) {
    const std::int64_t block_index = trial_index_ / fec_->interleave;
    next_event_bit_ =
        block_index >= no_bit / fec_block_.bit_count ? no_bit : block_index * fec_block_.bit_count;
  } else {
    next_event_bit_ =
        model_.lane ? striping_.convert_to_wire_bit(*model_.lane, trial_index_) : trial_index_;
  }
}

void FlipProcess::generate_flips(std::vector<WireBit>& flips) {
  switch (kind_) {
    case Kind::gilbert_elliott:
      return generate_gilbert_elliott_flips(flips);
    case Kind::independent:
      flips.push_back(next_event_bit_);
      break;
    case Kind::lane_burst:
      for (int i = 0; i < model_.bursts->bits; ++i) {
        flips.push_back(striping_.convert_to_wire_bit(
            striping_.get_lane(next_event_bit_), striping_.get_lane_offset(next_event_bit_) + i));
      }
      break;
    case Kind::uncorrectable_codeword:
      generate_codeword_flips(flips);
      break;
  }
  set_next_trial(trial_index_ + 1 + draw_geometric_gap(log_no_event_probability_));
}

void FlipProcess::generate_gilbert_elliott_flips(std::vector<WireBit>& flips) {
  // The event is either a flip within the bad state or a transition to the bad state.
  std::int64_t first_trial = trial_index_;
  if (trial_index_ < bad_state_end_trial_) {
    flips.push_back(next_event_bit_);
    ++first_trial;
  } else {
    bad_state_end_trial_ = std::min(
        trial_index_ + draw_state_length(model_.gilbert_elliott->mean_bad_bits), no_bit - 1);
  }
  const std::int64_t flip_trial = first_trial + draw_geometric_gap(log_no_event_probability_);
  set_next_trial(flip_trial < bad_state_end_trial_
                     ? flip_trial
                     : bad_state_end_trial_ +
                           draw_state_length(model_.gilbert_elliott->mean_good_bits));
}

void FlipProcess::generate_codeword_flips(std::vector<WireBit>& flips) {
  // An interleaver row contains one symbol of each codeword. Only the rows that lie entirely within
  // the frame of this codeword receive errors.
  const auto codeword_index = static_cast<int>(trial_index_ % fec_->interleave);
  const int row_bits = fec_->symbol_bits * fec_->interleave;
  const int frame_bits = fec_block_.bit_count / fec_block_.frame_count;
  const int frame_start_bit = codeword_index % fec_block_.frame_count * frame_bits;
  const int first_row = (frame_start_bit + row_bits - 1) / row_bits;
  const int row_count = (frame_start_bit + frame_bits) / row_bits - first_row;

  // Inverse transform sampling of the symbol error count, conditioned on exceeding
  // `correctable_symbols`.
  int error_count = fec_->correctable_symbols + 1;
  double remaining_probability = random_.unit() * -std::expm1(log_no_event_probability_);
  while (error_count < row_count &&
         (remaining_probability -=
          compute_symbol_error_count_probability(*fec_, model_.ber, error_count)) > 0)
    ++error_count;

  // Selection sampling (Knuth's Algorithm S) chooses `error_count` distinct symbols.
  for (int row = 0; row < row_count && error_count > 0; ++row) {
    if (static_cast<int>(random_.below(row_count - row)) >= error_count) continue;
    const std::int64_t symbol_index = (first_row + row) * fec_->interleave + codeword_index;
    flips.push_back(next_event_bit_ + symbol_index * fec_->symbol_bits +
                    static_cast<std::int64_t>(random_.below(fec_->symbol_bits)));
    --error_count;
  }
}

}  // namespace flitwise

#include "flitwise/link/error_model/wire_errors.hpp"

#include <boost/random/linear_congruential.hpp>
#include <boost/random/poisson_distribution.hpp>

#include <algorithm>
#include <functional>
#include <iterator>

#include "flitwise/link/fec/fec.hpp"

namespace flitwise {

void WireErrors::start_interval(WireBit start_bit, const Protocol& protocol,
                                std::span<const ErrorModel> models,
                                std::span<const WireBit> scripted_flips) {
  fec_ = protocol.fec ? &*protocol.fec : nullptr;
  if (fec_ != nullptr) fec_block_bits_ = compute_fec_block(protocol).bit_count;
  start_bit_ = start_bit;
  const LaneStriping striping{protocol.lanes, fec_ != nullptr ? fec_->symbol_bits : 1};
  for (const ErrorModel& model : models) {
    FlipProcess::append_processes(model, protocol, striping, start_bit, seed_stream_, processes_);
    if (fec_ != nullptr && !model.lane)
      corrected_bit_rate_ += compute_corrected_bit_rate(protocol, model.ber);
  }
  raw_flip_heap_.assign_range(scripted_flips);
  std::ranges::make_heap(raw_flip_heap_, std::greater{});
  update_next_error_bit();
}

void WireErrors::end_interval(WireBit end_bit) {
  const double mean_corrected_bits =
      corrected_bit_rate_ * static_cast<double>(end_bit - start_bit_);
  if (mean_corrected_bits > 0) {
    boost::random::rand48 engine(seed_stream_.next());
    const auto corrected_bits =
        boost::random::poisson_distribution<std::int64_t>(mean_corrected_bits)(engine);
    flipped_bit_count_ += corrected_bits;
    corrected_bit_count_ += corrected_bits;
  }
  corrected_bit_rate_ = 0;
  processes_.clear();
  raw_flip_heap_.clear();
  uncorrected_flips_.clear();
  next_error_bit_ = no_bit;
}

void WireErrors::take_flips(WireBit end_bit, std::vector<WireBit>& flips) {
  if (fec_ == nullptr) {
    draw_raw_flips(end_bit, flips);
  } else {
    draw_raw_flips((end_bit + fec_block_bits_ - 1) / fec_block_bits_ * fec_block_bits_, flips);
    apply_fec(flips);
    const auto consumed_end = std::ranges::lower_bound(uncorrected_flips_, end_bit);
    flips.assign(uncorrected_flips_.begin(), consumed_end);
    uncorrected_flips_.erase(uncorrected_flips_.begin(), consumed_end);
  }
  update_next_error_bit();
}

void WireErrors::draw_raw_flips(WireBit end_bit, std::vector<WireBit>& flips) {
  flips.clear();
  for (FlipProcess& process : processes_) {
    while (process.get_next_event_bit() < end_bit) process.generate_flips(flips);
  }
  // Fast path: a single flip, the most common case, needs no sorting.
  if (raw_flip_heap_.empty() && flips.size() == 1 && flips.front() >= start_bit_ &&
      flips.front() < end_bit) {
    ++flipped_bit_count_;
    return;
  }
  for (const WireBit flip : flips) {
    raw_flip_heap_.push_back(flip);
    std::ranges::push_heap(raw_flip_heap_, std::greater{});
  }
  flips.clear();
  while (!raw_flip_heap_.empty() && raw_flip_heap_.front() < end_bit) {
    const WireBit flip = raw_flip_heap_.front();
    if (flip >= start_bit_ && (flips.empty() || flips.back() != flip)) flips.push_back(flip);
    std::ranges::pop_heap(raw_flip_heap_, std::greater{});
    raw_flip_heap_.pop_back();
  }
  flipped_bit_count_ += std::ssize(flips);
}

void WireErrors::apply_fec(std::span<const WireBit> raw_flips) {
  const auto get_symbol_index = [&](WireBit bit) {
    return bit % fec_block_bits_ / fec_->symbol_bits;
  };
  std::vector<int> symbol_errors_by_codeword;
  for (auto block_begin = raw_flips.begin(); block_begin != raw_flips.end();) {
    const auto block_end = std::lower_bound(block_begin, raw_flips.end(),
                                            (*block_begin / fec_block_bits_ + 1) * fec_block_bits_);
    symbol_errors_by_codeword.assign(fec_->interleave, 0);
    for (auto flip = block_begin; flip != block_end; ++flip) {
      const bool is_new_symbol =
          flip == block_begin || get_symbol_index(*flip) != get_symbol_index(flip[-1]);
      if (is_new_symbol) ++symbol_errors_by_codeword[get_symbol_index(*flip) % fec_->interleave];
    }
    for (const WireBit flip : std::span(block_begin, block_end)) {
      if (symbol_errors_by_codeword[get_symbol_index(flip) % fec_->interleave] >
          fec_->correctable_symbols) {
        uncorrected_flips_.push_back(flip);
      } else {
        ++corrected_bit_count_;
      }
    }
    block_begin = block_end;
  }
}

void WireErrors::update_next_error_bit() {
  next_error_bit_ = raw_flip_heap_.empty() ? no_bit : raw_flip_heap_.front();
  for (const FlipProcess& process : processes_)
    next_error_bit_ = std::min(next_error_bit_, process.get_next_event_bit());
  if (!uncorrected_flips_.empty())
    next_error_bit_ = std::min(next_error_bit_, uncorrected_flips_.front());
  next_error_bit_ = std::max(next_error_bit_, start_bit_);
}

}  // namespace flitwise

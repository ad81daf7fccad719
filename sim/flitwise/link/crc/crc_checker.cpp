#include "flitwise/link/crc/crc_checker.hpp"

#include <algorithm>
#include <iterator>

#include "flitwise/link/crc/crc.hpp"

namespace flitwise {
namespace {

Slot get_enclosing_slot(WireBit bit, const Protocol& protocol) {
  return bit >= no_bit ? no_slot : bit / protocol.get_flit_bits();
}

}  // namespace

void CrcChecker::start_interval(Slot start_slot, const Protocol& protocol, Slot retention_slots,
                                std::span<const ErrorModel> models,
                                std::span<const WireBit> scripted_flips) {
  protocol_ = &protocol;
  retention_slots_ = retention_slots;
  is_active_ = true;
  wire_errors_.start_interval(start_slot * protocol.get_flit_bits(), protocol, models,
                              scripted_flips);
  next_bit_error_slot_ = get_enclosing_slot(wire_errors_.get_next_error_bit(), protocol);
}

void CrcChecker::end_interval(Slot end_slot) {
  wire_errors_.end_interval(end_slot * protocol_->get_flit_bits());
  next_bit_error_slot_ = no_slot;
  is_active_ = false;
}

SlotRange CrcChecker::get_enclosing_span(Slot slot) const {
  if (protocol_->crc_span != CrcSpan::frame) return {slot, slot};
  const Slot first_slot = slot - slot % protocol_->frame_flits;
  return {first_slot, first_slot + protocol_->frame_flits - 1};
}

void CrcChecker::check_idle_slots(Slot last_slot, SlotRange ack_flit_gap) {
  while (next_bit_error_slot_ <= last_slot) {
    const SlotRange span = get_enclosing_span(next_bit_error_slot_);
    if (check_span(span, {})) continue;
    record_corrupted_ack_flit(
        span.last, span.first == ack_flit_gap.last ? ack_flit_gap.first : span.first - 1);
  }
}

bool CrcChecker::check_packet(Slot start_slot, int flit_count, const PayloadView& payload) {
  const Slot end_slot = start_slot + flit_count;
  const bool is_error_free =
      next_bit_error_slot_ > end_slot + protocol_->frame_flits && undetected_flips_.empty();
  if (is_error_free && !is_bit_accurate_) return last_crc_error_slot_ < start_slot;
  std::erase_if(undetected_flips_,
                [&](WireBit bit) { return bit < start_slot * protocol_->get_flit_bits(); });
  switch (protocol_->crc_span) {
    case CrcSpan::packet:
      check_span({start_slot, end_slot - 1}, payload);
      break;
    case CrcSpan::next_header:
      if (flit_count > 1 && !check_span({start_slot + 1, end_slot}, payload))
        record_corrupted_ack_flit(end_slot, start_slot);
      break;
    case CrcSpan::frame:
      for (SlotRange span = get_enclosing_span(start_slot); span.first < end_slot;
           span = get_enclosing_span(span.last + 1)) {
        if (!check_span(span, payload)) record_corrupted_ack_flit(span.last, span.first - 1);
      }
      break;
  }
  return last_crc_error_slot_ < start_slot;
}

[[gnu::noinline]] bool CrcChecker::check_span(SlotRange span, const PayloadView& payload) {
  const WireBit first_bit = span.first * protocol_->get_flit_bits();
  const WireBit end_bit = (span.last + 1) * protocol_->get_flit_bits();
  span_flips_.clear();
  if (next_bit_error_slot_ <= span.last) {
    wire_errors_.take_flips(end_bit, span_flips_);
    next_bit_error_slot_ = get_enclosing_slot(wire_errors_.get_next_error_bit(), *protocol_);
  }
  const bool has_new_errors = !span_flips_.empty();
  if (has_new_errors) {
    last_bit_error_slot_ = span.last;
  } else {
    // A frame is checked once per packet that it contains, so reapply its undetected flips.
    std::ranges::copy_if(undetected_flips_, std::back_inserter(span_flips_),
                         [&](WireBit bit) { return bit >= first_bit && bit < end_bit; });
  }
  const bool is_crc_valid = is_bit_accurate_ ? transmit_span(*protocol_, span, span_flips_, payload)
                                             : is_undetected_by_crc(protocol_->crc, span_flips_);
  if (!is_crc_valid) {
    ++crc_error_count_;
    last_crc_error_slot_ = span.last;
    if (on_crc_error) on_crc_error(span.last);
  } else if (has_new_errors) {
    ++undetected_error_count_;
    const WireBit min_retained_bit = first_bit - retention_slots_ * protocol_->get_flit_bits();
    std::erase_if(undetected_flips_, [&](WireBit bit) { return bit < min_retained_bit; });
    undetected_flips_.append_range(span_flips_);
  }
  return is_crc_valid;
}

[[gnu::noinline]] void CrcChecker::record_corrupted_ack_flit(Slot ack_flit_slot,
                                                             Slot previous_ack_flit_slot) {
  const bool is_previous_corrupted =
      !corrupted_ack_flits_.empty() && corrupted_ack_flits_.back().slot == previous_ack_flit_slot;
  const Slot last_valid_slot =
      is_previous_corrupted ? corrupted_ack_flits_.back().last_valid_slot : previous_ack_flit_slot;
  corrupted_ack_flits_.push({ack_flit_slot, last_valid_slot});
  while (corrupted_ack_flits_.front().slot < ack_flit_slot - retention_slots_)
    corrupted_ack_flits_.pop();
}

Slot CrcChecker::find_last_valid_ack_flit(Slot ack_flit_slot) {
  while (!corrupted_ack_flits_.empty() && corrupted_ack_flits_.front().slot < ack_flit_slot)
    corrupted_ack_flits_.pop();
  const bool is_corrupted =
      !corrupted_ack_flits_.empty() && corrupted_ack_flits_.front().slot == ack_flit_slot;
  return is_corrupted ? corrupted_ack_flits_.front().last_valid_slot : ack_flit_slot;
}

bool CrcChecker::has_undetected_error_in(WireBit first_bit, WireBit end_bit) const {
  return std::ranges::any_of(undetected_flips_,
                             [&](WireBit bit) { return bit >= first_bit && bit < end_bit; });
}

}  // namespace flitwise

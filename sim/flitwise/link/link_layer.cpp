#include "flitwise/link/link_layer.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <stdexcept>

namespace flitwise {

void LinkLayer::activate_link(Slot start_slot, const LinkParams& params, LinkLayer& reverse) {
  requeue_unacked_packets();
  // Link training resynchronizes the sequence numbers, so delivered packets are not retransmitted.
  std::erase_if(cold_->retransmit_stack,
                [](const ReplayEntry& packet) { return packet.is_delivered(); });
  params_ = &params;
  reverse_ = &reverse;
  next_free_slot_ = start_slot;
  error_free_horizon_ = 0;
  // Every packet must be recorded if the protocol inserts control flits between packets, or if the
  // replay buffer is small enough to become full.
  const bool is_replay_buffer_sufficient =
      params.protocol.replay_buffer_flits >= params.timing.timeout + 2 * params.max_packet_flits;
  tx_history_limit_slot_ =
      is_replay_buffer_sufficient && params.protocol.crc_span != CrcSpan::packet ? start_slot
                                                                                 : no_slot;
  unrecorded_flits_ = 0;
  tx_history_.clear();
  feedback_index_ = unacked_index_;
  cold_->is_discarding = false;
  cold_->resync_slot = start_slot;
  cold_->consecutive_replay_count = 0;
  update_recovery_state();
}

void LinkLayer::set_error_models(Slot now, Slot next_change_slot,
                                 std::span<const ErrorModel> models,
                                 std::span<const WireBit> scripted_flips) {
  const Slot start_slot = end_error_interval(now);
  cold_->crc_checker.start_interval(start_slot, params_->protocol, 3 * params_->timing.timeout,
                                    models, scripted_flips);
  error_free_horizon_ = 0;
  cold_->next_change_slot = next_change_slot;
}

Slot LinkLayer::end_error_interval(Slot now) {
  if (!cold_->crc_checker.is_active()) return std::max(now, next_free_slot_);
  const CrcSpan check_span = params_->protocol.crc_span;
  const bool is_busy = next_free_slot_ >= now && (!tx_history_.empty() || unrecorded_flits_ > 0);
  Slot last_slot = is_busy ? next_free_slot_ : now - 1;
  if (check_span == CrcSpan::frame && last_slot >= 0) last_slot = get_crc_check_slot(last_slot, 1);
  check_idle_slots(is_busy && check_span == CrcSpan::packet ? last_slot - 1 : last_slot);
  cold_->crc_checker.end_interval(last_slot + 1);
  return last_slot + 1;
}

std::vector<LinkLayer::Tag> LinkLayer::flush_replay_buffer() {
  requeue_unacked_packets();
  std::vector<Tag> undelivered_tags;
  for (const ReplayEntry& packet : std::views::reverse(cold_->retransmit_stack)) {
    if (!packet.is_delivered()) undelivered_tags.push_back(packet.tag);
  }
  cold_->retransmit_stack.clear();
  is_recovering_ = false;
  return undelivered_tags;
}

void LinkLayer::check_idle_slots(Slot last_slot) {
  cold_->crc_checker.check_idle_slots(last_slot, cold_->ack_flit_gap);
}

Slot LinkLayer::find_last_valid_ack_flit(Slot max_slot) {
  if (max_slot < 0) return -1;
  while (feedback_index_ != tx_history_.get_tail_index() &&
         tx_history_[feedback_index_].end_slot <= max_slot)
    ++feedback_index_;
  Slot ack_flit_slot = max_slot;
  if (params_->protocol.crc_span == CrcSpan::frame) {
    ack_flit_slot = max_slot - (max_slot + 1) % params_->protocol.frame_flits;
  } else if (feedback_index_ != tx_history_.get_tail_index()) {
    ack_flit_slot = std::min(max_slot, tx_history_[feedback_index_].ack_flit_slot);
  }
  check_idle_slots(ack_flit_slot);
  return cold_->crc_checker.find_last_valid_ack_flit(ack_flit_slot);
}

Slot LinkLayer::find_next_ack_flit(Slot min_slot) const {
  if (params_->protocol.crc_span == CrcSpan::frame)
    return get_crc_check_slot(std::max<Slot>(min_slot, 0), 1);
  if (min_slot >= next_free_slot_) return min_slot;
  for (TxIndex index = feedback_index_;
       index != tx_history_.get_tail_index() && tx_history_[index].ack_flit_slot < min_slot;
       ++index) {
    min_slot = std::max(min_slot, tx_history_[index].end_slot);
  }
  return min_slot;
}

[[gnu::flatten]] Slot LinkLayer::process_acks(Slot now) {
  const Slot feedback_slot =
      reverse_->find_last_valid_ack_flit(now - params_->timing.one_way_delay);
  const TxIndex previous_unacked_index = unacked_index_;
  for (; has_unacked_packets() && tx_history_[unacked_index_].packet.ack_slot <= feedback_slot;
       ++unacked_index_) {
    unacked_flits_ -= tx_history_[unacked_index_].packet.flit_count;
  }
  if (is_recovering_ && unacked_index_ != previous_unacked_index) update_recovery_state();
  return feedback_slot;
}

Slot LinkLayer::get_earliest_feedback_slot(Slot min_tx_slot, Slot now) const {
  if (min_tx_slot == no_slot) return no_slot;
  const Slot one_way_delay = params_->timing.one_way_delay;
  return reverse_->find_next_ack_flit(std::max(min_tx_slot, now - one_way_delay + 1)) +
         one_way_delay;
}

Slot LinkLayer::get_next_ack_slot(Slot now) const {
  if (!has_unacked_packets()) return no_slot;
  return get_earliest_feedback_slot(tx_history_[unacked_index_].packet.ack_slot, now);
}

[[gnu::flatten]] LinkLayer::ReceiveStatus LinkLayer::send_slow_path(Slot start_slot,
                                                                    ReplayEntry packet,
                                                                    const PayloadView& payload) {
  ColdState& cold = *cold_;
  CrcChecker& checker = cold.crc_checker;
  const Protocol& protocol = params_->protocol;
  const bool is_crc_in_next_header = protocol.crc_span == CrcSpan::next_header;
  process_acks(start_slot);

  // A CRC error between packets makes the receiver discard only with `CrcSpan::next_header`.
  check_idle_slots(is_crc_in_next_header ? start_slot : start_slot - 1);
  cold.is_discarding |=
      is_crc_in_next_header && checker.get_last_crc_error_slot() >= cold.resync_slot;
  const bool is_header_accepted = !cold.is_discarding && protocol.crc_span != CrcSpan::frame;
  const Slot end_slot = start_slot + packet.flit_count;
  cold.is_discarding |= !checker.check_packet(start_slot, packet.flit_count, payload);

  const Slot rx_check_slot =
      get_crc_check_slot(start_slot, packet.flit_count) + params_->timing.one_way_delay;
  ReceiveStatus status = ReceiveStatus::dropped;
  if (!packet.is_delivered() && !cold.is_discarding) {
    status = checker.has_undetected_error_in(start_slot * protocol.get_flit_bits(),
                                             end_slot * protocol.get_flit_bits())
                 ? ReceiveStatus::corrupted
                 : ReceiveStatus::accepted;
    packet.ack_slot = rx_check_slot;
  } else {
    if (!packet.is_delivered() && is_header_accepted) status = ReceiveStatus::poisoned;
    cold.wasted_flits += packet.flit_count;
  }
  if (cold.is_discarding && protocol.has_naks)
    cold.nak_slot = std::min(cold.nak_slot, rx_check_slot);
  occupy_slots(start_slot, packet.flit_count);
  record_packet(start_slot, packet);

  error_free_horizon_ = compute_error_free_horizon(start_slot);
  if (end_slot >= error_free_horizon_) {
    cold.timeout_horizon = end_slot;
    // Expiry of the replay timer depends on the exact arrival slot of the ack, and therefore on the
    // packets of the reverse direction.
    reverse_->extend_tx_history(end_slot + params_->timing.timeout);
  }
  update_recovery_state();
  return status;
}

void LinkLayer::transmit_error_free_bits(Slot start_slot, int flit_count,
                                         const PayloadView& payload) {
  if (cold_->crc_checker.check_packet(start_slot, flit_count, payload)) return;
  throw std::logic_error(std::format(
      "the error-free packet of {} flits at slot {} failed its CRC check", flit_count, start_slot));
}

Slot LinkLayer::compute_error_free_horizon(Slot now) const {
  const CrcChecker& forward_checker = cold_->crc_checker;
  const CrcChecker& reverse_checker = reverse_->cold_->crc_checker;
  const Slot last_error_slot = std::max(forward_checker.get_last_bit_error_slot(),
                                        reverse_checker.get_last_bit_error_slot());
  if (cold_->is_discarding || last_error_slot >= now) return now;
  // A forward error affects only its own CRC span. A reverse error or an error model change can
  // delay the ack of any packet transmitted within the preceding round trip.
  const Slot round_trip = params_->timing.one_way_delay + params_->timing.feedback_delay;
  return std::min(
      forward_checker.get_next_bit_error_slot() - params_->protocol.frame_flits,
      std::min(reverse_checker.get_next_bit_error_slot(), cold_->next_change_slot) - round_trip);
}

bool LinkLayer::is_quiescent(Slot now) const {
  return !is_recovering_ &&
         cold_->crc_checker.get_last_bit_error_slot() + params_->timing.timeout < now;
}

Slot LinkLayer::get_next_error_slot() const {
  // A packet in flight ends less than one timeout ahead, and its replay timer runs for one more.
  return std::min(cold_->crc_checker.get_next_bit_error_slot(), cold_->next_change_slot) -
         2 * params_->timing.timeout;
}

[[gnu::flatten]] bool LinkLayer::is_replay_due(Slot now) {
  const bool has_received_nak = process_acks(now) >= cold_->nak_slot;
  return has_received_nak ||
         (has_unacked_packets() &&
          tx_history_[unacked_index_].end_slot + params_->timing.timeout <= now);
}

Slot LinkLayer::get_next_timeout_slot(Slot now) const {
  if (!cold_->retransmit_stack.empty()) return now;
  const Slot timer_expiry_slot =
      has_unacked_packets() ? tx_history_[unacked_index_].end_slot + params_->timing.timeout
                            : no_slot;
  // A busy transmitter has not yet handled a nak that arrived before `now`.
  const Slot nak_arrival_slot = next_free_slot_ > now
                                    ? cold_->nak_slot + params_->timing.one_way_delay
                                    : get_earliest_feedback_slot(cold_->nak_slot, now);
  return std::min({timer_expiry_slot, nak_arrival_slot, no_slot});
}

void LinkLayer::requeue_unacked_packets() {
  for (TxIndex index = tx_history_.get_tail_index(); index != unacked_index_;)
    cold_->retransmit_stack.push_back(tx_history_[--index].packet);
  unacked_index_ = tx_history_.get_tail_index();
  unacked_flits_ = 0;
  cold_->nak_slot = no_slot;
}

bool LinkLayer::start_replay(Slot now) {
  // Forward progress since the last replay resets the counter, like REPLAY_NUM in PCIe.
  if (unacked_index_ != cold_->unacked_index_at_last_replay) cold_->consecutive_replay_count = 0;
  if (++cold_->consecutive_replay_count > params_->protocol.retry_limit) return false;
  ++cold_->replay_count;
  requeue_unacked_packets();
  cold_->unacked_index_at_last_replay = unacked_index_;
  cold_->is_discarding = false;
  cold_->resync_slot = now;
  error_free_horizon_ = 0;
  if (params_->protocol.crc_span == CrcSpan::next_header) {
    // Transmit the replay marker flit. The receiver stops discarding if the marker passes its CRC.
    occupy_slots(now, 1);
    ++cold_->wasted_flits;
  }
  update_recovery_state();
  return true;
}

LinkLayer::ReceiveStatus LinkLayer::retransmit_packet(Slot start_slot, const PayloadView& payload) {
  const ReplayEntry packet = cold_->retransmit_stack.back();
  cold_->retransmit_stack.pop_back();
  return send_slow_path(start_slot, packet, payload);
}

void LinkLayer::update_recovery_state() {
  const bool is_replay_timer_running =
      has_unacked_packets() && tx_history_[unacked_index_].end_slot <= cold_->timeout_horizon;
  is_recovering_ =
      is_replay_timer_running || !cold_->retransmit_stack.empty() || cold_->nak_slot != no_slot;
}

void LinkLayer::visit_state(StateVisitor& visitor, StateVisitor::Clock slot_clock) {
  FLITWISE_BIND_MEMBERS(*this, params_, next_free_slot_, error_free_horizon_,
                        tx_history_limit_slot_, tx_flit_count_, unacked_flits_, unrecorded_flits_,
                        packets_since_control_flit_, is_recovering_, is_bit_accurate_,
                        unacked_index_, tx_history_, feedback_index_, reverse_, cold_);
  FLITWISE_BIND_MEMBERS(*cold_, crc_checker, retransmit_stack, ack_flit_gap, timeout_horizon,
                        next_change_slot, nak_slot, resync_slot, is_discarding,
                        consecutive_replay_count, unacked_index_at_last_replay, wasted_flits,
                        replay_count, replay_wait_slots);
  StateVisitor::skip_constant_members(is_bit_accurate_, reverse_, next_change_slot);
  StateVisitor::skip_derived_members(error_free_horizon_, unacked_flits_);
  StateVisitor::skip_inactive_members(is_recovering_, crc_checker, retransmit_stack,
                                      timeout_horizon, nak_slot, resync_slot,
                                      consecutive_replay_count, unacked_index_at_last_replay,
                                      wasted_flits, replay_count, replay_wait_slots);

  const Slot max_age = params_->timing.timeout;
  const TxIndex tail_index = tx_history_.get_tail_index();
  const TxIndex live_record_count =
      std::max(tail_index - unacked_index_, tail_index - feedback_index_);
  visitor.visit_invariant(slot_clock.now % std::max(params_->protocol.frame_flits, 1));
  visitor.visit_invariant(packets_since_control_flit_);
  visitor.visit_invariant(is_discarding);
  visitor.visit_invariant(tail_index - unacked_index_);
  visitor.visit_invariant(live_record_count);
  visitor.visit_invariant(unrecorded_flits_);
  visitor.visit_timestamp(next_free_slot_, slot_clock, max_age);
  visitor.visit_timestamp(tx_history_limit_slot_, slot_clock, 1);
  visitor.visit_timestamp(ack_flit_gap.first, slot_clock, max_age);
  visitor.visit_timestamp(ack_flit_gap.last, slot_clock, max_age);
  for (TxIndex index = tail_index - live_record_count; index != tail_index; ++index) {
    FLITWISE_BIND_MEMBERS(tx_history_[index], ack_flit_slot, end_slot, packet);
    FLITWISE_BIND_MEMBERS(packet, tag, flit_count, ack_slot);
    // A delivered packet is never identified by its tag again.
    StateVisitor::skip_inactive_members(tag);
    visitor.visit_timestamp(ack_flit_slot, slot_clock);
    visitor.visit_timestamp(end_slot, slot_clock);
    visitor.visit_timestamp(ack_slot, slot_clock);
    visitor.visit_invariant(flit_count);
  }
  visitor.visit_counter(tx_flit_count_);
}

}  // namespace flitwise

#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "flitwise/core/ring_buffer.hpp"
#include "flitwise/core/state_visitor.hpp"
#include "flitwise/link/crc/crc_checker.hpp"
#include "flitwise/link/link_timing.hpp"

namespace flitwise {

/// The parameters common to both directions of a link. Identical links share one instance.
struct LinkParams {
  LinkParams(Protocol link_protocol, Time latency)
      : timing(link_protocol, latency),
        max_packet_flits(link_protocol.get_max_packet_flits()),
        protocol(std::move(link_protocol)) {}
  LinkTiming timing;
  int max_packet_flits;
  Protocol protocol;
};

/// The data link layer of one link direction: the transmitter, channel and receiver of an ack/nak
/// protocol with go-back-N replay.
///
/// Bit errors are sampled in advance, so the receive status of a packet is computed at
/// transmission. An ack is represented by the first slot in which the ack-bearing flits of the
/// reverse direction contain it, and the transmitter processes acks lazily. A packet that cannot
/// affect later state is omitted from the transmit history. The `now` and `start_slot` arguments
/// must be non-decreasing across calls.
class LinkLayer {
 public:
  /// An opaque packet identifier that the caller assigns.
  using Tag = std::uint32_t;

  enum class ReceiveStatus : std::uint8_t {
    accepted,
    corrupted,  ///< accepted with a bit error that the CRC did not detect
    poisoned,   ///< the header was accepted, and the rest of the packet then failed the CRC check
    dropped,    ///< discarded because of a CRC error, or as out of sequence or a duplicate
  };
  struct ReplayEntry {
    Tag tag;
    std::int32_t flit_count;
    Slot ack_slot;  ///< the first slot in which the receiver acks the packet, or `no_slot`
    /// True if the receiver has accepted the packet. Then `tag` is stale, and a retransmission is a
    /// duplicate caused by a lost ack.
    bool is_delivered() const { return ack_slot != no_slot; }
  };
  struct Counters {
    std::int64_t flit_count = 0;
    std::int64_t wasted_flits = 0;  ///< replay markers, duplicates and rejected packets
    std::int64_t replay_count = 0;
    std::int64_t replay_wait_slots = 0;
  };

  explicit LinkLayer(CrcChecker crc_checker)
      : is_bit_accurate_(crc_checker.is_bit_accurate()),
        cold_(std::make_unique<ColdState>(std::move(crc_checker))) {}

  /// Activates the direction at `start_slot`. Undelivered packets are retransmitted first.
  void activate_link(Slot start_slot, const LinkParams& params, LinkLayer& reverse);
  /// Applies the error `models` to flits transmitted from `now` on, and ignores earlier
  /// `scripted_flips`. Before `next_change_slot`, the caller may take the link down, but must not
  /// otherwise reconfigure either direction.
  void set_error_models(Slot now, Slot next_change_slot, std::span<const ErrorModel> models,
                        std::span<const WireBit> scripted_flips);
  /// Completes the CRC checks up to `now` and ends the current error interval. Returns the first
  /// slot that is neither occupied nor checked.
  Slot end_error_interval(Slot now);
  /// Empties the replay buffer, and returns the tags of the undelivered packets, oldest first.
  std::vector<Tag> flush_replay_buffer();

  Slot get_next_free_slot() const { return next_free_slot_; }
  /// Purges the packets whose acks have arrived by `now` from the replay buffer. Returns the
  /// transmit slot of the latest valid ack-bearing flit that has arrived.
  Slot process_acks(Slot now);
  /// A lower bound, later than `now`, on the arrival of an ack-bearing flit that is transmitted at
  /// or after `min_tx_slot`.
  Slot get_earliest_feedback_slot(Slot min_tx_slot, Slot now) const;
  /// True if `flit_count` more flits fit in the replay buffer, given the acks processed so far.
  bool has_replay_capacity(int flit_count) const {
    return unacked_flits_ + flit_count <= params_->protocol.replay_buffer_flits;
  }
  /// A lower bound on the arrival of the next ack, or `no_slot` if no ack is expected.
  Slot get_next_ack_slot(Slot now) const;

  /// True if `available_credits` cannot be exhausted before a credit released at `release_slot`
  /// arrives. Returning that credit immediately then does not change the result.
  bool can_return_credits_immediately(int available_credits, Slot release_slot) const {
    return release_slot < error_free_horizon_ && release_slot + params_->timing.feedback_delay +
                                                         params_->max_packet_flits -
                                                         next_free_slot_ <
                                                     available_credits;
  }

  /// Call when the receiver generates feedback at `release_slot`. The reverse direction then
  /// records its packets up to that slot, because they determine when the feedback arrives.
  void retain_tx_history_until(Slot release_slot) { reverse_->extend_tx_history(release_slot); }

  /// The address that the next `send_packet` is likely to write to.
  const void* get_prefetch_address() const {
    return next_free_slot_ <= tx_history_limit_slot_
               ? static_cast<const void*>(tx_history_.get_tail_address())
               : this;
  }
  /// Transmits a new packet. `start_slot` must not precede `get_next_free_slot()`.
  ReceiveStatus send_packet(Slot start_slot, int flit_count, Tag tag,
                            const PayloadView& payload = {});
  /// The transmit slot of the last flit that the receiver needs for the CRC check of a packet.
  Slot get_crc_check_slot(Slot start_slot, int flit_count) const;

  /// While this is true, the caller must call `is_replay_due` before each packet and at
  /// `get_next_timeout_slot`.
  bool is_recovering() const { return is_recovering_; }
  /// True if, by `now`, a nak has arrived or the replay timer has expired.
  bool is_replay_due(Slot now);
  bool needs_retransmission(Slot now) {
    return is_recovering_ && (get_next_retransmission() != nullptr || is_replay_due(now));
  }
  Slot get_next_timeout_slot(Slot now) const;
  /// Starts a replay at the oldest unacknowledged packet. Returns false if the number of
  /// consecutive replays exceeds `Protocol::retry_limit`.
  bool start_replay(Slot now);
  /// The next packet to retransmit, which has priority over new packets, or null if there is none.
  const ReplayEntry* get_next_retransmission() const {
    return cold_->retransmit_stack.empty() ? nullptr : &cold_->retransmit_stack.back();
  }
  ReceiveStatus retransmit_packet(Slot start_slot, const PayloadView& payload);

  /// True if no bit error before `now` can affect later behavior.
  bool is_quiescent(Slot now) const;
  /// The earliest slot at which the next bit error or error model change in this direction can
  /// affect either direction.
  Slot get_next_error_slot() const;
  /// Requires `is_quiescent`, and a preceding `process_acks` call on both directions.
  void visit_state(StateVisitor& visitor, StateVisitor::Clock slot_clock);

  Counters get_counters() const {
    return {tx_flit_count_, cold_->wasted_flits, cold_->replay_count, cold_->replay_wait_slots};
  }
  /// Accounts for a packet that this link accepted but that was poisoned on an upstream link.
  void add_wasted_flits(int flit_count) { cold_->wasted_flits += flit_count; }
  void add_replay_wait_slots(Slot slot_count) { cold_->replay_wait_slots += slot_count; }
  CrcChecker& get_crc_checker() { return cold_->crc_checker; }

 private:
  struct TxRecord {
    Slot ack_flit_slot;  ///< the last ack-bearing flit at or before the first flit of the packet
    Slot end_slot;       ///< exclusive upper bound
    ReplayEntry packet;
  };
  using TxIndex = RingBuffer<TxRecord>::Index;

  /// The state that most packets do not access, allocated separately for cache locality.
  struct ColdState {
    explicit ColdState(CrcChecker checker) : crc_checker(std::move(checker)) {}
    CrcChecker crc_checker;
    std::vector<ReplayEntry> retransmit_stack;  ///< the oldest packet is at the back
    /// `CrcSpan::packet` only: the two ack-bearing flits that enclose the latest back-to-back
    /// packets.
    SlotRange ack_flit_gap{-1, -1};
    Slot timeout_horizon = -1;  ///< only packets that end by this slot can time out
    Slot next_change_slot = no_slot;
    Slot nak_slot = no_slot;
    Slot resync_slot = 0;  ///< CRC errors before this slot no longer set `is_discarding`
    bool is_discarding = false;
    int consecutive_replay_count = 0;
    TxIndex unacked_index_at_last_replay = 0;
    std::int64_t wasted_flits = 0;
    std::int64_t replay_count = 0;
    std::int64_t replay_wait_slots = 0;
  };

  bool has_unacked_packets() const { return unacked_index_ != tx_history_.get_tail_index(); }
  void occupy_slots(Slot start_slot, int flit_count);
  /// Appends `packet` to `tx_history_`, and transmits control flits after it if they are due.
  void record_packet(Slot start_slot, const ReplayEntry& packet);
  ReplayEntry make_delivered_entry(Slot start_slot, int flit_count, Tag tag) const {
    return {tag, flit_count,
            get_crc_check_slot(start_slot, flit_count) + params_->timing.one_way_delay};
  }
  /// Records the latest packet, if it is unrecorded, and all packets that start by `limit_slot`.
  void extend_tx_history(Slot limit_slot);
  /// Removes the oldest record if it ended more than one timeout before `now`. Does not access the
  /// reverse direction.
  void evict_expired_record(Slot now);
  /// Transmits a packet that a bit error can affect, with full CRC checks and ack processing.
  ReceiveStatus send_slow_path(Slot start_slot, ReplayEntry packet, const PayloadView& payload);
  void transmit_error_free_bits(Slot start_slot, int flit_count, const PayloadView& payload);
  Slot compute_error_free_horizon(Slot now) const;
  void check_idle_slots(Slot last_slot);
  /// The last ack-bearing flit at or before `max_slot` that passed its CRC check, or -1.
  Slot find_last_valid_ack_flit(Slot max_slot);
  /// A lower bound on the first ack-bearing flit at or after `min_slot`.
  Slot find_next_ack_flit(Slot min_slot) const;
  /// Moves all unacknowledged packets to `retransmit_stack`, and clears any pending nak.
  void requeue_unacked_packets();
  void update_recovery_state();

  const LinkParams* params_ = nullptr;
  Slot next_free_slot_ = 0;
  Slot error_free_horizon_ = 0;  ///< packets that end before this slot take the fast path
  /// The fast path records only packets that start by this slot, except during recovery.
  Slot tx_history_limit_slot_ = 0;
  std::int64_t tx_flit_count_ = 0;
  std::int32_t unacked_flits_ = 0;
  std::int32_t unrecorded_flits_ = 0;  ///< the length of the latest packet, or 0 if it is recorded
  std::int16_t packets_since_control_flit_ = 0;
  bool is_recovering_ = false;
  bool is_bit_accurate_;
  TxIndex unacked_index_ = 0;  ///< the oldest unacknowledged record
  [[no_unique_address]] RingBuffer<TxRecord> tx_history_;
  TxIndex feedback_index_ = 0;  ///< the oldest record that the reverse transmitter still needs
  LinkLayer* reverse_ = nullptr;
  std::unique_ptr<ColdState> cold_;
};

inline Slot LinkLayer::get_crc_check_slot(Slot start_slot, int flit_count) const {
  const Protocol& protocol = params_->protocol;
  const Slot last_slot = start_slot + flit_count - 1;
  if (protocol.crc_span == CrcSpan::next_header)
    return last_slot + static_cast<Slot>(flit_count > 1);
  if (protocol.crc_span == CrcSpan::packet) return last_slot;
  return last_slot - last_slot % protocol.frame_flits + protocol.frame_flits - 1;
}

inline LinkLayer::ReceiveStatus LinkLayer::send_packet(Slot start_slot, int flit_count, Tag tag,
                                                       const PayloadView& payload) {
  if (start_slot + flit_count >= error_free_horizon_) [[unlikely]]
    return send_slow_path(start_slot, {tag, flit_count, no_slot}, payload);
  if (is_bit_accurate_) [[unlikely]]
    transmit_error_free_bits(start_slot, flit_count, payload);
  occupy_slots(start_slot, flit_count);
  unrecorded_flits_ = flit_count;
  if (start_slot <= tx_history_limit_slot_ || is_recovering_)
    record_packet(start_slot, make_delivered_entry(start_slot, flit_count, tag));
  return ReceiveStatus::accepted;
}

inline void LinkLayer::evict_expired_record(Slot now) {
  const TxIndex oldest_index = tx_history_.get_head_index();
  if (tx_history_.empty() || tx_history_.front().end_slot + params_->timing.timeout >= now) return;
  if (oldest_index == unacked_index_) {
    if (is_recovering_) return;
    unacked_flits_ -= tx_history_[unacked_index_++].packet.flit_count;
  }
  feedback_index_ += static_cast<unsigned>(oldest_index == feedback_index_);
  tx_history_.pop();
}

inline void LinkLayer::occupy_slots(Slot start_slot, int flit_count) {
  next_free_slot_ = start_slot + flit_count;
  tx_flit_count_ += flit_count;
}

inline void LinkLayer::record_packet(Slot start_slot, const ReplayEntry& packet) {
  const Protocol& protocol = params_->protocol;
  const Slot end_slot = start_slot + packet.flit_count;
  Slot ack_flit_slot = start_slot;
  if (protocol.crc_span == CrcSpan::packet) {
    SlotRange& gap = cold_->ack_flit_gap;
    if (start_slot != gap.last || packets_since_control_flit_ == 0) {
      gap.first = start_slot - 1;
      packets_since_control_flit_ = 0;
    }
    gap.last = end_slot;
    ack_flit_slot = gap.first;
    if (++packets_since_control_flit_ == protocol.packets_per_control_flit) {
      packets_since_control_flit_ = 0;
      occupy_slots(end_slot, protocol.control_flits);
    }
  }
  if (tx_history_.is_full()) evict_expired_record(start_slot);
  tx_history_.push({ack_flit_slot, end_slot, packet});
  unacked_flits_ += packet.flit_count;
  unrecorded_flits_ = 0;
}

inline void LinkLayer::extend_tx_history(Slot limit_slot) {
  tx_history_limit_slot_ = std::max(tx_history_limit_slot_, limit_slot);
  if (unrecorded_flits_ == 0) return;
  const Slot start_slot = next_free_slot_ - unrecorded_flits_;
  record_packet(start_slot, make_delivered_entry(start_slot, unrecorded_flits_, 0));
}

}  // namespace flitwise

#pragma once

#include <cstdint>
#include <span>

#include "flitwise/core/state_visitor.hpp"
#include "flitwise/fabric/packet/engine_state.hpp"
#include "flitwise/link/credit_tracker.hpp"

namespace flitwise {

/// Credit-based flow control for all channels, in flits per virtual channel. Acks and credit
/// returns are processed lazily, only when a sender would otherwise block.
class FlowControl {
 public:
  /// Throws `InputError` if a device's input buffer is smaller than the largest packet.
  FlowControl(const Topology& topology, EngineState& state);

  /// Ensures that every channel has credit counters for at least `vc_count` virtual channels.
  void reserve_vcs(int vc_count) { credits_.add_virtual_channels(vc_count); }

  /// True if the credit returns applied so far cover the packet of `hop`.
  bool has_credits_for(PacketHop hop) {
    return credits_.get_credits(hop.channel_id, hop.packet.vc) >= hop.packet.flit_count;
  }
  /// True if both the receive buffer and the replay buffer have capacity for the packet at `now`.
  bool can_send(PacketHop hop, Slot now) {
    return (has_credits_for(hop) && hop.channel.link.has_replay_capacity(hop.packet.flit_count)) ||
           can_send_after_feedback(hop.channel_id, hop.packet, now);
  }
  void consume_credits(PacketHop hop) {
    credits_.get_credits(hop.channel_id, hop.packet.vc) -= hop.packet.flit_count;
  }
  /// Frees the input buffer that `packet` occupies at `release_time`, and returns its credits.
  void release_input_buffer(Packet& packet, Time release_time);

  /// Applies all acks and credit returns that the sender of channel `id` has received by `now`.
  void process_feedback(ChannelId id, Slot now) {
    credits_.apply_credit_returns(id, channels_[id].link.process_acks(now));
  }
  /// Returns the release slot of the oldest pending credit return, or `no_slot`.
  Slot get_next_credit_return_slot(ChannelId id) const { return credits_.get_next_return_slot(id); }

  /// Throws `std::logic_error` if any credit is outstanding. Call only when no packet exists.
  void verify_all_credits_returned() const;

  void visit_state(StateVisitor& visitor, ChannelId id, StateVisitor::Clock slot_clock);

 private:
  bool can_send_after_feedback(ChannelId id, const Packet& packet, Slot now);
  void schedule_credit_return(const Packet& packet, Slot release_slot);

  EngineState& state_;
  std::span<Channel> channels_;
  CreditTracker credits_;  ///< senders are indexed by `ChannelId`
};

}  // namespace flitwise

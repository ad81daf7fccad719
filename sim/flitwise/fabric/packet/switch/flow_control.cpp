#include "flitwise/fabric/packet/switch/flow_control.hpp"

#include <algorithm>
#include <stdexcept>
#include <vector>

#include "flitwise/fabric/channel_params.hpp"
#include "flitwise/fabric/packet/switch/virtual_channel.hpp"

namespace flitwise {
namespace {

/// Returns the receive buffer capacity per virtual channel, in flits, indexed by `ChannelId`.
std::vector<std::int32_t> compute_initial_credits(const Topology& topology) {
  std::vector<std::int32_t> credits(topology.get_channel_count());
  for (ChannelId id = 0; id < credits.size(); ++id) {
    credits[id] = ChannelParams(topology, id).get_receive_buffer_flits();
  }
  return credits;
}

}  // namespace

FlowControl::FlowControl(const Topology& topology, EngineState& state)
    : state_(state), channels_(state.channels), credits_(compute_initial_credits(topology)) {}

[[gnu::noinline]] bool FlowControl::can_send_after_feedback(ChannelId id, const Packet& packet,
                                                            Slot now) {
  LinkLayer& link = channels_[id].link;
  const Slot feedback_slot = link.process_acks(now);
  const std::int32_t& credits = credits_.get_credits(id, packet.vc);
  if (credits < packet.flit_count || !link.has_replay_capacity(packet.flit_count))
    credits_.apply_credit_returns(id, feedback_slot);
  return credits >= packet.flit_count && link.has_replay_capacity(packet.flit_count);
}

void FlowControl::release_input_buffer(Packet& packet, Time release_time) {
  if (packet.has_flag(Packet::fifo_head)) [[unlikely]] {
    packet.clear_flag(Packet::fifo_head);
    state_.schedule_event(release_time, EventKind::fifo_release,
                          make_input_vc_id(packet.input_channel, packet.held_vc));
  }
  if (packet.held_flits == 0) return;
  Channel& input = channels_[packet.input_channel];
  const Slot release_slot = input.profile->clock.convert_to_slot(release_time);
  std::int32_t& credits = credits_.get_credits(packet.input_channel, packet.held_vc);
  if (input.link.can_return_credits_immediately(credits, release_slot) &&
      input.stall_start_slot == no_slot) [[likely]] {
    credits += packet.held_flits;
  } else {
    schedule_credit_return(packet, release_slot);
  }
  packet.held_flits = 0;
}

[[gnu::noinline]] void FlowControl::schedule_credit_return(const Packet& packet,
                                                           Slot release_slot) {
  const ChannelId id = packet.input_channel;
  credits_.schedule_credit_return(id, release_slot, packet.held_vc, packet.held_flits);
  Channel& channel = channels_[id];
  channel.link.retain_tx_history_until(release_slot);
  if (channel.stall_start_slot == no_slot) return;
  const Slot now = channel.profile->clock.convert_to_slot(state_.now);
  state_.schedule_wakeup(id, channel, channel.link.get_earliest_feedback_slot(release_slot, now));
}

void FlowControl::verify_all_credits_returned() const {
  for (ChannelId id = 0; id < channels_.size(); ++id) {
    if (const std::int64_t flits = credits_.count_occupied_flits(id); flits != 0) {
      throw std::logic_error(std::format(
          "credit conservation violated: channel {} has {} credits outstanding with no packet in "
          "flight",
          id, flits));
    }
  }
}

void FlowControl::visit_state(StateVisitor& visitor, ChannelId id, StateVisitor::Clock slot_clock) {
  FLITWISE_BIND_MEMBERS(*this, state_, channels_, credits_);
  credits_.visit_state(id, visitor, slot_clock);
  StateVisitor::skip_constant_members(state_, channels_);
}

}  // namespace flitwise

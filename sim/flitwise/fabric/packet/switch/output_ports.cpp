#include "flitwise/fabric/packet/switch/output_ports.hpp"

#include <algorithm>
#include <optional>

#include "flitwise/fabric/packet/endpoint/endpoints.hpp"
#include "flitwise/fabric/packet/packet_trace.hpp"
#include "flitwise/fabric/packet/payload_checker.hpp"
#include "flitwise/fabric/packet/switch/output_arbiter.hpp"

namespace flitwise {

void OutputPorts::enqueue_or_transmit(PacketHop hop) {
  Channel& channel = hop.channel;
  const Slot now = channel.profile->clock.convert_to_slot(state_.now);
  if (channel.has_queued_packets() || channel.link.get_next_free_slot() > now) {
    queues_.enqueue_packet(hop);
    return state_.schedule_wakeup(hop.channel_id, channel,
                                  std::max(channel.link.get_next_free_slot(), now));
  }
  // On an idle channel the packet bypasses arbitration, even if others arrive before its slot.
  if (channel.is_down || channel.link.needs_retransmission(now) ||
      !flow_control_.can_send(hop, now)) [[unlikely]]
    return enqueue_blocked_packet(hop.packet_id, hop.channel_id, now);
  transmit_packet(hop.packet_id, hop.channel_id, hop.packet, channel, now);
  if (channel.link.is_recovering()) [[unlikely]]
    schedule_next_wakeup(hop.channel_id, channel, now);
}

[[gnu::noinline]] void OutputPorts::enqueue_blocked_packet(PacketId packet_id, ChannelId channel_id,
                                                           Slot now) {
  const PacketHop hop = state_.make_hop(packet_id, channel_id);
  queues_.enqueue_packet(hop);
  try_transmit(channel_id, hop.channel, now);
}

void OutputPorts::handle_wakeup_event(ChannelId id) {
  Channel& channel = state_.channels[id];
  const Slot now = channel.profile->clock.convert_to_slot(state_.now);
  if (channel.wakeup_slot > now) return;  // stale event, superseded by an earlier wakeup
  channel.wakeup_slot = no_slot;
  try_transmit(id, channel, now);
}

void OutputPorts::try_transmit(ChannelId id) {
  Channel& channel = state_.channels[id];
  try_transmit(id, channel, channel.profile->clock.convert_to_slot(state_.now));
}

void OutputPorts::try_transmit(ChannelId id, Channel& channel, Slot now) {
  if (channel.is_down) [[unlikely]]
    return;
  if (channel.link.get_next_free_slot() <= now &&
      !(channel.link.is_recovering() && try_retransmit_packet(id, now))) {
    const PacketId packet_id =
        arbitrate_round_robin(id, channel, now, state_.packets, queues_, flow_control_);
    if (packet_id != invalid_id) {
      channel.stall_slot_count += channel.end_stall(now);
      transmit_packet(packet_id, id, state_.packets[packet_id], channel, now);
    }
  }
  schedule_next_wakeup(id, channel, now);
}

[[gnu::noinline]] bool OutputPorts::try_retransmit_packet(ChannelId id, Slot now) {
  Channel& channel = state_.channels[id];
  LinkLayer& link = channel.link;
  if (link.is_replay_due(now)) {
    link.add_replay_wait_slots(channel.end_stall(now));
    if (!link.start_replay(now)) {
      channel.is_down = true;
      failed_channels_.push_back(id);
      state_.request_stop();
      return true;
    }
    if (state_.trace != nullptr) {
      state_.trace->record_error_event(TraceRecord::Kind::replay, id,
                                       channel.profile->clock.get_start_time(now));
    }
    if (link.get_next_free_slot() > now) return true;
  }
  if (link.get_next_retransmission() == nullptr) return false;

  const LinkLayer::ReplayEntry entry = *link.get_next_retransmission();
  if (entry.is_delivered()) {
    link.retransmit_packet(now, {});
  } else {
    const PacketHop hop = state_.make_hop(entry.tag, id);
    propagate_packet(hop, now, link.retransmit_packet(now, make_payload_view(hop, now)),
                     /*is_retransmission=*/true);
  }
  return true;
}

void OutputPorts::schedule_next_wakeup(ChannelId id, Channel& channel, Slot now) {
  const bool has_queued_packets = channel.has_queued_packets();
  if (has_queued_packets && channel.link.get_next_free_slot() > now)
    return state_.schedule_wakeup(id, channel, channel.link.get_next_free_slot());
  if (has_queued_packets || channel.link.is_recovering()) [[unlikely]]
    schedule_blocked_wakeup(id, now);
}

[[gnu::noinline]] void OutputPorts::schedule_blocked_wakeup(ChannelId id, Slot now) {
  Channel& channel = state_.channels[id];
  if (channel.is_down) return;
  const LinkLayer& link = channel.link;
  Slot wakeup_slot = link.is_recovering()
                         ? std::max(link.get_next_timeout_slot(now), link.get_next_free_slot())
                         : no_slot;
  if (channel.has_queued_packets()) {
    channel.stall_start_slot = std::min(channel.stall_start_slot, now);
    const Slot release_slot = flow_control_.get_next_credit_return_slot(id);
    wakeup_slot = std::min(wakeup_slot, link.get_earliest_feedback_slot(release_slot, now));
    if (!link.has_replay_capacity(channel.profile->params.max_packet_flits))
      wakeup_slot = std::min(wakeup_slot, link.get_next_ack_slot(now));
  }
  state_.schedule_wakeup(id, channel, wakeup_slot);
}

PayloadView OutputPorts::make_payload_view(PacketHop hop, Slot start_slot) {
  if (state_.payload_checker == nullptr) [[likely]]
    return {};
  return state_.payload_checker->make_payload_view(
      hop.packet_id, hop.packet, hop.channel.profile->params.protocol, start_slot);
}

[[gnu::noinline, gnu::flatten]] void OutputPorts::transmit_packet(PacketId packet_id,
                                                                  ChannelId channel_id,
                                                                  Packet& packet, Channel& channel,
                                                                  Slot start_slot) {
  const PacketHop hop{packet_id, channel_id, packet, channel};
  if (packet.input_channel != invalid_id) {
    flow_control_.release_input_buffer(
        packet, channel.profile->clock.get_start_time(start_slot + packet.flit_count));
  }
  flow_control_.consume_credits(hop);
  channel.last_traffic_class = static_cast<std::uint16_t>(packet.get_traffic_class());
  packet.input_channel = channel_id;
  packet.output_channel = invalid_id;
  packet.held_vc = packet.vc;
  packet.held_flits = packet.flit_count;
  std::optional<Endpoints::InjectionSlot> free_slot;
  if (packet.has_flag(Packet::at_source)) {
    free_slot =
        endpoints_.handle_departure(packet, channel.profile->clock.get_start_time(start_slot));
  }

  const LinkLayer::ReceiveStatus status = channel.link.send_packet(
      start_slot, packet.flit_count, packet_id, make_payload_view(hop, start_slot));
  propagate_packet(hop, start_slot, status, /*is_retransmission=*/false);
  if (free_slot) endpoints_.inject_next_packet(*free_slot);
}

void OutputPorts::propagate_packet(PacketHop hop, Slot start_slot, LinkLayer::ReceiveStatus status,
                                   bool is_retransmission) {
  const auto [packet_id, channel_id, packet, channel] = hop;
  const LinkProfile& profile = *channel.profile;
  if (state_.trace != nullptr) [[unlikely]]
    state_.trace->record_packet(channel_id, packet, profile.clock, start_slot, is_retransmission);
  if (status != LinkLayer::ReceiveStatus::accepted &&
      !handle_receive_error(packet_id, channel_id, start_slot, status)) [[unlikely]]
    return;
  if (state_.payload_checker != nullptr) [[unlikely]]
    state_.payload_checker->commit_received_payload(packet_id, packet);

  if (packet.has_flag(Packet::poisoned)) [[unlikely]] {
    channel.link.add_wasted_flits(packet.flit_count);
  } else {
    ++channel.packet_count;
    channel.payload_bytes += packet.get_data_bytes();
  }
  if (channel.target == packet.get_destination()) {
    const Slot check_slot = channel.link.get_crc_check_slot(start_slot, packet.flit_count);
    return endpoints_.responder.schedule_delivery(packet_id, packet,
                                                  profile.get_arrival_time(check_slot));
  }
  // Lookahead routing lets `EventPrefetcher` load the next channel before the arrival event.
  packet.output_channel = path_selector_.select_lookahead_channel(packet, channel.target);
  const Slot forwardable_slot =
      channel.is_cut_through ? start_slot
                             : channel.link.get_crc_check_slot(start_slot, packet.flit_count);
  state_.schedule_event(profile.get_arrival_time(forwardable_slot) + channel.forward_latency,
                        EventKind::arrival, packet_id);
}

[[gnu::noinline]] bool OutputPorts::handle_receive_error(PacketId packet_id, ChannelId channel_id,
                                                         Slot start_slot,
                                                         LinkLayer::ReceiveStatus status) {
  Channel& channel = state_.channels[channel_id];
  Packet& packet = state_.packets[packet_id];
  if (status == LinkLayer::ReceiveStatus::corrupted) {
    const WireBit first_bit = get_payload_start_bit(channel.profile->params.protocol, start_slot,
                                                    packet.flit_count, packet.get_data_bytes());
    const WireBit end_bit = first_bit + 8 * packet.get_data_bytes();
    if (channel.link.get_crc_checker().has_undetected_error_in(first_bit, end_bit))
      packet.set_flag(Packet::corrupt);
    return true;
  }
  if (status == LinkLayer::ReceiveStatus::poisoned && channel.is_cut_through &&
      channel.target != packet.get_destination()) {
    forward_poisoned_copy(packet_id,
                          channel.profile->get_arrival_time(start_slot) + channel.forward_latency);
  }
  return false;
}

void OutputPorts::forward_poisoned_copy(PacketId original_id, Time arrival_time) {
  Packet copy = state_.packets[original_id];
  copy.set_flag(Packet::poisoned);
  copy.held_flits = 0;  // the original keeps the credits for its retransmission
  state_.schedule_event(arrival_time, EventKind::arrival, state_.packets.insert(copy));
}

void OutputPorts::flush_queues(ChannelId id, std::vector<PacketId>& packet_ids) {
  queues_.collect_packets(id, packet_ids);
  queues_.clear_queues(id);
  std::erase(packet_ids, invalid_id);
}

void OutputPorts::visit_state(StateVisitor& visitor, ChannelId id, StateVisitor::Clock clock) {
  FLITWISE_BIND_MEMBERS(*this, state_, path_selector_, endpoints_, flow_control_, queues_,
                        failed_channels_);
  Channel& channel = state_.channels[id];
  const Ratio period = channel.profile->clock.get_period();
  const StateVisitor::Clock slot_clock{channel.profile->clock.convert_to_slot(Time{clock.now}),
                                       clock.offset / period.numerator * period.denominator};
  channel.visit_state(visitor, slot_clock);
  flow_control_.visit_state(visitor, id, slot_clock);
  queues_.visit_state(visitor, id, clock);
  StateVisitor::skip_constant_members(path_selector_, endpoints_, failed_channels_);
}

}  // namespace flitwise

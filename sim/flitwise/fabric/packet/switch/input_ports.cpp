#include "flitwise/fabric/packet/switch/input_ports.hpp"

#include <utility>

#include "flitwise/fabric/packet/endpoint/endpoints.hpp"

namespace flitwise {

void InputPorts::handle_arrival_event(PacketId id) {
  if (state_.channels[state_.packets[id].input_channel].has_fifo_input && try_enqueue_in_fifo(id))
      [[unlikely]]
    return;
  forward_packet(id);
}

[[gnu::noinline]] bool InputPorts::try_enqueue_in_fifo(PacketId id) {
  Packet& packet = state_.packets[id];
  FifoInput& fifo = get_fifo_input(packet.input_channel, packet.held_vc);
  if (!std::exchange(fifo.has_head_packet, true)) {
    packet.set_flag(Packet::fifo_head);
    return false;
  }
  packet.next_in_queue = invalid_id;
  (fifo.first == invalid_id ? fifo.first : state_.packets[fifo.last].next_in_queue) = id;
  fifo.last = id;
  return true;
}

ChannelId InputPorts::resolve_output_channel(Packet& packet, NodeId node) {
  const ChannelId output = packet.output_channel;
  if (output != invalid_id && !state_.channels[output].is_down) return output;
  return path_selector_.select_channel(packet, node, state_.now);
}

bool InputPorts::try_encode_packet(Packet& packet, const LinkProfile& profile, int level_vc) const {
  const LinkProfile::PacketEncoding& encoding = profile.get_encoding(packet);
  if (encoding.is_oversized && endpoints_.reissuer.can_refragment_packet(packet)) [[unlikely]]
    return false;
  if (!profile.params.protocol.posted_writes) packet.set_flag(Packet::non_posted);
  packet.flit_count = encoding.flit_count;
  packet.vc = get_class_vc(packet, level_vc);
  return true;
}

void InputPorts::forward_packet(PacketId id) {
  Packet& packet = state_.packets[id];
  const Channel& input = state_.channels[packet.input_channel];
  const ChannelId output = resolve_output_channel(packet, input.target);
  if (output == invalid_id) [[unlikely]]
    return drop_packet(id);

  packet.vc = path_selector_.select_output_vc(packet, output);
  Channel& channel = state_.channels[output];
  if (channel.profile != input.profile || !path_selector_.is_vc_reserved(packet.vc)) [[unlikely]]
    return forward_slow_path(id, output);
  output_ports_.enqueue_or_transmit({id, output, packet, channel});
}

[[gnu::noinline]] void InputPorts::reroute_packet(PacketId id) {
  Packet& packet = state_.packets[id];
  if (packet.has_flag(Packet::at_source)) return route_from_source(id, packet, packet.get_source());
  const Channel& input = state_.channels[packet.input_channel];
  const ChannelId output = resolve_output_channel(packet, input.target);
  if (output == invalid_id) return drop_packet(id);
  packet.flit_count = input.profile->get_encoding(packet).flit_count;
  packet.vc = path_selector_.select_output_vc(packet, output);
  forward_slow_path(id, output);
}

[[gnu::noinline]] void InputPorts::forward_slow_path(PacketId id, ChannelId output) {
  const PacketHop hop = state_.make_hop(id, output);
  Packet& packet = hop.packet;
  if (!path_selector_.is_vc_reserved(packet.vc) && !path_selector_.try_reserve_vc_level(packet.vc))
      [[unlikely]] {
    // The detour has exhausted the VC levels. The packet moves to an unbounded in-transit buffer,
    // where it blocks no other packet, and can therefore restart on level 0.
    output_ports_.get_flow_control().release_input_buffer(packet, state_.now);
    packet.vc = 0;
  }
  const Channel& input = state_.channels[packet.input_channel];
  const LinkProfile& output_profile = *hop.channel.profile;
  const int input_flit_count = packet.flit_count;
  if (!try_encode_packet(packet, output_profile, packet.vc)) [[unlikely]]
    return drop_packet(id);
  // Cut-through to a faster link must not underrun, nor finish before the input's CRC check.
  const Time delay =
      input.profile->clock.get_duration(input.link.get_crc_check_slot(0, input_flit_count)) -
      output_profile.clock.get_duration(packet.flit_count);
  if (!input.is_cut_through || delay <= Time{}) return output_ports_.enqueue_or_transmit(hop);
  packet.output_channel = output;
  state_.schedule_event(state_.now + delay, EventKind::route, id);
}

void InputPorts::handle_route_event(PacketId id) {
  Packet& packet = state_.packets[id];
  if (packet.has_flag(Packet::at_source)) return route_from_source(id, packet, packet.get_source());
  const PacketHop hop = state_.make_hop(id, packet.output_channel);
  if (hop.channel.is_down) [[unlikely]]
    return reroute_packet(id);
  output_ports_.enqueue_or_transmit(hop);
}

void InputPorts::route_from_source(PacketId id, Packet& packet, NodeId source_node) {
  const ChannelId output = resolve_output_channel(packet, source_node);
  if (output == invalid_id) [[unlikely]]
    return drop_packet(id);
  const PacketHop hop{id, output, packet, state_.channels[output]};
  if (!try_encode_packet(packet, *hop.channel.profile, 0)) [[unlikely]]
    return drop_packet(id);
  output_ports_.enqueue_or_transmit(hop);
}

[[gnu::noinline]] InputPorts::FifoInput& InputPorts::get_fifo_input(ChannelId channel, int vc) {
  fifo_inputs_.resize(state_.channels.size());
  std::vector<FifoInput>& fifos = fifo_inputs_[channel];
  if (vc >= std::ssize(fifos)) fifos.resize(vc + 1);
  return fifos[vc];
}

void InputPorts::handle_fifo_release_event(InputVcId id) {
  FifoInput& fifo = get_fifo_input(get_input_channel(id), get_input_vc(id));
  const PacketId head = fifo.first;
  fifo.has_head_packet = head != invalid_id;
  if (!fifo.has_head_packet) return;
  fifo.first = state_.packets[head].next_in_queue;
  state_.packets[head].set_flag(Packet::fifo_head);
  forward_packet(head);
}

[[gnu::noinline]] void InputPorts::drop_packet(PacketId id) {
  output_ports_.get_flow_control().release_input_buffer(state_.packets[id], state_.now);
  endpoints_.reissuer.handle_packet_loss(id);
}

void InputPorts::visit_state(StateVisitor& visitor, ChannelId id, StateVisitor::Clock clock) {
  FLITWISE_BIND_MEMBERS(*this, state_, path_selector_, output_ports_, endpoints_, fifo_inputs_);
  StateVisitor::skip_constant_members(path_selector_, output_ports_, endpoints_);
  if (fifo_inputs_.empty()) return;
  for (const FifoInput& fifo : fifo_inputs_[id]) {
    FLITWISE_BIND_MEMBERS(fifo, first, last, has_head_packet);
    // Same encoding as `OutputQueues::visit_state`: 0 before each packet, 1 after each queue.
    for (PacketId packet_id = first; packet_id != invalid_id;
         packet_id = state_.packets[packet_id].next_in_queue) {
      visitor.visit_invariant(0);
      state_.packets[packet_id].visit_state(visitor, clock);
    }
    visitor.visit_invariant(1);
    visitor.visit_invariant(has_head_packet);
    StateVisitor::skip_derived_members(last);
  }
}

}  // namespace flitwise

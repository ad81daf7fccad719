#include "flitwise/fabric/packet/endpoint/packet_injector.hpp"

#include <algorithm>

#include "flitwise/fabric/packet/payload_checker.hpp"

namespace flitwise {

PacketId PacketInjector::allocate_packet(JobState& job, const Packet& packet) {
  ++job.outstanding_packets;
  const PacketId id = state_.packets.insert(packet);
  if (state_.payload_checker != nullptr) [[unlikely]]
    state_.payload_checker->assign_range(id, packet);
  return id;
}

void PacketInjector::discard_packet(JobState& job, PacketId id) {
  const Packet& packet = state_.packets[id];
  if (job.is_first_leg && packet.has_flag(Packet::counted_as_sent) &&
      !packet.has_flag(Packet::counted_as_delivered)) {
    sent_bytes_ -= packet.payload_bytes;
  }
  state_.packets.erase(id);
  --job.outstanding_packets;
}

void PacketInjector::inject_packet(PacketId id, Packet& packet, NodeId node, Time ready_time) {
  packet.set_flag(Packet::at_source);
  network_.path_selector.initialize_route(packet, node);
  if (packet.has_data()) {
    // A reduction result needs no read, because the port was charged when the operands arrived.
    if (!packet.has_flag(Packet::from_switch)) {
      ready_time = std::max(ready_time, memory_ports_[node].reserve_access(
                                            MemoryPort::read, state_.now, packet.payload_bytes));
    }
    if (state_.payload_checker != nullptr) [[unlikely]]
      state_.payload_checker->load_payload(id, packet);
  }
  if (ready_time > state_.now) return state_.schedule_event(ready_time, EventKind::route, id);
  network_.input_ports.route_from_source(id, packet, node);
}

bool PacketInjector::record_departure(const JobState& job, Packet& packet, Time departure_time) {
  packet.clear_flag(Packet::at_source);
  if (packet.has_data() && !packet.has_flag(Packet::counted_as_sent)) {
    packet.set_flag(Packet::counted_as_sent);
    if (job.is_first_leg) sent_bytes_ += packet.payload_bytes;
  }
  if (!packet.has_flag(Packet::timestamped)) set_creation_time(packet, *job.stats, departure_time);
  if (!packet.has_flag(Packet::holds_injection_slot)) return false;
  packet.clear_flag(Packet::holds_injection_slot);
  return true;
}

void PacketInjector::visit_state(StateVisitor& visitor) {
  FLITWISE_BIND_MEMBERS(*this, state_, network_, memory_ports_, sent_bytes_);
  visitor.visit_counter(sent_bytes_);
  StateVisitor::skip_constant_members(state_, network_, memory_ports_);
}

}  // namespace flitwise

#include "flitwise/fabric/packet/endpoint/responder.hpp"

#include "flitwise/fabric/packet/payload_checker.hpp"

namespace flitwise {

void Responder::schedule_delivery(PacketId id, Packet& packet, Time delivery_time) {
  // No event depends on a posted write of open-loop traffic before `end_time`, so the write is
  // accounted for immediately, without a delivery event.
  if (packet.generator != invalid_id && !packet.has_flag(Packet::non_posted | Packet::poisoned)) {
    MemoryPort& port = memory_ports_[packet.responder];
    JobState& job = jobs_[packet.job];
    if (delivery_time < job.end_time && !port.is_bandwidth_limited()) [[likely]] {
      port.reserve_access(MemoryPort::write, delivery_time, packet.payload_bytes);
      record_delivery(id, packet, job, delivery_time);
      return retire_packet(id, packet, job, delivery_time);
    }
  }
  state_.schedule_event(delivery_time, EventKind::delivery, id);
}

[[gnu::noinline, gnu::flatten]] void Responder::handle_delivery_event(PacketId id) {
  Packet& packet = state_.packets[id];
  if (packet.has_flag(Packet::poisoned)) [[unlikely]] {
    network_.output_ports.get_flow_control().release_input_buffer(packet, state_.now);
    return state_.packets.erase(id);
  }
  if (packet.has_data()) {
    const Time grant_time = memory_ports_[packet.get_destination()].reserve_access(
        MemoryPort::write, state_.now, packet.payload_bytes);
    if (grant_time > state_.now)
      return state_.schedule_event(grant_time, EventKind::memory_write, id);
  }
  complete_delivery(id, packet);
}

[[gnu::noinline]] void Responder::handle_memory_write_event(PacketId id) {
  complete_delivery(id, state_.packets[id]);
}

void Responder::complete_delivery(PacketId id, Packet& packet) {
  const JobId job_id = packet.job;
  JobState& job = jobs_[job_id];
  if (packet.has_data() && !packet.has_flag(Packet::counted_as_delivered))
    record_delivery(id, packet, job, state_.now);
  if (packet.is_response() || !packet.has_flag(Packet::non_posted)) {
    retire_packet(id, packet, job, state_.now);
    return job.is_open && !job.is_traffic() ? transfer_source_.issue_packets(job_id)
                                            : jobs_.complete_job_if_drained(job_id);
  }

  // The request holds its input buffer until the response departs, which bounds the response queue.
  const bool returns_data = job.access == Access::read || job.access == Access::atomic;
  packet.kind = returns_data ? PacketKind::read_response : PacketKind::write_ack;
  if (packet.requester == packet.responder)
    packet.output_channel = get_reverse_channel(packet.input_channel);
  injector_.inject_packet(id, packet, packet.responder, state_.now + job.service_latency);
}

void Responder::record_delivery(PacketId id, Packet& packet, const JobState& job, Time time) {
  TransferStats& stats = *job.stats;
  packet.set_flag(Packet::counted_as_delivered);
  if (job.is_last_leg) delivered_bytes_ += packet.payload_bytes;
  stats.bytes += packet.payload_bytes;
  if (time >= stats.measure_from && time <= stats.measure_until)
    stats.measured_bytes += packet.payload_bytes;
  const bool is_intact = state_.payload_checker != nullptr
                             ? state_.payload_checker->verify_delivery(id, packet)
                             : !packet.has_flag(Packet::corrupt);
  if (!is_intact) corrupt_bytes_ += packet.payload_bytes;
}

void Responder::retire_packet(PacketId id, Packet& packet, JobState& job, Time time) {
  if (packet.has_flag(Packet::measured)) job.stats->latency.add(time - packet.created_at);
  network_.output_ports.get_flow_control().release_input_buffer(packet, time);
  state_.packets.erase(id);
  --job.outstanding_packets;
}

void Responder::visit_state(StateVisitor& visitor) {
  FLITWISE_BIND_MEMBERS(*this, state_, network_, jobs_, memory_ports_, injector_, transfer_source_,
                        delivered_bytes_, corrupt_bytes_);
  visitor.visit_counter(delivered_bytes_);
  // No error occurs before a partition's horizon, so a periodic state has no corrupt packets.
  StateVisitor::skip_constant_members(corrupt_bytes_);
  StateVisitor::skip_constant_members(state_, network_, jobs_, memory_ports_, injector_,
                                      transfer_source_);
}

}  // namespace flitwise

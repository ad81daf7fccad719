#include "flitwise/fabric/packet/endpoint/endpoints.hpp"

#include <utility>

namespace flitwise {

Endpoints::Endpoints(const Topology& topology, EngineState& state, LinkStates& link_states,
                     Network& network, const FabricSettings& settings)
    : jobs(state),
      memory_ports(make_memory_ports(topology)),
      injector(state, network, memory_ports),
      transfer_source(topology, state, link_states, network.path_selector, jobs, memory_ports,
                      injector),
      traffic_source(topology, state, network.path_selector, jobs, injector, responder, reissuer,
                     settings),
      responder(state, network, jobs, memory_ports, injector, transfer_source),
      reissuer(topology, state, link_states, network.path_selector, jobs, injector,
               traffic_source) {}

std::optional<Endpoints::InjectionSlot> Endpoints::handle_departure(Packet& packet,
                                                                    Time departure_time) {
  JobState& job = jobs[packet.job];
  if (!injector.record_departure(job, packet, departure_time)) return std::nullopt;
  if (packet.generator == invalid_id) {
    if (job.is_stale(packet)) [[unlikely]]
      return std::nullopt;
    transfer_source.release_injection_slot(job, packet);
  } else if (!TrafficSource::release_injection_slot(job, packet)) [[likely]] {
    return std::nullopt;
  }
  return InjectionSlot{packet.job, packet.generator};
}

void Endpoints::inject_next_packet(InjectionSlot slot) {
  if (slot.generator == invalid_id) return transfer_source.issue_packets(slot.job);
  traffic_source.generate_backlogged_packet(jobs[slot.job], slot.generator);
}

void Endpoints::reissue_unroutable_packets() {
  for (const auto& [serial_number, id] : jobs.get_active_jobs()) {
    for (const PacketId packet_id : std::exchange(jobs[id].unroutable_packets, {}))
      reissuer.reissue_packet(packet_id);
  }
}

void Endpoints::cancel_transfers() {
  for (const auto& [serial_number, id] : jobs.get_active_jobs()) {
    JobState& job = jobs[id];
    if (job.is_traffic() || !is_cancellation_requested(job.get_transfer_state().transfer)) continue;
    job.is_cancelled = true;
    for (const PacketId packet_id : std::exchange(job.unroutable_packets, {}))
      injector.discard_packet(job, packet_id);
    jobs.close_job(id);
  }
  transfer_source.remove_cancelled_timers();
}

void Endpoints::visit_state(StateVisitor& visitor) {
  FLITWISE_BIND_MEMBERS(*this, jobs, memory_ports, injector, transfer_source, traffic_source,
                        responder, reissuer);
  injector.visit_state(visitor);
  transfer_source.visit_state(visitor);
  responder.visit_state(visitor);
  // Open-loop traffic and reissues cannot occur in a partition.
  StateVisitor::skip_constant_members(traffic_source, reissuer);
  StateVisitor::skip_members_visited_elsewhere(jobs,
                                               memory_ports);  // IndependentPartition::visit_state
}

}  // namespace flitwise

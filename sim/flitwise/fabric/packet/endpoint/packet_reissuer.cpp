#include "flitwise/fabric/packet/endpoint/packet_reissuer.hpp"

#include <algorithm>
#include <cstdint>

#include "flitwise/fabric/packet/payload_checker.hpp"

namespace flitwise {
namespace {

bool has_round_trip_route(const Routes& routes, const Packet& packet) {
  return routes.get_next_hop_group(packet.requester, packet.responder) != Routes::no_route &&
         routes.get_next_hop_group(packet.responder, packet.requester) != Routes::no_route;
}

}  // namespace

PacketReissuer::PacketReissuer(const Topology& topology, EngineState& state,
                               LinkStates& link_states, PathSelector& path_selector, JobTable& jobs,
                               PacketInjector& injector, TrafficSource& traffic_source)
    : topology_(topology),
      state_(state),
      link_states_(link_states),
      path_selector_(path_selector),
      jobs_(jobs),
      injector_(injector),
      traffic_source_(traffic_source) {
  for (LinkId link = 0; link < topology.links.size(); ++link)
    common_max_payload_ = std::min(common_max_payload_, topology.get_protocol(link).max_payload);
}

void PacketReissuer::handle_packet_loss(PacketId id) {
  Packet& packet = state_.packets[id];
  if (packet.has_flag(Packet::poisoned)) return state_.packets.erase(id);
  const JobId job_id = packet.job;
  JobState& job = jobs_[job_id];
  if (job.is_cancelled) {
    injector_.discard_packet(job, id);
    return jobs_.complete_job_if_drained(job_id);
  }
  if (packet.input_channel != invalid_id) job.stats->reissued_bytes += packet.payload_bytes;
  packet.clear_flag(Packet::corrupt);
  packet.kind = job.access == Access::read ? PacketKind::read_request : PacketKind::write;
  packet.input_channel = invalid_id;
  packet.output_channel = invalid_id;
  reissue_packet(id);
}

[[gnu::noinline]] bool PacketReissuer::try_reroute_packet(Packet& packet) {
  const Forwarding forwarding = link_states_.select_forwarding(
      jobs_[packet.job].requested_forwarding, packet.requester, packet.responder);
  packet.clear_flag(Packet::around_gpus);
  if (forwarding == Forwarding::around_gpus) packet.set_flag(Packet::around_gpus);
  return has_round_trip_route(path_selector_.load_routes(forwarding), packet);
}

[[gnu::noinline]] bool PacketReissuer::fits_current_route(const Packet& packet) const {
  const Routes& routes = path_selector_.load_routes(jobs_[packet.job].requested_forwarding);
  const auto fits_channel = [&](ChannelId id) {
    return packet.payload_bytes <= topology_.get_protocol(get_link_id(id)).max_payload;
  };
  // `InputPorts` detects a smaller maximum payload on any path other than the first.
  return has_round_trip_route(routes, packet) &&
         (packet.payload_bytes <= common_max_payload_ ||
          std::ranges::all_of(
              find_first_path(topology_, routes, packet.requester, packet.responder),
              fits_channel));
}

[[gnu::noinline]] bool PacketReissuer::can_refragment_packet(const Packet& packet) const {
  // The job of a poisoned copy may have completed.
  if (packet.has_flag(Packet::poisoned)) return true;
  const JobState& job = jobs_[packet.job];
  return job.is_traffic() ? packet.requester != packet.responder : job.is_stale(packet);
}

[[gnu::noinline]] void PacketReissuer::reissue_packet(PacketId id) {
  Packet& packet = state_.packets[id];
  JobState& job = jobs_[packet.job];
  if (packet.requester == packet.responder) return traffic_source_.send_loopback_packet(id);
  if (!try_reroute_packet(packet)) {
    const bool is_discarded = job.is_traffic() && packet.has_flag(Packet::holds_injection_slot) &&
                              traffic_source_.evict_unroutable_packet(id);
    if (!is_discarded) job.unroutable_packets.push_back(id);
    return;
  }

  // The new path can have a smaller maximum payload than the original path.
  const bool has_plan = !job.is_traffic() && job.get_transfer_state().plan;
  const int max_payload = has_plan ? job.get_transfer_state().plan->payload : common_max_payload_;
  const NodeId requester = packet.requester;
  if (packet.payload_bytes <= max_payload)
    return injector_.inject_packet(id, packet, requester, state_.now);
  Packet remainder = packet;
  remainder.clear_flag(Packet::holds_injection_slot);
  remainder.payload_bytes -= max_payload;
  packet.payload_bytes = static_cast<std::uint16_t>(max_payload);
  const PacketId remainder_id = state_.packets.insert(remainder);  // invalidates `packet`
  ++job.outstanding_packets;
  if (state_.payload_checker != nullptr)
    state_.payload_checker->split_range(id, max_payload, remainder_id);
  injector_.inject_packet(id, state_.packets[id], requester, state_.now);
  reissue_packet(remainder_id);
}

std::optional<std::string> PacketReissuer::describe_missing_route() const {
  for (const auto& [serial_number, id] : jobs_.get_active_jobs()) {
    const JobState& job = jobs_[id];
    if (job.is_cancelled) continue;
    if (!job.is_traffic() && !job.get_transfer_state().plan)
      return link_states_.describe_missing_route(job.get_transfer_state().transfer);
    if (job.unroutable_packets.empty()) continue;
    const Packet& packet = state_.packets[job.unroutable_packets.front()];
    return link_states_.describe_missing_route({.from = packet.requester, .to = packet.responder});
  }
  return std::nullopt;
}

}  // namespace flitwise

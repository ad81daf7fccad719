#include "flitwise/fabric/packet/endpoint/traffic_source.hpp"

#include <boost/random/exponential_distribution.hpp>

#include <algorithm>
#include <array>
#include <format>
#include <string>
#include <utility>

#include "flitwise/fabric/packet/endpoint/packet_reissuer.hpp"
#include "flitwise/fabric/packet/endpoint/responder.hpp"
#include "flitwise/fabric/packet/payload_checker.hpp"

namespace flitwise {
namespace {

/// A generator with this many queued packets becomes backlogged. Its later packets keep their
/// original arrival times, which models an unbounded source queue in bounded memory.
constexpr int source_queue_capacity = 256;
constexpr std::size_t traffic_batch_size = 32;
/// Maximum number of evicted packets per job. Further packets that wait for a link to be restored
/// stay in their source queues.
constexpr std::size_t max_evicted_packets = 1 << 17;

void draw_next_arrival(PoissonProcess& process, double mean_interarrival_ps) {
  const double interarrival_ps =
      boost::random::exponential_distribution<>()(process.random) * mean_interarrival_ps;
  const double delay_ps = std::min(interarrival_ps + process.fractional_ps, 0x1p61);
  const auto integer_ps = static_cast<std::int64_t>(delay_ps);
  process.next_arrival += Time{integer_ps};
  process.fractional_ps = delay_ps - static_cast<double>(integer_ps);
}

}  // namespace

TrafficSource::TrafficSource(const Topology& topology, EngineState& state,
                             PathSelector& path_selector, JobTable& jobs, PacketInjector& injector,
                             Responder& responder, PacketReissuer& reissuer,
                             const FabricSettings& settings)
    : topology_(topology),
      state_(state),
      path_selector_(path_selector),
      jobs_(jobs),
      injector_(injector),
      responder_(responder),
      reissuer_(reissuer),
      seed_(settings.seed),
      loopback_channels_(topology.nodes.size(), invalid_id) {
  for (const Fault& fault : settings.faults) {
    if (fault.action == Fault::Action::restore) last_restore_time_ = fault.at;
  }
  for (ChannelId id = 0; id < topology.get_channel_count(); ++id) {
    ChannelId& loopback_channel = loopback_channels_[topology.get_source(id)];
    if (loopback_channel == invalid_id &&
        topology.get_protocol(get_link_id(id)).role == LinkRole::fabric &&
        topology.get_device(topology.get_target(id)).kind == NodeKind::network_switch) {
      loopback_channel = id;
    }
  }
}

void TrafficSource::start_traffic(const Traffic& traffic, Action on_complete) {
  path_selector_.load_routes(traffic.forwarding);
  Packet packet_template{.payload_bytes = static_cast<std::uint16_t>(traffic.payload),
                         .flags = Packet::holds_injection_slot};
  if (traffic.forwarding == Forwarding::around_gpus) packet_template.set_flag(Packet::around_gpus);
  const std::string stream_name = std::format("{}@{}", traffic.name, state_.now.count());
  const JobId id = jobs_.add_job(
      {.stats = traffic.stats,
       .requested_forwarding = traffic.forwarding,
       .end_time = traffic.until,
       .packet_template = packet_template,
       .source_state = TrafficState{.destinations = traffic.destinations,
                                    .mean_interarrival_ps =
                                        traffic.payload / traffic.rate.to_bytes_per_second() * 1e12,
                                    .aggregate_arrivals = {{seed_, stream_name}, state_.now},
                                    .start_time = state_.now},
       .on_complete = std::move(on_complete)});
  if (traffic.sources.empty()) return jobs_.close_job(id);
  TrafficState& source = jobs_[id].get_traffic_state();
  for (const NodeId node : traffic.sources) {
    source.generators.push_back(
        {.private_arrivals = {{seed_, stream_name + "/" + topology_.nodes[node].name}},
         .node = node});
  }
  draw_next_arrival(source.aggregate_arrivals,
                    source.mean_interarrival_ps / static_cast<double>(source.generators.size()));
  state_.schedule_event(state_.now, EventKind::traffic_batch, id);
}

[[gnu::flatten]] void TrafficSource::handle_batch_event(JobId id) {
  JobState& job = jobs_[id];
  if (state_.now >= job.end_time) [[unlikely]]
    return jobs_.close_job(id);
  TrafficState& source = job.get_traffic_state();
  const std::size_t generator_count = source.generators.size();
  if (source.backlogged_count == generator_count) [[unlikely]]
    return skip_aggregate_arrivals(id);
  PoissonProcess& arrivals = source.aggregate_arrivals;
  const double mean_interarrival_ps =
      source.mean_interarrival_ps / static_cast<double>(generator_count);
  std::array<PacketId, traffic_batch_size> packet_ids;
  std::size_t packet_count = 0;
  for (std::size_t i = 0; i < traffic_batch_size && arrivals.next_arrival < job.end_time; ++i) {
    const auto generator_index = static_cast<std::uint32_t>(arrivals.random.below(generator_count));
    TrafficGenerator& generator = source.generators[generator_index];
    if (generator.queued_count < source_queue_capacity && !generator.is_backlogged) [[likely]] {
      packet_ids[packet_count++] = generate_packet(job, generator_index, arrivals.next_arrival);
    } else if (!generator.is_backlogged) {
      generator.is_backlogged = job.stats->saturated = true;
      generator.private_arrivals.next_arrival = arrivals.next_arrival;
      ++source.backlogged_count;
    }
    draw_next_arrival(arrivals, mean_interarrival_ps);
  }
  // A separate loop hides the latency of the channel prefetches in `generate_packet`.
  for (std::size_t i = 0; i < packet_count; ++i) schedule_injection(packet_ids[i]);
  state_.schedule_event(std::min(arrivals.next_arrival, job.end_time), EventKind::traffic_batch,
                        id);
}

[[gnu::noinline]] void TrafficSource::generate_backlogged_packet(JobState& job,
                                                                 std::uint32_t generator_index) {
  TrafficState& source = job.get_traffic_state();
  TrafficGenerator& generator = source.generators[generator_index];
  PoissonProcess& arrivals = generator.private_arrivals;
  if (state_.now >= job.end_time || arrivals.next_arrival >= job.end_time) return;
  schedule_injection(generate_packet(job, generator_index, arrivals.next_arrival));
  draw_next_arrival(arrivals, source.mean_interarrival_ps);
  generator.is_backlogged = arrivals.next_arrival < source.aggregate_arrivals.next_arrival;
  source.backlogged_count -= static_cast<std::size_t>(!generator.is_backlogged);
}

[[gnu::noinline]] void TrafficSource::skip_aggregate_arrivals(JobId id) {
  JobState& job = jobs_[id];
  TrafficState& source = job.get_traffic_state();
  const auto is_disconnected = [](const TrafficGenerator& generator) {
    return generator.unroutable_count >= source_queue_capacity;
  };
  // If all generators are permanently disconnected, no event is scheduled, so the run terminates.
  if (state_.now > last_restore_time_ && std::ranges::all_of(source.generators, is_disconnected))
    return;
  Time& next_arrival = source.aggregate_arrivals.next_arrival;
  next_arrival += std::min(state_.now - source.start_time + Time{1}, job.end_time - state_.now);
  state_.schedule_event(std::min(next_arrival, job.end_time), EventKind::traffic_batch, id);
}

bool TrafficSource::evict_unroutable_packet(PacketId id) {
  Packet& packet = state_.packets[id];
  JobState& job = jobs_[packet.job];
  const std::uint32_t generator_index = packet.generator;
  TrafficGenerator& generator = job.get_traffic_state().generators[generator_index];
  const bool is_permanent = state_.now > last_restore_time_;
  if (generator.unroutable_count >= source_queue_capacity ||
      (!is_permanent && job.unroutable_packets.size() >= max_evicted_packets))
    return false;
  ++generator.unroutable_count;
  --generator.queued_count;
  packet.clear_flag(Packet::holds_injection_slot);
  if (generator.is_backlogged) generate_backlogged_packet(job, generator_index);
  if (!is_permanent || job.unroutable_packets.empty()) return false;
  state_.packets.erase(id);
  return true;
}

PacketId TrafficSource::generate_packet(JobState& job, std::uint32_t generator_index,
                                        Time creation_time) {
  TrafficState& source = job.get_traffic_state();
  TrafficGenerator& generator = source.generators[generator_index];
  const NodeId destination = source.destinations->pick(generator.node, generator.generated_count++,
                                                       generator.private_arrivals.random);
  ++generator.queued_count;
  const PacketId id = injector_.allocate_packet(job, job.packet_template);
  Packet& packet = state_.packets[id];
  packet.generator = generator_index;
  packet.requester = generator.node;
  packet.responder = destination;
  PacketInjector::set_creation_time(packet, *job.stats, creation_time);
  if (!path_selector_.is_valiant()) [[likely]]
    packet.output_channel = path_selector_.select_lookahead_channel(packet, generator.node);
  if (packet.output_channel != invalid_id)
    __builtin_prefetch(&state_.channels[packet.output_channel]);
  return id;
}

void TrafficSource::schedule_injection(PacketId id) {
  const Packet& packet = state_.packets[id];
  Time injection_time = std::max(packet.created_at, state_.now);
  // A packet cannot depart before the next slot boundary, and simultaneous events are cheaper.
  if (packet.output_channel != invalid_id) {
    const FlitClock& clock = state_.channels[packet.output_channel].profile->clock;
    injection_time = clock.get_start_time(clock.convert_to_slot(injection_time));
  }
  state_.schedule_event(injection_time, EventKind::injection, id);
}

void TrafficSource::handle_injection_event(PacketId id) {
  Packet& packet = state_.packets[id];
  if (packet.responder == packet.requester || reissuer_.needs_rerouting(packet)) [[unlikely]] {
    packet.output_channel = invalid_id;
    return reissuer_.reissue_packet(id);
  }
  injector_.inject_packet(id, packet, packet.requester, state_.now);
}

void TrafficSource::send_loopback_packet(PacketId id) {
  Packet& packet = state_.packets[id];
  const NodeId node = packet.requester;
  if (loopback_channels_[node] != invalid_id &&
      !state_.channels[loopback_channels_[node]].is_down) {
    packet.output_channel = loopback_channels_[node];
    return injector_.inject_packet(id, packet, node, state_.now);
  }
  packet.clear_flag(Packet::non_posted);
  if (state_.payload_checker != nullptr) state_.payload_checker->load_payload(id, packet);
  JobState& job = jobs_[packet.job];
  if (injector_.record_departure(job, packet, state_.now) && release_injection_slot(job, packet))
    generate_backlogged_packet(job, packet.generator);
  responder_.handle_delivery_event(id);
}

}  // namespace flitwise

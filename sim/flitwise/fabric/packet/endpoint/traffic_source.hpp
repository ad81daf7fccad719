#pragma once

#include <cstdint>
#include <vector>

#include "flitwise/fabric/packet/endpoint/job_table.hpp"
#include "flitwise/fabric/packet/endpoint/packet_injector.hpp"
#include "flitwise/fabric/packet/switch/path_selector.hpp"
#include "flitwise/fabric/settings.hpp"

namespace flitwise {

class PacketReissuer;
class Responder;

/// Open-loop packet source with Poisson arrivals.
///
/// The superposition of equal Poisson processes is one Poisson process whose arrivals are assigned
/// uniformly to the generators. One random stream therefore serves all generators of a job, and
/// creates packets in batches ahead of their injection times. A generator with a full source queue
/// switches to its private stream until that stream passes the aggregate stream.
class TrafficSource {
 public:
  TrafficSource(const Topology& topology, EngineState& state, PathSelector& path_selector,
                JobTable& jobs, PacketInjector& injector, Responder& responder,
                PacketReissuer& reissuer, const FabricSettings& settings);

  void start_traffic(const Traffic& traffic, Action on_complete);
  void handle_batch_event(JobId id);
  void handle_injection_event(PacketId id);

  /// Removes the departed `packet` from its source queue. Returns true if its generator is
  /// backlogged, in which case the caller must call `generate_backlogged_packet`.
  static bool release_injection_slot(JobState& job, const Packet& packet) {
    TrafficGenerator& generator = job.get_traffic_state().generators[packet.generator];
    --generator.queued_count;
    generator.unroutable_count = 0;
    return generator.is_backlogged;
  }
  /// Generates the next packet of a backlogged generator from its private arrival process.
  void generate_backlogged_packet(JobState& job, std::uint32_t generator_index);

  /// Sends a packet whose source is its destination through an adjacent switch. Without a switch,
  /// or if the link to it is down, delivers the packet immediately.
  void send_loopback_packet(PacketId id);
  /// Removes an unroutable packet from its source queue, within limits, so that it does not block
  /// later packets that have a route. Returns true if the packet was also discarded: no link will
  /// be restored, and `unroutable_packets` already has an entry for the stall reason.
  bool evict_unroutable_packet(PacketId id);

 private:
  PacketId generate_packet(JobState& job, std::uint32_t generator_index, Time creation_time);
  void schedule_injection(PacketId id);
  /// Advances the aggregate process without drawing arrivals, while all generators are backlogged.
  void skip_aggregate_arrivals(JobId id);

  const Topology& topology_;
  EngineState& state_;
  PathSelector& path_selector_;
  JobTable& jobs_;
  PacketInjector& injector_;
  Responder& responder_;
  PacketReissuer& reissuer_;
  std::uint64_t seed_;
  Time last_restore_time_{-1};                ///< time of the last `restore` fault in the settings
  std::vector<ChannelId> loopback_channels_;  ///< each node's channel to a switch, or `invalid_id`
};

}  // namespace flitwise

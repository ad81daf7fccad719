#pragma once

#include <limits>
#include <optional>
#include <string>

#include "flitwise/fabric/link_states.hpp"
#include "flitwise/fabric/packet/endpoint/job_table.hpp"
#include "flitwise/fabric/packet/endpoint/packet_injector.hpp"
#include "flitwise/fabric/packet/endpoint/traffic_source.hpp"
#include "flitwise/fabric/packet/switch/path_selector.hpp"

namespace flitwise {

/// End-to-end recovery: restarts transactions that a link failure has dropped.
class PacketReissuer {
 public:
  PacketReissuer(const Topology& topology, EngineState& state, LinkStates& link_states,
                 PathSelector& path_selector, JobTable& jobs, PacketInjector& injector,
                 TrafficSource& traffic_source);

  /// Resets a dropped packet to its request and reissues it, or discards it if its job is
  /// cancelled. The packet must hold no buffer.
  void handle_packet_loss(PacketId id);
  /// Injects a request on the current routes, fragmenting it if it exceeds their maximum payload.
  /// Without a route, the request waits in `JobState::unroutable_packets`.
  void reissue_packet(PacketId id);
  /// True if a new `packet` of open-loop traffic must take `reissue_packet`, because faults have
  /// removed its route or reduced the maximum payload of that route below its size.
  bool needs_rerouting(const Packet& packet) const {
    return !link_states_.get_health().empty() && !fits_current_route(packet);
  }
  /// True unless `packet` was sized for the current routes, so that a reissue would not split it.
  bool can_refragment_packet(const Packet& packet) const;

  /// Describes the missing route of the oldest job that waits for one, if any job does.
  std::optional<std::string> describe_missing_route() const;

 private:
  /// Selects the forwarding mode of `packet` for the current routes. Returns false unless there is
  /// a route in both directions between its requester and its responder.
  bool try_reroute_packet(Packet& packet);
  bool fits_current_route(const Packet& packet) const;

  const Topology& topology_;
  EngineState& state_;
  LinkStates& link_states_;
  PathSelector& path_selector_;
  JobTable& jobs_;
  PacketInjector& injector_;
  TrafficSource& traffic_source_;
  /// Largest payload, in bytes, that is valid on every link.
  int common_max_payload_ = std::numeric_limits<int>::max();
};

}  // namespace flitwise

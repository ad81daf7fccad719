#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "flitwise/core/state_visitor.hpp"
#include "flitwise/fabric/packet/endpoint/job_table.hpp"
#include "flitwise/fabric/packet/endpoint/memory_port.hpp"
#include "flitwise/fabric/packet/endpoint/packet_injector.hpp"
#include "flitwise/fabric/packet/endpoint/packet_reissuer.hpp"
#include "flitwise/fabric/packet/endpoint/responder.hpp"
#include "flitwise/fabric/packet/endpoint/traffic_source.hpp"
#include "flitwise/fabric/packet/endpoint/transfer_source.hpp"

namespace flitwise {

/// The network interfaces of all nodes. Owns one instance of each endpoint component, and
/// dispatches the operations that apply to both kinds of source.
struct Endpoints {
  /// Permission for a source to create its next packet.
  struct InjectionSlot {
    JobId job;
    std::uint32_t generator;  ///< `invalid_id` for a transfer
  };

  Endpoints(const Topology& topology, EngineState& state, LinkStates& link_states, Network& network,
            const FabricSettings& settings);
  Endpoints(const Endpoints&) = delete;
  Endpoints& operator=(const Endpoints&) = delete;

  /// Call when a request or response enters its first link. Pass any result to
  /// `inject_next_packet` after the transmission has been recorded on the link.
  std::optional<InjectionSlot> handle_departure(Packet& packet, Time departure_time);
  void inject_next_packet(InjectionSlot slot);
  /// Call after a route change. A packet that still has no route continues to wait.
  void reissue_unroutable_packets();
  /// Implements `Fabric::apply_cancellations`. No partition may be detached.
  void cancel_transfers();

  /// Visits the state that all partitions share.
  void visit_state(StateVisitor& visitor);

  JobTable jobs;
  std::vector<MemoryPort> memory_ports;  ///< indexed by `NodeId`
  PacketInjector injector;
  TransferSource transfer_source;
  TrafficSource traffic_source;
  Responder responder;
  PacketReissuer reissuer;
};

}  // namespace flitwise

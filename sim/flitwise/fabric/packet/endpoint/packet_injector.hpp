#pragma once

#include <span>

#include "flitwise/core/state_visitor.hpp"
#include "flitwise/fabric/packet/endpoint/job_state.hpp"
#include "flitwise/fabric/packet/endpoint/memory_port.hpp"
#include "flitwise/fabric/packet/engine_state.hpp"
#include "flitwise/fabric/packet/switch/network.hpp"

namespace flitwise {

/// The transmit half of the network interface, shared by requests and responses: allocates a
/// packet, reads its payload from memory, passes it to the network and records its departure.
class PacketInjector {
 public:
  PacketInjector(EngineState& state, Network& network, std::span<MemoryPort> memory_ports)
      : state_(state), network_(network), memory_ports_(memory_ports) {}

  /// Allocates a copy of `packet` as an outstanding packet of `job`.
  PacketId allocate_packet(JobState& job, const Packet& packet);
  /// Frees packet `id` of `job`, which must hold no buffer. Its undelivered payload no longer
  /// counts as sent.
  void discard_packet(JobState& job, PacketId id);
  /// Injects `packet`, whose id is `id`, at `node`: at `ready_time`, or when the memory port grants
  /// the read if that is later.
  void inject_packet(PacketId id, Packet& packet, NodeId node, Time ready_time);
  /// Records that `packet` enters its first link at `departure_time`. Returns true if the packet
  /// held an injection slot, which the caller must return to the source.
  bool record_departure(const JobState& job, Packet& packet, Time departure_time);

  /// Starts the latency measurement of `packet` at `time`.
  static void set_creation_time(Packet& packet, const TransferStats& stats, Time time) {
    packet.created_at = time;
    const bool is_measured =
        stats.record_latency && time >= stats.measure_from && time <= stats.measure_until;
    packet.set_flag(is_measured ? Packet::timestamped | Packet::measured : Packet::timestamped);
  }

  Bytes get_sent_bytes() const { return sent_bytes_; }

  void visit_state(StateVisitor& visitor);

 private:
  EngineState& state_;
  Network& network_;
  std::span<MemoryPort> memory_ports_;
  Bytes sent_bytes_ = 0;
};

}  // namespace flitwise

#pragma once

#include <span>

#include "flitwise/core/state_visitor.hpp"
#include "flitwise/fabric/packet/endpoint/job_table.hpp"
#include "flitwise/fabric/packet/endpoint/memory_port.hpp"
#include "flitwise/fabric/packet/endpoint/packet_injector.hpp"
#include "flitwise/fabric/packet/endpoint/transfer_source.hpp"
#include "flitwise/fabric/packet/switch/network.hpp"

namespace flitwise {

/// The receive half of the network interface: writes payloads to memory, converts non-posted
/// requests into responses and retires completed transactions.
class Responder {
 public:
  Responder(EngineState& state, Network& network, JobTable& jobs,
            std::span<MemoryPort> memory_ports, PacketInjector& injector,
            TransferSource& transfer_source)
      : state_(state),
        network_(network),
        jobs_(jobs),
        memory_ports_(memory_ports),
        injector_(injector),
        transfer_source_(transfer_source) {}

  /// Delivers `packet`, whose id is `id`, at `delivery_time`: the end of its last CRC check.
  void schedule_delivery(PacketId id, Packet& packet, Time delivery_time);
  void handle_delivery_event(PacketId id);
  void handle_memory_write_event(PacketId id);

  Bytes get_delivered_bytes() const { return delivered_bytes_; }
  Bytes get_corrupt_bytes() const { return corrupt_bytes_; }

  void visit_state(StateVisitor& visitor);

 private:
  /// Retires a posted write or a response, or injects the response to a non-posted request.
  void complete_delivery(PacketId id, Packet& packet);
  void record_delivery(PacketId id, Packet& packet, const JobState& job, Time time);
  /// Records the latency, returns the credits and frees the packet.
  void retire_packet(PacketId id, Packet& packet, JobState& job, Time time);

  EngineState& state_;
  Network& network_;
  JobTable& jobs_;
  std::span<MemoryPort> memory_ports_;
  PacketInjector& injector_;
  TransferSource& transfer_source_;
  Bytes delivered_bytes_ = 0;
  Bytes corrupt_bytes_ = 0;
};

}  // namespace flitwise

#pragma once

#include <cstdint>
#include <utility>
#include <variant>
#include <vector>

#include "flitwise/core/scheduler.hpp"
#include "flitwise/core/state_visitor.hpp"
#include "flitwise/fabric/packet/endpoint/traffic_state.hpp"
#include "flitwise/fabric/packet/endpoint/transfer_state.hpp"
#include "flitwise/fabric/packet/packet.hpp"

namespace flitwise {

/// A job is one transfer or one open-loop traffic operation, from its start to its last response.
/// The members that every packet accesses come first.
struct JobState {
  TransferStats* stats = nullptr;
  std::int64_t outstanding_packets = 0;
  bool is_open = true;        ///< the source may still create packets
  bool is_cancelled = false;  ///< a dropped packet is discarded instead of reissued
  Access access = Access::write;
  bool is_first_leg = true;  ///< see `Transfer::first_leg`
  bool is_last_leg = true;   ///< see `Transfer::last_leg`
  Forwarding requested_forwarding = Forwarding::through_gpus;
  Time service_latency{};
  Time end_time = never;   ///< no packet is created at or after this time
  Packet packet_template;  ///< initial value of each new packet

  std::variant<TransferState, TrafficState> source_state;

  std::vector<PacketId> unroutable_packets;  ///< reissued at the next reroute
  std::uint64_t serial_number = 0;           ///< start order; unlike a `JobId`, never reused
  Action on_complete;

  bool is_traffic() const { return std::holds_alternative<TrafficState>(source_state); }
  /// True if `packet` predates the current plan. It then holds no valid injection slot, and can use
  /// links outside the plan.
  bool is_stale(const Packet& packet) const {
    return packet.plan_epoch != packet_template.plan_epoch;
  }
  /// Requires `!is_traffic()`.
  auto& get_transfer_state(this auto& self) {
    if (!std::holds_alternative<TransferState>(self.source_state)) std::unreachable();
    return std::get<TransferState>(self.source_state);
  }
  /// Requires `is_traffic()`.
  TrafficState& get_traffic_state() {
    if (!is_traffic()) std::unreachable();
    return std::get<TrafficState>(source_state);
  }

  /// Requires `!is_traffic()`.
  void visit_state(StateVisitor& visitor, StateVisitor::Clock clock) {
    FLITWISE_BIND_MEMBERS(*this, stats, outstanding_packets, is_open, is_cancelled, access,
                          is_first_leg, is_last_leg, requested_forwarding, service_latency,
                          end_time, packet_template, source_state, unroutable_packets,
                          serial_number, on_complete);
    visitor.visit_invariant(outstanding_packets);
    visitor.visit_invariant(is_open);
    std::get<TransferState>(source_state).visit_state(visitor, clock);
    StateVisitor::skip_constant_members(
        is_cancelled, access, is_first_leg, is_last_leg, requested_forwarding, service_latency,
        end_time, packet_template, unroutable_packets, serial_number, on_complete);
    StateVisitor::skip_members_visited_elsewhere(
        stats);  // IndependentPartition, once per shared object
  }
};

}  // namespace flitwise

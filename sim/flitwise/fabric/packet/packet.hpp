#pragma once

#include <cstdint>
#include <utility>

#include "flitwise/core/state_visitor.hpp"
#include "flitwise/core/units.hpp"
#include "flitwise/topology/topology.hpp"

namespace flitwise {

using PacketId = std::uint32_t;
/// Identifies a transfer or an open-loop traffic operation in the `JobTable`.
using JobId = std::uint32_t;
/// Null value of packet, channel, node and generator ids.
inline constexpr std::uint32_t invalid_id = ~0U;
/// Posted requests, non-posted requests and responses.
inline constexpr int traffic_class_count = 3;

// `Packet::is_response` tests bit 0 of the kind.
static_assert(std::to_underlying(PacketKind::read_response) == 1 &&
              std::to_underlying(PacketKind::write_ack) == 3);

/// One in-flight transaction, in one cache line. The responder converts a request into its
/// response, so both use the same object.
struct alignas(64) Packet {
  enum Flag : std::uint16_t {
    address_extension = 1U << 0,
    byte_enables = 1U << 1,
    merged = 1U << 2,
    shape_flags = address_extension | byte_enables | merged,
    non_posted = 1U << 3,             ///< the request requires a response
    around_gpus = 1U << 4,            ///< routed with `Forwarding::around_gpus`
    at_source = 1U << 5,              ///< the packet has not entered its first link
    holds_injection_slot = 1U << 6,   ///< the packet's departure frees an injection slot
    fifo_head = 1U << 7,              ///< the packet blocks its FIFO input until forwarded
    poisoned = 1U << 8,               ///< cut-through copy of a packet that failed its CRC check
    timestamped = 1U << 9,            ///< `created_at` is valid
    measured = 1U << 10,              ///< the packet contributes to the latency histogram
    counted_as_sent = 1U << 11,       ///< prevents double counting after a reissue
    counted_as_delivered = 1U << 12,  ///< prevents double counting after a reissue
    corrupt = 1U << 13,               ///< the payload has an undetected error
    from_switch = 1U << 14,           ///< the payload is the result of an in-switch reduction
  };

  Time created_at{};
  JobId job = 0;
  std::uint32_t generator = invalid_id;  ///< index in `TrafficState::generators`; traffic only
  NodeId requester = 0;
  NodeId responder = 0;
  NodeId intermediate_node = invalid_id;  ///< Valiant routing only
  ChannelId input_channel = invalid_id;   ///< the channel most recently entered
  ChannelId output_channel = invalid_id;  ///< the next channel, if already selected
  PacketId next_in_queue = invalid_id;
  PacketId next_queue_head = invalid_id;  ///< valid only at the head of an output queue
  PacketId queue_tail = invalid_id;       ///< valid only at the head of an output queue
  std::uint16_t payload_bytes = 0;
  std::uint16_t flit_count = 0;  ///< length on the channel that it is queued for or traversing
  std::uint16_t held_flits = 0;  ///< occupancy of the receive buffer of `input_channel`
  std::uint16_t flags = 0;
  std::uint16_t plan_epoch =
      0;  ///< the number of times that its job had been replanned at creation
  std::uint16_t vc = 0;
  std::uint16_t held_vc = 0;  ///< virtual channel of `held_flits`
  PacketKind kind = PacketKind::write;

  /// True if any flag in `mask` is set.
  bool has_flag(unsigned mask) const { return (flags & mask) != 0; }
  void set_flag(unsigned mask) { flags |= mask; }
  void clear_flag(unsigned mask) { flags &= ~mask; }

  bool is_response() const { return (static_cast<unsigned>(kind) & 1) != 0; }
  bool has_data() const { return kind == PacketKind::write || kind == PacketKind::read_response; }
  int get_traffic_class() const { return is_response() ? 2 : has_flag(non_posted); }
  NodeId get_source() const { return is_response() ? responder : requester; }
  NodeId get_destination() const { return is_response() ? requester : responder; }
  /// Payload bytes on the wire: 0 for a read request or a write ack.
  int get_data_bytes() const { return has_data() ? payload_bytes : 0; }
  PacketShape get_shape() const {
    return {kind, get_data_bytes(), has_flag(address_extension), has_flag(byte_enables),
            has_flag(merged)};
  }

  void visit_state(StateVisitor& visitor, StateVisitor::Clock clock) {
    FLITWISE_BIND_MEMBERS(*this, created_at, job, generator, requester, responder,
                          intermediate_node, input_channel, output_channel, next_in_queue,
                          next_queue_head, queue_tail, payload_bytes, flit_count, held_flits, flags,
                          plan_epoch, vc, held_vc, kind);
    for (const std::uint32_t id : {job, input_channel, output_channel}) visitor.visit_invariant(id);
    visitor.visit_invariant(std::int64_t{payload_bytes} << 48 | std::int64_t{flit_count} << 32 |
                            std::int64_t{held_flits} << 16 | flags);
    visitor.visit_invariant(static_cast<int>(kind) << 16 | vc << 8 | held_vc);
    if (has_flag(timestamped)) visitor.visit_timestamp(created_at, clock);
    // Fast-forward excludes open-loop traffic, Valiant routing and packets of an earlier epoch.
    StateVisitor::skip_constant_members(generator, intermediate_node, plan_epoch);
    // `job` determines the endpoints, and the traversal order encodes the queue links.
    StateVisitor::skip_derived_members(requester, responder, next_in_queue, next_queue_head,
                                       queue_tail);
  }
};

}  // namespace flitwise

#pragma once

#include <array>
#include <cstdint>
#include <utility>

#include "flitwise/core/state_visitor.hpp"
#include "flitwise/fabric/packet/flit_clock.hpp"
#include "flitwise/fabric/packet/packet.hpp"
#include "flitwise/link/link_layer.hpp"

namespace flitwise {

/// The clock and the link-layer parameters of a link. Identical links share one instance.
class LinkProfile {
 public:
  LinkProfile(const Protocol& protocol, Time latency, Time origin, Slot origin_slot)
      : clock(protocol.get_flit_period(), origin, origin_slot), params(protocol, latency) {}

  /// Returns the time at which the flit sent in `slot` has been completely received.
  Time get_arrival_time(Slot slot) const {
    return clock.get_start_time(slot + 1) + params.timing.delay;
  }

  /// The encoding of one packet shape on the link.
  struct PacketEncoding {
    std::uint32_t shape_key = invalid_id;
    std::uint16_t flit_count = 0;
    bool is_oversized = false;  ///< the payload or the length exceeds the protocol's maximum
  };

  /// Caches the last result per `PacketKind`, because consecutive packets rarely differ in shape.
  const PacketEncoding& get_encoding(const Packet& packet) const {
    const std::uint32_t shape_key =
        std::uint32_t{packet.payload_bytes} << 16 | (packet.flags & Packet::shape_flags);
    PacketEncoding& cached = encoding_cache_[static_cast<std::size_t>(packet.kind)];
    if (cached.shape_key != shape_key) [[unlikely]] {
      const int flit_count = params.protocol.count_flits(packet.get_shape());
      cached = {
          shape_key, static_cast<std::uint16_t>(flit_count),
          packet.get_data_bytes() > params.protocol.max_payload ||
              (packet.has_flag(Packet::byte_enables) && flit_count > params.max_packet_flits)};
    }
    return cached;
  }

  FlitClock clock;
  LinkParams params;

 private:
  mutable std::array<PacketEncoding, 4> encoding_cache_;
};

/// Intrusive list of the head packets of non-empty output queues, in round-robin order.
struct QueueList {
  PacketId first = invalid_id;
  PacketId last = invalid_id;
};

/// One direction of a link and its output queues. A packet that bypasses the queues accesses only
/// the first two of the three cache lines.
struct alignas(64) Channel {
  explicit Channel(CrcChecker checker) : link(std::move(checker)) {}

  bool has_queued_packets() const { return queued_flits > 0; }
  /// Ends the current stall at `now` and returns its length, or 0 if the channel is not stalled.
  Slot end_stall(Slot now) {
    return stall_start_slot == no_slot ? 0 : now - std::exchange(stall_start_slot, no_slot);
  }

  void visit_state(StateVisitor& visitor, StateVisitor::Clock slot_clock) {
    FLITWISE_BIND_MEMBERS(*this, profile, stall_start_slot, queued_flits, target, is_down,
                          is_cut_through, has_fifo_input, has_queue_index, last_traffic_class,
                          forward_latency, packet_count, payload_bytes, link, wakeup_slot, queues,
                          stall_slot_count);
    link.visit_state(visitor, slot_clock);
    visitor.visit_timestamp(wakeup_slot, slot_clock);
    visitor.visit_timestamp(stall_start_slot, slot_clock);
    visitor.visit_counter(packet_count);
    visitor.visit_counter(payload_bytes);
    visitor.visit_counter(stall_slot_count);
    visitor.visit_invariant(last_traffic_class);
    StateVisitor::skip_constant_members(profile, target, is_down, is_cut_through, has_fifo_input,
                                        forward_latency);
    StateVisitor::skip_derived_members(queued_flits, has_queue_index);
    StateVisitor::skip_members_visited_elsewhere(queues);  // OutputQueues::visit_state
  }

  const LinkProfile* profile = nullptr;
  Slot stall_start_slot = no_slot;  ///< set while flow control blocks all queued packets
  std::int32_t queued_flits = 0;
  NodeId target = 0;
  bool is_down = false;
  bool is_cut_through = true;    ///< `target` forwards a packet before its CRC check
  bool has_fifo_input = false;   ///< `target` has FIFO input queues instead of VOQs
  bool has_queue_index = false;  ///< see `OutputQueues`
  std::uint16_t last_traffic_class = traffic_class_count - 1;  ///< round-robin pointer
  Time forward_latency{};  ///< forwarding latency of the `target` node
  std::int64_t packet_count = 0;
  Bytes payload_bytes = 0;

  LinkLayer link;

  Slot wakeup_slot = no_slot;  ///< slot of the earliest pending wakeup event
  std::array<QueueList, traffic_class_count> queues;
  std::int64_t stall_slot_count = 0;
};
static_assert(sizeof(Channel) == 192);

}  // namespace flitwise

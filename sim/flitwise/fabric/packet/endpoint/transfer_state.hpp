#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "flitwise/core/ring_buffer.hpp"
#include "flitwise/core/state_visitor.hpp"
#include "flitwise/fabric/transfer_plan.hpp"

namespace flitwise {

/// Identifies a resource that transfers contend for: a `LinkId`, or the link count plus the
/// `NodeId` of a bandwidth-limited memory port.
using SharedResourceId = std::uint32_t;

inline bool is_cancellation_requested(const Transfer& transfer) {
  return transfer.cancellation != nullptr && transfer.cancellation->is_requested;
}

/// Limits a transfer to `batch_size` packets per `interval`.
struct PacingState {
  Time interval{};  ///< zero disables pacing
  int batch_size = 0;
  int remaining_in_batch = 0;
  Time next_batch_time{};
  bool is_timer_pending = false;

  void visit_state(StateVisitor& visitor, StateVisitor::Clock clock) {
    FLITWISE_BIND_MEMBERS(*this, interval, batch_size, remaining_in_batch, next_batch_time,
                          is_timer_pending);
    visitor.visit_invariant(is_timer_pending);
    visitor.visit_invariant(remaining_in_batch);
    visitor.visit_timestamp(next_batch_time, clock, interval);
    StateVisitor::skip_constant_members(batch_size);
  }
};

/// The source-side state of one closed-loop `Transfer`.
struct TransferState {
  Bytes unissued_bytes = 0;
  PacingState pacing;
  /// First-hop channels on which this transfer has no packet queued. Under Valiant routing, each
  /// entry is `invalid_id` and permits one packet on any channel.
  RingBuffer<ChannelId> idle_channels;
  bool is_issuing = false;  ///< re-entrancy guard of `TransferSource::issue_packets`
  Transfer transfer;
  Forwarding forwarding = Forwarding::through_gpus;  ///< `transfer.forwarding`, or its fallback
  std::optional<TransferPlan> plan;                  ///< empty while there is no route
  std::vector<SharedResourceId> resources;           ///< sorted and unique
  Time max_detached_time{1'000'000'000};  ///< longest that fast-forward may defer this transfer

  void visit_state(StateVisitor& visitor, StateVisitor::Clock clock) {
    FLITWISE_BIND_MEMBERS(*this, unissued_bytes, pacing, idle_channels, is_issuing, transfer,
                          forwarding, plan, resources, max_detached_time);
    visitor.visit_invariant(idle_channels.size());
    for (auto i = idle_channels.get_head_index(); i != idle_channels.get_tail_index(); ++i)
      visitor.visit_invariant(idle_channels[i]);
    pacing.visit_state(visitor, clock);
    visitor.visit_counter(unissued_bytes);
    // `is_issuing` is always false between events.
    StateVisitor::skip_constant_members(is_issuing, transfer, forwarding, plan, resources,
                                        max_detached_time);
  }
};

}  // namespace flitwise

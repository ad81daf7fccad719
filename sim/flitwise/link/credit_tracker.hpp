#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "flitwise/core/ring_buffer.hpp"
#include "flitwise/core/state_visitor.hpp"
#include "flitwise/link/link_timing.hpp"

namespace flitwise {

/// The transmitter-side state of credit-based flow control for every link direction. One credit is
/// one flit of receive buffer. Credit updates are cumulative, like PCIe's UpdateFC, so a corrupted
/// update delays credits but does not lose them.
class CreditTracker {
 public:
  using TransmitterId = std::uint32_t;

  /// `capacities[transmitter]` is the receive buffer size per virtual channel, in flits.
  explicit CreditTracker(std::vector<std::int32_t> capacities)
      : transmitter_count_(capacities.size()),
        pending_returns_(transmitter_count_),
        capacities_(std::move(capacities)) {}

  /// Increases the number of virtual channels to at least `vc_count`. New ones have full credits.
  void add_virtual_channels(std::size_t vc_count) {
    while (credits_.size() < vc_count * transmitter_count_) credits_.append_range(capacities_);
  }
  /// The credits available to `transmitter` on `vc`. Modifying the counter consumes or returns
  /// credits immediately.
  std::int32_t& get_credits(TransmitterId transmitter, int vc) {
    return credits_[vc * transmitter_count_ + transmitter];
  }

  /// Records that the receiver frees `flit_count` flits on `vc`, and advertises them in the
  /// ack-bearing flits that it transmits from `release_slot` on.
  void schedule_credit_return(TransmitterId transmitter, Slot release_slot, int vc,
                              int flit_count) {
    RingBuffer<CreditReturn>& returns = pending_returns_[transmitter];
    returns.push({release_slot, vc, flit_count});
    // One step of insertion sort keeps the queue ordered by `release_slot`.
    auto index = returns.get_tail_index() - 1;
    for (; index != returns.get_head_index() && returns[index - 1].release_slot > release_slot;
         --index) {
      std::swap(returns[index - 1], returns[index]);
    }
  }
  /// Returns to `transmitter` all credits advertised by the ack-bearing flit at `feedback_slot`.
  void apply_credit_returns(TransmitterId transmitter, Slot feedback_slot) {
    RingBuffer<CreditReturn>& returns = pending_returns_[transmitter];
    for (; !returns.empty() && returns.front().release_slot <= feedback_slot; returns.pop()) {
      get_credits(transmitter, returns.front().vc) += returns.front().flit_count;
    }
  }
  Slot get_next_return_slot(TransmitterId transmitter) const {
    const RingBuffer<CreditReturn>& returns = pending_returns_[transmitter];
    return returns.empty() ? no_slot : returns.front().release_slot;
  }

  /// The number of flits from `transmitter` that are in flight or in the receive buffers.
  std::int64_t count_occupied_flits(TransmitterId transmitter) const {
    std::int64_t flit_count = 0;
    for (std::size_t index = transmitter; index < credits_.size(); index += transmitter_count_)
      flit_count += capacities_[transmitter] - credits_[index];
    const RingBuffer<CreditReturn>& returns = pending_returns_[transmitter];
    for (auto index = returns.get_head_index(); index != returns.get_tail_index(); ++index)
      flit_count -= returns[index].flit_count;
    return flit_count;
  }

  void visit_state(TransmitterId transmitter, StateVisitor& visitor,
                   StateVisitor::Clock slot_clock) {
    FLITWISE_BIND_MEMBERS(*this, transmitter_count_, credits_, pending_returns_, capacities_);
    StateVisitor::skip_constant_members(capacities_);
    for (std::size_t index = transmitter; index < credits_.size(); index += transmitter_count_)
      visitor.visit_invariant(credits_[index]);
    RingBuffer<CreditReturn>& returns = pending_returns_[transmitter];
    visitor.visit_invariant(returns.size());
    for (auto index = returns.get_head_index(); index != returns.get_tail_index(); ++index) {
      FLITWISE_BIND_MEMBERS(returns[index], release_slot, vc, flit_count);
      visitor.visit_timestamp(release_slot, slot_clock);
      visitor.visit_invariant(std::int64_t{flit_count} << 8 | vc);
    }
  }

 private:
  struct CreditReturn {
    Slot release_slot;
    std::int32_t vc;
    std::int32_t flit_count;
  };

  std::size_t transmitter_count_;
  /// Indexed by virtual channel, then transmitter, so that the counters of the few active virtual
  /// channels are contiguous and stay in the CPU cache.
  std::vector<std::int32_t> credits_;
  std::vector<RingBuffer<CreditReturn>> pending_returns_;
  std::vector<std::int32_t> capacities_;
};

}  // namespace flitwise

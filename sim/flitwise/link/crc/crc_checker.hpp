#pragma once

#include <cstdint>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include "flitwise/core/ring_buffer.hpp"
#include "flitwise/link/crc/bit_transmission.hpp"
#include "flitwise/link/error_model/wire_errors.hpp"

namespace flitwise {

/// The receiver's CRC checks for one link direction. Checks are evaluated lazily and only for spans
/// that contain a bit error, so an error-free or idle link has no per-flit cost.
///
/// An ack-bearing flit carries acks and credits for the reverse direction. It is a header, a null
/// flit, a control flit or the last flit of a frame, and is identified by its slot.
class CrcChecker {
 public:
  /// If `is_bit_accurate`, the CRC is computed over the complete contents of every packet instead
  /// of over the error pattern.
  CrcChecker(WireErrors wire_errors, bool is_bit_accurate)
      : wire_errors_(std::move(wire_errors)), is_bit_accurate_(is_bit_accurate) {}

  /// Starts an interval with constant error `models` at `start_slot`. Records of corrupted
  /// ack-bearing flits and undetected errors are retained for `retention_slots`.
  void start_interval(Slot start_slot, const Protocol& protocol, Slot retention_slots,
                      std::span<const ErrorModel> models, std::span<const WireBit> scripted_flips);
  /// Ends the interval at `end_slot`. All earlier slots must have been checked.
  void end_interval(Slot end_slot);

  /// Checks the spans from the end of the latest packet through `last_slot`. `ack_flit_gap` holds
  /// the two ack-bearing flits that enclose the latest run of slots without one.
  void check_idle_slots(Slot last_slot, SlotRange ack_flit_gap);
  /// Checks the spans of a packet, and returns true if all pass. `check_idle_slots` must have
  /// covered the slots before `start_slot`.
  bool check_packet(Slot start_slot, int flit_count, const PayloadView& payload);

  /// Returns `ack_flit_slot` if that ack-bearing flit passed its check, and otherwise the latest
  /// earlier one that passed. `ack_flit_slot` must be non-decreasing across calls.
  Slot find_last_valid_ack_flit(Slot ack_flit_slot);
  /// True if the most recently checked packet has an undetected error in [`first_bit`, `end_bit`).
  bool has_undetected_error_in(WireBit first_bit, WireBit end_bit) const;

  bool is_active() const { return is_active_; }
  bool is_bit_accurate() const { return is_bit_accurate_; }
  /// A lower bound on the slot of the next unchecked bit error.
  Slot get_next_bit_error_slot() const { return next_bit_error_slot_; }
  /// The last slot of the latest span that failed its check, or -1 if no span has failed.
  Slot get_last_crc_error_slot() const { return last_crc_error_slot_; }
  /// The last slot of the latest span with a detected or undetected bit error.
  Slot get_last_bit_error_slot() const { return last_bit_error_slot_; }

  const WireErrors& get_wire_errors() const { return wire_errors_; }
  std::int64_t get_crc_error_count() const { return crc_error_count_; }
  std::int64_t get_undetected_error_count() const { return undetected_error_count_; }
  /// An optional callback that receives the last slot of each span that fails its check.
  std::function<void(Slot)> on_crc_error;

 private:
  struct CorruptedAckFlit {
    Slot slot;
    Slot last_valid_slot;
  };

  /// The frame that contains `slot`, or only `slot` (an idle flit) if the protocol has no frames.
  SlotRange get_enclosing_span(Slot slot) const;
  bool check_span(SlotRange span, const PayloadView& payload);
  void record_corrupted_ack_flit(Slot ack_flit_slot, Slot previous_ack_flit_slot);

  Slot next_bit_error_slot_ = no_slot;
  Slot last_crc_error_slot_ = -1;
  Slot last_bit_error_slot_ = -no_slot;
  RingBuffer<CorruptedAckFlit> corrupted_ack_flits_;
  const Protocol* protocol_ = nullptr;
  Slot retention_slots_ = 0;
  WireErrors wire_errors_;
  std::vector<WireBit> span_flips_;
  std::vector<WireBit> undetected_flips_;
  bool is_bit_accurate_;
  bool is_active_ = false;
  std::int64_t crc_error_count_ = 0;
  std::int64_t undetected_error_count_ = 0;
};

}  // namespace flitwise

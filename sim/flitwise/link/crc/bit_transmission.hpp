#pragma once

#include <cstdint>
#include <span>

#include "flitwise/link/error_model/flip_process.hpp"
#include "flitwise/link/link_timing.hpp"
#include "flitwise/link/protocol.hpp"

namespace flitwise {

/// The closed interval of slots [`first`, `last`], such as the flits that one CRC protects.
struct SlotRange {
  Slot first = 0;
  Slot last = 0;
};

/// The transmit and receive buffers of a packet's payload, which starts at `first_bit` on the wire.
struct PayloadView {
  WireBit first_bit = 0;
  std::span<const std::uint8_t> tx_bytes;
  std::span<std::uint8_t> rx_bytes;
};

/// The first payload bit of a packet of `flit_count` flits that starts in `start_slot`.
WireBit get_payload_start_bit(const Protocol& protocol, Slot start_slot, int flit_count,
                              int payload_bytes);

/// Simulates one CRC span at bit level: serializes the part of `payload` within `span`, inserts the
/// CRC, applies `flips` and writes the result to `payload.rx_bytes`. Returns true if the receiver's
/// CRC check passes. Header fields contain a filler pattern.
bool transmit_span(const Protocol& protocol, SlotRange span, std::span<const WireBit> flips,
                   const PayloadView& payload);

}  // namespace flitwise

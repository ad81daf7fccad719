#pragma once

#include <cstdint>

#include "flitwise/core/units.hpp"
#include "flitwise/link/protocol.hpp"

namespace flitwise {

/// A time or duration on a link, in flit periods. Both directions use the same slot numbering.
using Slot = std::int64_t;
/// A sentinel later than any valid slot.
inline constexpr Slot no_slot = std::int64_t{1} << 62;

/// The delays of a link, derived from its protocol and its `latency`, which excludes FEC latency.
struct LinkTiming {
  LinkTiming(const Protocol& protocol, Time latency);

  /// The time from the transmission of a flit's last bit to its reception, including FEC latency.
  Time delay;
  /// A flit transmitted in slot s takes effect at the receiver from slot s + `one_way_delay`.
  Slot one_way_delay;
  /// The worst-case error-free delay from an ack or credit being generated at the receiver to its
  /// taking effect at the transmitter.
  Slot feedback_delay;
  /// The replay timer limit: the delay from the end of an unacknowledged packet to its replay.
  Slot timeout;
};

/// The closed-form go-back-N efficiency: the goodput of a link direction that is saturated with
/// packets of `packet_flits` under independent bit errors at the raw rate `ber`, as a fraction of
/// its error-free goodput.
double compute_go_back_n_efficiency(const Protocol& protocol, Time latency, int packet_flits,
                                    double ber);

}  // namespace flitwise

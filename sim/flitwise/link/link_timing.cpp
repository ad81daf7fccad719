#include "flitwise/link/link_timing.hpp"

#include <algorithm>

#include "flitwise/link/replay_model.hpp"

namespace flitwise {
namespace {

/// Converts `duration` to flit periods, rounding up.
Slot convert_to_slots(const Protocol& protocol, Time duration) {
  const Ratio period = protocol.get_flit_period();
  const __int128_t scaled_duration = __int128_t{duration.count()} * period.denominator;
  return static_cast<Slot>((scaled_duration + period.numerator - 1) / period.numerator);
}

/// The worst-case error-free wait for a packet's CRC check and the next ack-bearing flit.
Slot get_max_ack_latency(const Protocol& protocol) {
  if (protocol.crc_span == CrcSpan::frame) return 2 * protocol.frame_flits;
  return protocol.get_max_packet_flits() * std::max(protocol.packets_per_control_flit, 1);
}

}  // namespace

LinkTiming::LinkTiming(const Protocol& protocol, Time latency)
    : delay(latency + (protocol.fec ? protocol.fec->latency : Time{})),
      one_way_delay(1 + convert_to_slots(protocol, delay)),
      feedback_delay(one_way_delay + get_max_ack_latency(protocol)),
      timeout(one_way_delay + feedback_delay +
              convert_to_slots(protocol, protocol.timeout_margin)) {}

double compute_go_back_n_efficiency(const Protocol& protocol, Time latency, int packet_flits,
                                    double ber) {
  const ErrorModel errors[] = {{.ber = ber}};
  return ReplayModel({protocol, latency}, errors, {}).compute_cost(packet_flits).efficiency;
}

}  // namespace flitwise

#include "flitwise/fabric/packet/channel_time_accumulator.hpp"

#include <algorithm>
#include <utility>

namespace flitwise {

void ChannelTimeAccumulator::accumulate_time(const Channel& channel) {
  const LinkLayer::Counters counters = channel.link.get_counters();
  const double period_ps = channel.profile->clock.get_period().to_double();
  const auto update_total = [&](Total& total, double slots) {
    total.picoseconds += (slots - std::exchange(total.slots, slots)) * period_ps;
  };
  const auto wasted_flits = static_cast<double>(counters.wasted_flits);
  const double payload_flits =
      static_cast<double>(channel.payload_bytes) / channel.profile->params.protocol.flit_bytes;
  update_total(busy_, counters.flit_count);
  update_total(payload_, payload_flits);
  update_total(overhead_, counters.flit_count - wasted_flits - payload_flits);
  update_total(replay_, wasted_flits + counters.replay_wait_slots);
  update_total(credit_stall_, channel.stall_slot_count);
}

ChannelReport ChannelTimeAccumulator::make_report(Channel& channel, Time end_time) const {
  const CrcChecker& checker = channel.link.get_crc_checker();
  const double used_ps = payload_.picoseconds + overhead_.picoseconds + replay_.picoseconds +
                         credit_stall_.picoseconds;
  // The retransmission of packets that were already delivered can extend past `end_time`.
  const double total_ps = std::max({static_cast<double>(end_time.count()), used_ps, 1.0});
  return {.packets = channel.packet_count,
          .flits = channel.link.get_counters().flit_count,
          .payload_bytes = channel.payload_bytes,
          .utilization = busy_.picoseconds / total_ps,
          .time = {.payload = payload_.picoseconds / total_ps,
                   .overhead = overhead_.picoseconds / total_ps,
                   .replay = replay_.picoseconds / total_ps,
                   .credit_stall = credit_stall_.picoseconds / total_ps,
                   .idle = 1 - used_ps / total_ps},
          .bit_errors = checker.get_wire_errors().get_flipped_bit_count(),
          .corrected_bits = checker.get_wire_errors().get_corrected_bit_count(),
          .crc_errors = checker.get_crc_error_count(),
          .replays = channel.link.get_counters().replay_count,
          .undetected_errors = checker.get_undetected_error_count(),
          .down = channel.is_down};
}

}  // namespace flitwise

#pragma once

#include <algorithm>
#include <tuple>
#include <utility>
#include <vector>

#include "flitwise/fabric/fabric_report.hpp"
#include "flitwise/fabric/packet/flit_clock.hpp"
#include "flitwise/fabric/packet/packet.hpp"
#include "flitwise/fabric/settings.hpp"

namespace flitwise {

/// Records CRC errors, replays and the packets sent in the window of `TraceSettings`. Error events
/// and packets each get half of `max_records`, so early errors cannot displace a late window.
class PacketTrace {
 public:
  explicit PacketTrace(const TraceSettings& settings) : settings_(settings) {}

  void record_error_event(TraceRecord::Kind kind, ChannelId channel, Time time) {
    if (error_event_count_++ < settings_.max_records / 2)
      records_.push_back({kind, channel, time, time});
  }
  [[gnu::noinline]] void record_packet(ChannelId channel, const Packet& packet,
                                       const FlitClock& clock, Slot start_slot,
                                       bool is_retransmission) {
    const Time start = clock.get_start_time(start_slot);
    if (start < settings_.packets_from || start >= settings_.packets_until || is_at_packet_limit())
      return;
    ++packet_count_;
    records_.push_back(
        {is_retransmission ? TraceRecord::Kind::resent_packet : TraceRecord::Kind::packet, channel,
         start, clock.get_start_time(start_slot + packet.flit_count), packet.get_shape()});
  }

  /// Returns the time up to which fast-forward can skip packets without losing a record.
  Time get_fast_forward_limit(Time now) const {
    return now >= settings_.packets_until || is_at_packet_limit()
               ? never
               : settings_.packets_from - Time{1'000'000};
  }

  /// Moves the records out, sorted by start time and then by channel.
  std::vector<TraceRecord> take_records() {
    std::ranges::stable_sort(records_, {}, [](const TraceRecord& record) {
      return std::tie(record.start, record.channel);
    });
    return std::move(records_);
  }

 private:
  bool is_at_packet_limit() const { return packet_count_ >= settings_.max_records / 2; }

  TraceSettings settings_;
  std::vector<TraceRecord> records_;
  std::size_t error_event_count_ = 0;
  std::size_t packet_count_ = 0;
};

}  // namespace flitwise

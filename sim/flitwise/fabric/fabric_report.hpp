#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "flitwise/core/units.hpp"
#include "flitwise/topology/topology.hpp"

namespace flitwise {

/// Breakdown of a channel's time, as fractions of the run that sum to 1.
struct TimeSplit {
  double payload = 0;
  double overhead = 0;      ///< headers, padding, requests and control flits
  double replay = 0;        ///< discarded and retransmitted flits, and waits for a replay
  double credit_stall = 0;  ///< a packet was blocked on credits or on replay buffer capacity
  double idle = 1;
};

/// Counters of one link direction over the entire run.
struct ChannelReport {
  std::int64_t packets = 0;  ///< packet count, excluding retransmissions
  std::int64_t flits = 0;    ///< flit count, including retransmissions and excluding null flits
  Bytes payload_bytes = 0;
  double utilization = 0;  ///< fraction of the run spent transmitting `flits`
  TimeSplit time;
  std::int64_t bit_errors = 0;      ///< all flipped bits, including idle time and corrected bits
  std::int64_t corrected_bits = 0;  ///< bit errors corrected by FEC
  std::int64_t crc_errors = 0;
  std::int64_t replays = 0;  ///< go-back-N retransmission rounds
  std::int64_t undetected_errors = 0;
  bool down = false;  ///< link state at the end of the run
};

/// A link state transition.
struct LinkEvent {
  Time at{};
  LinkId link = 0;
  bool lost = false;  ///< true if the link went down
  std::string text;   ///< human-readable description, with the link name and the cause
};

/// One entry of a channel's timeline. CRC errors and replays have `start == end`.
struct TraceRecord {
  enum class Kind { packet, resent_packet, crc_error, replay };
  Kind kind = Kind::packet;
  ChannelId channel = 0;
  Time start{};
  Time end{};
  PacketShape shape;  ///< set only for `packet` and `resent_packet`
};

/// The statistics that `Fabric::finalize_report` returns.
struct FabricReport {
  std::vector<ChannelReport> channels;  ///< indexed by `ChannelId`
  std::vector<Bytes> memory_bytes;      ///< bytes the fabric read or wrote, indexed by `NodeId`
  Bytes bytes_sent = 0;                 ///< payload, counted once on entering its first link
  Bytes bytes_delivered = 0;
  Bytes bytes_corrupt = 0;  ///< payload delivered in packets with an undetected error
  std::vector<LinkEvent> events;
  std::vector<TraceRecord> trace;
  /// Periods that fast-forward skipped, summed over all partitions. This is the only field that
  /// depends on `FabricSettings::fast_forward`, so it must not appear in any result document.
  std::int64_t skipped_period_count = 0;
};

}  // namespace flitwise

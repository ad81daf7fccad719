#pragma once

#include <array>
#include <cstddef>
#include <vector>

#include "flitwise/fabric/flow/path_load.hpp"

namespace flitwise::flow {

/// The zero-load latency of a transfer's packets in picoseconds, from injection to completion.
struct PacketLatency {
  double min_ps = 0;   ///< with a payload of one byte
  double full_ps = 0;  ///< with a full payload
  /// The mean time for which a full packet occupies the window; unused without a window.
  double window_ps = 0;

  bool operator==(const PacketLatency&) const = default;
};

class LatencyCalculator {
 public:
  explicit LatencyCalculator(std::size_t node_count) : ready_times_(node_count) {}

  /// The hops of `load` must be in topological order. Except for `window_ps`, the result is that of
  /// the longest route.
  PacketLatency compute_latency(const PathLoad& load, const TransferPlan& plan,
                                Time service_latency);

 private:
  /// The earliest times at which a node can start and finish forwarding the packet.
  struct ReadyTimes {
    double head_ps = 0;
    double tail_ps = 0;
    double share = 0;  ///< the fraction of the packets that the times cover
  };

  double compute_one_way_ps(const std::vector<LoadedHop>& hops, PacketShape shape, int max_payload,
                            bool is_mean);

  std::vector<ReadyTimes> ready_times_;  ///< indexed by node; all zero between calls
};

/// The corrections to a fluid flow for one transfer's size.
struct FlowTiming {
  /// The mean rate of the source without contention, in bytes per picosecond. It exceeds a rate or
  /// window limit, because no wait follows the last batch of packets.
  double burst_rate = 0;
  /// The bytes that empty buffers accept beyond the sustained capacity of the path.
  double head_start_bytes = 0;
  Time completion_delay{};  ///< from the flow's departure to the transfer's completion
  Time min_duration{};      ///< from start to completion without contention
};

/// The timing of a transfer that is alone on its path, in whole packets.
class TransferTiming {
 public:
  /// `capacity` is the sustained rate of the path in bytes per picosecond. `lossiest_hop` is the
  /// request hop with the longest replays, with its share before `balance_first_hops`.
  TransferTiming(const PathLoad& load, const TransferPlan& plan, PacketLatency latency,
                 double capacity, const LoadedHop& lossiest_hop);

  /// The sustained rate under the capacity, the window and the rate limit.
  double get_rate_bound() const { return rate_bound_; }
  Time get_latency() const;
  FlowTiming compute_flow_timing(Bytes bytes) const;
  /// The timing of a transfer that ends at a deadline.
  FlowTiming compute_unbounded_flow_timing() const;

  bool operator==(const TransferTiming&) const = default;

 private:
  /// At most `packet_count` packets start in any `period_ps`. Packets that are spread over parallel
  /// channels start together, so `packet_count` may be fractional.
  struct BatchLimit {
    double packet_count = 1;
    double period_ps = 0;

    double get_interval_ps() const { return period_ps / packet_count; }
    bool operator==(const BatchLimit&) const = default;
  };

  /// A lossy link receives its even `share` of the packets until it has `max_packet_count`, and
  /// each costs it `replay_ps`.
  struct ReplayBacklog {
    double share = 0;
    double max_packet_count = 0;
    double replay_ps = 0;

    bool operator==(const ReplayBacklog&) const = default;
  };

  /// The start time of packet number `packet_index` under `limits_` from `limit_index` on.
  double compute_start_ps(double packet_index, std::size_t limit_index = 0) const;

  /// Serialization, link buffers, memory, window and rate limit, in descending order of interval.
  std::array<BatchLimit, 5> limits_;
  ReplayBacklog replay_backlog_;
  PacketLatency latency_;
  int payload_;
  double wire_ps_per_byte_ = 0;
  double capacity_;
  double rate_bound_ = 0;
};

}  // namespace flitwise::flow

#pragma once

#include <vector>

#include "flitwise/fabric/fabric_report.hpp"
#include "flitwise/fabric/flow/flow_group.hpp"
#include "flitwise/fabric/flow/resource_network.hpp"
#include "flitwise/fabric/link_states.hpp"

namespace flitwise::flow {

/// Per-channel statistics of the flow engine. Counters are expected values and may be fractional.
class ChannelStatsAccumulator {
 public:
  explicit ChannelStatsAccumulator(const Topology& topology)
      : topology_(topology),
        channels_(topology.get_channel_count()),
        payload_bytes_(channels_.size()) {}

  /// Adds the activity between the previous call and `now`. Must be called before `network` or
  /// `links` changes.
  void accumulate_stats(const ResourceNetwork& network, const LinkStates& links,
                        FlowGroupTable& groups, Time now);

  /// Cumulative payload bytes per channel at `now`, including bytes not yet accumulated.
  std::vector<Bytes> compute_payload_bytes(const ResourceNetwork& network,
                                           const FlowGroupTable& groups, Time now) const;
  /// The reports cover the time up to the most recent `accumulate_stats`.
  std::vector<ChannelReport> make_reports(const LinkStates& links) const;

 private:
  struct Counters {
    double packet_count = 0;
    double flit_count = 0;
    double payload_bytes = 0;
    double replay_count = 0;
    double payload_ps = 0;
    double wire_ps = 0;
    double stall_ps = 0;
    double replay_ps = 0;
    double bit_error_count = 0;
    double corrected_bit_count = 0;
    double idle_crc_error_count = 0;

    void add_packets(const ChannelModel& model, const PacketShape& shape, double bytes,
                     double added_packet_count);
    /// Adds all counters of `delta` except the three error counts, which depend on elapsed time.
    void add_traffic(const Counters& delta);
  };

  /// The traffic on one channel of each resource since the most recent `accumulate_stats`.
  static std::vector<Counters> compute_pending_counters(const ResourceNetwork& network,
                                                        const FlowGroupTable& groups, Time now);

  const Topology& topology_;
  std::vector<Counters> channels_;
  /// Indexed by channel. Stored separately from `channels_` for cache locality during sampling.
  std::vector<Bytes> payload_bytes_;
  Time accumulation_time_{};
};

}  // namespace flitwise::flow

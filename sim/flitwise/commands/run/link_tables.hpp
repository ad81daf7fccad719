#pragma once

#include <array>
#include <string>
#include <vector>

#include "flitwise/report/document.hpp"
#include "flitwise/study/simulation.hpp"

namespace flitwise {

inline constexpr std::array time_split_members{&TimeSplit::payload, &TimeSplit::overhead,
                                               &TimeSplit::replay, &TimeSplit::credit_stall,
                                               &TimeSplit::idle};

/// Returns "gpu0 → gpu1".
std::string format_channel_label(const Topology& topology, ChannelId channel);

/// Statistics aggregated over a group of channels.
struct ChannelGroupStats {
  ChannelId first_channel = 0;
  int channel_count = 0;
  /// Counters are sums and fractions are means. `down` is true if any channel is down.
  ChannelReport aggregate;
};

/// Groups parallel channels by source, target and link type, and returns the groups that carried
/// traffic or have a link down. Groups with a link down come first, then descending utilization.
std::vector<ChannelGroupStats> find_active_channel_groups(const RunResult& result);

/// Returns a row per channel, for JSON and CSV.
Table make_channel_table(const RunResult& result);
/// Returns a row per group, for text and HTML. A long list is truncated to its first groups.
Table make_channel_group_table(const RunResult& result,
                               const std::vector<ChannelGroupStats>& groups);
/// Returns a row per protocol, for text and HTML.
Table make_protocol_load_table(const RunResult& result);

}  // namespace flitwise

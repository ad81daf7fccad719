#pragma once

#include <deque>
#include <map>
#include <span>
#include <vector>

#include "flitwise/fabric/link_states.hpp"
#include "flitwise/fabric/packet/channel.hpp"
#include "flitwise/fabric/packet/channel_time_accumulator.hpp"

namespace flitwise {

class PacketTrace;

/// Owns the channels of a topology, applies `LinkStates` changes to them and builds their reports.
class ChannelTable {
 public:
  /// `trace` may be null.
  ChannelTable(const Topology& topology, const LinkStates& link_states,
               const FabricSettings& settings, PacketTrace* trace);

  std::span<Channel> get_channels() { return channels_; }

  /// Removes the earliest pending fault of `link`. Call before applying that fault to `link`.
  void pop_pending_fault(LinkId link) { pending_faults_.erase(pending_faults_.lower_bound(link)); }
  /// Takes `link` down and appends its undelivered packets to `lost_packets`.
  void disable_link(LinkId link, Time now, std::vector<PacketId>& lost_packets);
  /// Restarts `link` with its current lane count, at the end of any outage. No packet is lost.
  void retrain_link(LinkId link, Time now);
  /// Applies the current error models of `link` from `now` until its next pending fault.
  void load_error_models(LinkId link, Time now);

  /// Stops every link at `end_time` and returns one report per channel. Call once.
  std::vector<ChannelReport> finalize_reports(Time end_time);

 private:
  void start_link(LinkId link, const LinkProfile& profile, Slot first_slot, Time now);
  /// Returns the first slot that is unused in both directions.
  Slot stop_link(LinkId link, Time now);

  const Topology& topology_;
  const LinkStates& link_states_;
  const FabricSettings& settings_;
  std::deque<LinkProfile> profiles_;
  std::vector<Channel> channels_;
  std::vector<ChannelTimeAccumulator> time_accumulators_;  ///< indexed by `ChannelId`
  std::multimap<LinkId, Time> pending_faults_;
};

}  // namespace flitwise

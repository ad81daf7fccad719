#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <unordered_map>
#include <vector>

#include "flitwise/fabric/fabric_report.hpp"
#include "flitwise/fabric/flow/flow_path.hpp"
#include "flitwise/fabric/flow/flow_queue.hpp"

namespace flitwise::flow {

using FlowGroupId = std::uint32_t;

/// Adds `bytes`, delivered at a constant rate from `start` to `end`, to `stats`.
void record_delivery(TransferStats& stats, Bytes bytes, Time start, Time end);

/// All transfers with the same endpoints and parameters. A group with a path corresponds to one
/// flow class of the solver.
struct FlowGroup {
  FlowQueue queue;
  Time departure_time = never;   ///< a departure event at any other time is stale
  std::optional<FlowPath> path;  ///< unset if no route exists or none is resolved yet
  /// The result of `get_flow_timing` for the most recent size, which usually repeats.
  std::optional<Bytes> timed_bytes;
  FlowTiming cached_timing;
  Bytes departed_bytes = 0;  ///< total size of the departed flows
  /// Sum of the unused fractions of the last packets of departed flows, since the previous
  /// `ChannelStatsAccumulator::accumulate_stats`.
  double unused_packet_fraction = 0;
  double accumulated_bytes = 0;  ///< bytes already counted in the channel statistics
  Transfer prototype;            ///< the first transfer of the group
  std::string detour;

  double compute_sent_bytes(Time now) const {
    return static_cast<double>(departed_bytes) + queue.compute_sent_bytes(now);
  }

  /// Records and removes each flow that has departed by `now`, and passes it to `handle_departure`
  /// with the completion time of its transfer.
  template <typename Handler>
  void remove_departed_flows(Time now, const Handler& handle_departure) {
    queue.remove_departed_flows(
        now, [&](Flow& flow) { handle_departure(flow, record_departure(flow, now)); });
  }

  /// The timing of `transfer` on `path`, which must be set.
  const FlowTiming& get_flow_timing(const Transfer& transfer);
  void finalize_expired_flows(Time now);
  /// Returns the completion time of the transfer.
  Time record_departure(const Flow& flow, Time now);
};

/// The flow groups of all transfers started so far.
class FlowGroupTable {
 public:
  explicit FlowGroupTable(const Topology& topology)
      : topology_(topology),
        recent_id_by_source_(topology.nodes.size()),
        ids_by_endpoint_(topology.nodes.size()) {}

  /// Adding a group invalidates references to all groups.
  FlowGroupId find_or_add_group(const Transfer& transfer);
  FlowGroup& operator[](FlowGroupId id) { return groups_[id]; }
  std::size_t size() const { return groups_.size(); }
  auto begin() const { return groups_.begin(); }
  auto end() const { return groups_.end(); }

  /// Cumulative bytes sent from or to `node`.
  double compute_endpoint_bytes(NodeId node, Time now) const;
  /// Adds the bytes that incomplete flows have sent by `end_time` to their `TransferStats`, and
  /// writes the byte totals of `report`.
  void finalize_report(Time end_time, FabricReport& report) const;

 private:
  struct GroupKeyHash {
    std::size_t operator()(const Transfer& transfer) const noexcept;
  };
  /// Compares all fields except the size, deadline, statistics and cancellation token.
  struct GroupKeyEqual {
    bool operator()(const Transfer& first, const Transfer& second) const;
  };

  const Topology& topology_;
  std::vector<FlowGroup> groups_;
  std::unordered_map<Transfer, FlowGroupId, GroupKeyHash, GroupKeyEqual> ids_;
  std::vector<FlowGroupId> recent_id_by_source_;  ///< one-entry lookup cache per source node
  std::vector<std::vector<FlowGroupId>> ids_by_endpoint_;
};

}  // namespace flitwise::flow

#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <optional>
#include <span>
#include <vector>

#include "flitwise/fabric/packet/fast_forward/independent_partition.hpp"

namespace flitwise {

/// Exact fast-forward. A periodic scan groups the transfers into `IndependentPartition`s and
/// detaches each one with a distant horizon: its events leave the main timing wheel. A detached
/// partition is simulated and merged back at its horizon, or before its state is accessed.
class FastForward {
 public:
  FastForward(const EngineComponents& engine, bool is_enabled);

  /// Returns the number of events until the next scan. The interval grows with the cost of a scan,
  /// so scans take a small fraction of the run time.
  std::int64_t get_event_budget() const { return std::max<std::int64_t>(events_until_scan_, 1); }
  void consume_event_budget(std::int64_t event_count) { events_until_scan_ -= event_count; }
  /// Scans for partitions if the event budget is exhausted. Call only between time steps.
  void detach_partitions_if_due();

  /// The engine must not run past the returned time without calling `merge_expired_partitions`.
  Time get_next_horizon() const {
    return partitions_.empty() ? Time::max() : partitions_.begin()->first;
  }

  // Each function advances the selected partitions to `EngineState::now` and merges their events
  // into the main timing wheel. Call before reading or modifying the state of those partitions.
  void merge_expired_partitions();
  void merge_all_partitions();
  void merge_partitions_using(std::span<const SharedResourceId> resources);
  void merge_partitions_with_endpoint(NodeId node);

  /// Includes only the partitions that have been merged.
  std::int64_t get_skipped_period_count() const { return skipped_period_count_; }

 private:
  using PartitionMap = std::multimap<Time, IndependentPartition>;

  const TransferState& get_transfer_state(JobId id) const {
    return engine_.endpoints.jobs[id].get_transfer_state();
  }
  void scan_for_partitions();
  /// Groups the attached transfers by shared resource, with union-find. Returns no partition while
  /// open-loop traffic is active, since that can use any link. Adds its cost to `scan_cost`.
  std::vector<IndependentPartition> find_partitions(std::int64_t& scan_cost);
  void detach_partitions(std::vector<IndependentPartition> partitions);
  /// Returns the iterator after `position`.
  PartitionMap::iterator merge_partition(PartitionMap::iterator position);
  /// Shortens the event budget after the set of attached transfers has changed.
  void request_early_scan();

  EngineComponents engine_;
  bool is_enabled_;
  PartitionMap partitions_;        ///< detached partitions, keyed by horizon
  std::vector<bool> is_detached_;  ///< indexed by `SharedResourceId`
  /// Scratch array, indexed by `SharedResourceId`. All entries are `invalid_id` between scans.
  std::vector<std::uint32_t> resource_owners_;
  std::int64_t events_until_scan_;
  int failed_scan_count_ = 0;  ///< consecutive scans that detached nothing; sets the backoff
  std::optional<TimingWheel> scratch_wheel_;
  std::int64_t skipped_period_count_ = 0;
};

}  // namespace flitwise

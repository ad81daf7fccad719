#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "flitwise/core/histogram.hpp"
#include "flitwise/core/state_visitor.hpp"
#include "flitwise/fabric/packet/event_loop.hpp"

namespace flitwise {

/// References to the components of one packet engine.
struct EngineComponents {
  const Topology& topology;
  EngineState& state;
  Network& network;
  Endpoints& endpoints;
  EventLoop& event_loop;
};

/// A set of transfers that share no link or bandwidth-limited memory port with any other transfer,
/// so that their events can be simulated separately and later.
///
/// `advance_to_current_time` runs those events while it searches for a recurrence of the complete
/// state, shifted in time. After a recurrence all later periods are identical, so it extrapolates
/// over an integer number of them. Without a recurrence, the only cost is that of the search.
class IndependentPartition {
 public:
  /// `engine` must outlive the partition.
  explicit IndependentPartition(const EngineComponents& engine)
      : engine_(&engine), detach_time_(engine.state.now) {}

  /// Computes the horizon: a time, at most `time_limit`, up to which the partition has no error,
  /// fault or completion. Returns false if the horizon is too close for fast-forward to be useful.
  bool compute_horizon(Time time_limit);
  Time get_horizon() const { return horizon_; }

  /// Runs `events` in `scratch_wheel` up to `EngineState::now`, and leaves the later events in
  /// `events`. Returns the number of periods skipped. Call once.
  std::int64_t advance_to_current_time(TimingWheel& scratch_wheel);

  std::vector<JobId> jobs;
  std::vector<SharedResourceId> resources;
  std::vector<TimingWheel::Event> events;

 private:
  struct Snapshot {
    Time time{};
    std::uint64_t history_hash = 0;
    std::size_t pending_event_count = 0;
    StateVisitor state;
    std::vector<Bytes> unissued_bytes;  ///< parallel to `jobs`
    std::vector<Histogram> latencies;   ///< parallel to `stats_`
  };

  TransferState& get_transfer_state(JobId id) const {
    return engine_->endpoints.jobs[id].get_transfer_state();
  }
  Time compute_job_horizon(const JobState& job) const;
  /// Applies all received acks and credit returns. This changes no later event, but makes states
  /// that differ only in unprocessed feedback compare equal. Returns false if a link is down, in an
  /// outage or still affected by an error.
  bool try_normalize_links();
  /// Fills `stats_`, `memory_ports_` and `round_robin_pointers_`.
  void collect_shared_state();
  /// Visits the complete state of the partition, and shifts its timestamps by `time_shift`.
  void visit_state(StateVisitor& visitor, Time time_shift);
  Snapshot take_snapshot();
  /// Runs events until the state recurs, and returns the snapshot from one period earlier. Returns
  /// nothing if the state has not recurred by `end_time`.
  std::optional<Snapshot> find_recurrence(Time end_time);
  /// Skips as many periods as fit before `end_time` and before any transfer's last packet, and
  /// returns their count.
  std::int64_t skip_periods(const Snapshot& baseline, Time end_time);

  const EngineComponents* engine_;
  Time detach_time_;
  Time horizon_{};
  std::vector<ChannelId> channels_;
  // Jobs can share statistics objects, so the lists below are deduplicated.
  std::vector<TransferStats*> stats_;
  std::vector<MemoryPort*> memory_ports_;
  std::vector<const std::uint32_t*> round_robin_pointers_;
};

}  // namespace flitwise

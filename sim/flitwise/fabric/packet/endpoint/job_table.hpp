#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "flitwise/core/pool.hpp"
#include "flitwise/fabric/packet/endpoint/job_state.hpp"
#include "flitwise/fabric/packet/engine_state.hpp"

namespace flitwise {

/// Owns the active jobs and detects their completion. A job is complete when it is closed and has
/// no outstanding packets.
class JobTable {
 public:
  explicit JobTable(EngineState& state) : state_(state) {}

  /// Assigns the job's id and serial number. Invalidates references to other jobs.
  JobId add_job(JobState&& job);
  /// Marks that job `id` creates no more packets.
  void close_job(JobId id);
  /// If job `id` is complete, queues its callback and stops the event loop.
  void complete_job_if_drained(JobId id);
  /// Removes the completed jobs and returns their callbacks, in start order.
  std::vector<Action> take_completion_callbacks();

  JobState& operator[](JobId id) { return jobs_[id]; }
  const JobState& operator[](JobId id) const { return jobs_[id]; }
  /// Keyed by serial number, so iteration follows the start order.
  const std::map<std::uint64_t, JobId>& get_active_jobs() const { return active_jobs_; }

 private:
  EngineState& state_;
  Pool<JobState> jobs_;
  std::map<std::uint64_t, JobId> active_jobs_;
  std::vector<JobId> completed_jobs_;
  std::uint64_t next_serial_number_ = 0;
  /// Sink for jobs started without `stats`.
  TransferStats discarded_stats_{.record_latency = false};
};

}  // namespace flitwise

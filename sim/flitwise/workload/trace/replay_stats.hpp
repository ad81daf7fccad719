#pragma once

#include <vector>

#include "flitwise/core/units.hpp"
#include "flitwise/workload/operation.hpp"
#include "flitwise/workload/trace/rank_traces.hpp"

namespace flitwise::chakra {

/// Accumulates the compute and communication times, the critical path and the timeline of a replay.
class ReplayStats {
 public:
  static constexpr TaskId no_task = ~TaskId{0};

  explicit ReplayStats(const RankTraces& traces)
      : traces_(traces),
        task_records_(traces.get_task_count()),
        rank_states_(traces.get_rank_count()) {}

  /// A communication task is active from the time at which it is ready, so the communication time
  /// includes waiting for other ranks.
  void set_task_active(TaskId task, bool is_active, Time now);
  /// `trigger` is the task whose completion allowed `task` to start, or `no_task`.
  void record_task_start(TaskId task, TaskId trigger, Time now) {
    task_records_[task] = {trigger, now, now};
  }
  void record_task_end(TaskId task, Time now);

  /// The compute and communication times are averaged over ranks and summed over all repetitions of
  /// the operation. The critical path is that of the last repetition.
  void report_stats(OpResult& result) const;

 private:
  struct TaskRecord {
    TaskId trigger = no_task;
    Time start{};
    Time end{};
  };
  struct RankState {
    int active_compute_count = 0;
    int active_comm_count = 0;
    Time last_update_time{};
  };

  void report_critical_path(OpResult& result) const;

  const RankTraces& traces_;
  std::vector<TaskRecord> task_records_;  ///< indexed by TaskId
  std::vector<RankState> rank_states_;    ///< indexed by rank
  TaskId last_completed_task_ = no_task;
  double compute_ns_ = 0;
  double hidden_comm_ns_ = 0;
  double exposed_comm_ns_ = 0;
  std::vector<Activity> activities_;
};

}  // namespace flitwise::chakra

#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include "flitwise/workload/trace/comm_ops.hpp"
#include "flitwise/workload/trace/rank_traces.hpp"

namespace flitwise::chakra {

/// Tracks which tasks and communication operations of a replay are ready, independently of time.
class DependencyTracker {
 public:
  /// The tracker is not reentrant: a handler must not call its member functions.
  class Listener {
   public:
    virtual ~Listener() = default;
    /// All dependencies of `task` have completed.
    virtual void handle_task_ready(TaskId task) = 0;
    /// All initiating tasks of `op_id` are ready.
    virtual void handle_comm_op_ready(CommOpId op_id) = 0;
    /// The communication task `task` is ready, and its operation has completed.
    virtual void handle_comm_task_satisfied(TaskId task) = 0;
  };

  /// Notifies `listener` of every task that has no dependencies.
  DependencyTracker(const RankTraces& traces, const CommOpTable& comm_ops, Listener& listener);

  void complete_task(TaskId task);
  void complete_comm_op(CommOpId op_id);
  bool is_task_ready(TaskId task) const { return pending_dependency_counts_[task] == 0; }
  bool has_incomplete_tasks() const { return incomplete_task_count_ > 0; }

 private:
  struct CommOpState {
    std::uint32_t ready_initiator_count = 0;
    bool is_complete = false;
  };

  void notify_task_ready(TaskId task);

  const RankTraces& traces_;
  const CommOpTable& comm_ops_;
  Listener& listener_;
  std::vector<std::uint32_t> pending_dependency_counts_;  ///< indexed by TaskId
  std::vector<CommOpState> op_states_;                    ///< indexed by CommOpId
  std::size_t incomplete_task_count_;
};

/// Performs an untimed replay, and throws InputError if the ranks deadlock.
void require_no_deadlock(const RankTraces& traces, const CommOpTable& comm_ops);

}  // namespace flitwise::chakra

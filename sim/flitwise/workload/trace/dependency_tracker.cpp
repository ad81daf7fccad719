#include "flitwise/workload/trace/dependency_tracker.hpp"

#include <algorithm>
#include <format>

namespace flitwise::chakra {
namespace {

/// Collects the tasks and operations that can complete immediately in an untimed replay.
struct DryRunListener final : DependencyTracker::Listener {
  explicit DryRunListener(const RankTraces& rank_traces) : traces(rank_traces) {}
  void handle_task_ready(TaskId task) override {
    if (!traces.get_node(task).is_communication()) runnable_tasks.push_back(task);
  }
  void handle_comm_op_ready(CommOpId op_id) override { runnable_ops.push_back(op_id); }
  void handle_comm_task_satisfied(TaskId task) override { runnable_tasks.push_back(task); }

  const RankTraces& traces;
  std::vector<TaskId> runnable_tasks;
  std::vector<CommOpId> runnable_ops;
};

std::uint32_t pop_last_id(std::vector<std::uint32_t>& ids) {
  const std::uint32_t id = ids.back();
  ids.pop_back();
  return id;
}

}  // namespace

DependencyTracker::DependencyTracker(const RankTraces& traces, const CommOpTable& comm_ops,
                                     Listener& listener)
    : traces_(traces),
      comm_ops_(comm_ops),
      listener_(listener),
      op_states_(comm_ops.ops.size()),
      incomplete_task_count_(traces.get_task_count()) {
  pending_dependency_counts_.reserve(traces.get_task_count());
  for (int rank = 0; rank < traces.get_rank_count(); ++rank) {
    pending_dependency_counts_.append_range(traces.get_graph(rank).in_degrees);
  }
  for (TaskId task = 0; task < traces.get_task_count(); ++task) {
    if (is_task_ready(task)) notify_task_ready(task);
  }
}

void DependencyTracker::notify_task_ready(TaskId task) {
  listener_.handle_task_ready(task);
  const TraceNode& node = traces_.get_node(task);
  if (!node.is_communication()) return;
  const CommOpId op_id = comm_ops_.op_by_task[task];
  CommOpState& state = op_states_[op_id];
  if (node.type == NodeType::comm_recv) {
    if (state.is_complete) listener_.handle_comm_task_satisfied(task);
  } else if (++state.ready_initiator_count == comm_ops_.ops[op_id].get_initiator_count()) {
    listener_.handle_comm_op_ready(op_id);
  }
}

void DependencyTracker::complete_task(TaskId task) {
  --incomplete_task_count_;
  const int rank = traces_.get_rank(task);
  const TaskId offset = traces_.task_offsets[rank];
  for (const std::uint32_t successor : traces_.get_graph(rank).successors[task - offset]) {
    if (--pending_dependency_counts_[offset + successor] == 0)
      notify_task_ready(offset + successor);
  }
}

void DependencyTracker::complete_comm_op(CommOpId op_id) {
  op_states_[op_id].is_complete = true;
  for (const TaskId task : comm_ops_.ops[op_id].tasks) {
    if (is_task_ready(task)) listener_.handle_comm_task_satisfied(task);
  }
}

void require_no_deadlock(const RankTraces& traces, const CommOpTable& comm_ops) {
  DryRunListener listener(traces);
  DependencyTracker tracker(traces, comm_ops, listener);
  while (!listener.runnable_tasks.empty() || !listener.runnable_ops.empty()) {
    if (listener.runnable_tasks.empty()) {
      tracker.complete_comm_op(pop_last_id(listener.runnable_ops));
    } else {
      tracker.complete_task(pop_last_id(listener.runnable_tasks));
    }
  }
  const auto is_ready = [&](TaskId task) { return tracker.is_task_ready(task); };
  for (const CommOp& op : comm_ops.ops) {
    const auto ready_task = std::ranges::find_if(op.tasks, is_ready);
    const auto blocked_task = std::ranges::find_if_not(op.tasks, is_ready);
    if (ready_task == op.tasks.end() || blocked_task == op.tasks.end()) continue;
    // An eager send completes even if its receive never becomes ready.
    if (!op.group && ready_task < blocked_task) continue;
    traces.throw_task_error(
        *ready_task,
        std::format("deadlocks waiting for node {} of rank {}: the dependencies "
                    "across ranks form a cycle; reorder the communication nodes",
                    traces.get_node(*blocked_task).id, traces.get_rank(*blocked_task)));
  }
}

}  // namespace flitwise::chakra

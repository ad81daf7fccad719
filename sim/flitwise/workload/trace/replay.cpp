#include "flitwise/workload/trace/replay.hpp"

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <ranges>
#include <utility>
#include <vector>

#include "flitwise/gpu/gpu_pool.hpp"
#include "flitwise/workload/trace/comm_dispatcher.hpp"
#include "flitwise/workload/trace/dependency_tracker.hpp"
#include "flitwise/workload/trace/replay_stats.hpp"

namespace flitwise {
namespace chakra {
namespace {

/// Replays the traces of all ranks. Each GPU, host thread and process group executes its ready
/// tasks or operations serially, in FIFO order.
class ReplayOperation final : public Operation, DependencyTracker::Listener {
 public:
  ReplayOperation(const Value& spec, const Machine& machine)
      : traces_(read_rank_traces(spec, machine)),
        comm_ops_(match_comm_ops(spec, traces_)),
        dispatcher_(spec, machine, traces_, comm_ops_),
        stats_(traces_),
        group_queues_(comm_ops_.group_members.size()) {
    require_no_deadlock(traces_, comm_ops_);
    if (const auto compute_model = spec.find("compute")) {
      prefers_roofline_ = compute_model->choice<bool>({{"roofline", true}, {"recorded", false}});
    }
    if (const auto name = spec.find("dtype")) {
      data_type_ = static_cast<DataType>(name->keyword(get_data_type_names()));
    }
  }

  void start(Runtime& runtime, Action on_complete) override {
    runtime_ = &runtime;
    on_complete_ = std::move(on_complete);
    trigger_task_ = ReplayStats::no_task;
    tracker_.emplace(traces_, comm_ops_, static_cast<DependencyTracker::Listener&>(*this));
  }

  void report(OpResult& result) const override {
    result.bytes = total_comm_bytes_;
    result.limits = dispatcher_.list_limit_usages();
    result.details.push_back({"ranks", std::int64_t{traces_.get_rank_count()}});
    result.details.push_back({"replicated", traces_.replicated_rank.has_value()});
    result.details.push_back({"nodes", completed_task_count_});
    std::int64_t missing_count = 0;
    std::int64_t circular_count = 0;
    for (const RankGraph& graph : traces_.graphs) {
      missing_count += graph.missing_dependency_count;
      circular_count += graph.circular_dependency_count;
    }
    if (missing_count > 0) result.details.push_back({"absent_control_dependencies", missing_count});
    if (circular_count > 0) {
      result.details.push_back({"circular_control_dependencies", circular_count});
    }
    stats_.report_stats(result);
  }

 private:
  /// (rank, host thread id). The thread id is unset for the rank's GPU.
  using ProcessorKey = std::pair<int, std::optional<std::int64_t>>;

  Time get_current_time() const { return runtime_->scheduler.now(); }

  std::deque<TaskId>& get_compute_queue(TaskId task) {
    const TraceNode& node = traces_.get_node(task);
    return compute_queues_[{traces_.get_rank(task),
                            node.is_cpu_op ? std::optional{node.thread_id} : std::nullopt}];
  }

  void handle_task_ready(TaskId task) override {
    if (traces_.get_node(task).is_communication()) {
      return stats_.set_task_active(task, true, get_current_time());
    }
    std::deque<TaskId>& queue = get_compute_queue(task);
    queue.push_back(task);
    if (queue.size() == 1) start_compute_task(task);
  }

  void start_compute_task(TaskId task) {
    stats_.record_task_start(task, trigger_task_, get_current_time());
    stats_.set_task_active(task, true, get_current_time());
    const TraceNode& node = traces_.get_node(task);
    const NodeId gpu = traces_.gpus[traces_.get_rank(task)];
    const Action on_complete = [this, task] { handle_compute_completion(task); };
    const bool has_duration = node.duration > Time{};
    const bool uses_roofline = has_duration ? prefers_roofline_ && node.operation_count > 0
                                            : node.operation_count + node.tensor_bytes > 0;
    if (node.is_cpu_op || (!has_duration && !uses_roofline)) {
      runtime_->scheduler.after(node.duration, on_complete);
    } else if (uses_roofline) {
      const RooflineWork work{node.operation_count, node.tensor_bytes, data_type_};
      runtime_->gpus.run_kernel(gpu, work, on_complete);
    } else {
      runtime_->gpus.run_kernel(gpu, node.duration, on_complete);
    }
  }

  void handle_compute_completion(TaskId task) {
    trigger_task_ = task;
    std::deque<TaskId>& queue = get_compute_queue(task);
    queue.pop_front();
    if (!queue.empty()) start_compute_task(queue.front());
    complete_task(task);
  }

  void handle_comm_op_ready(CommOpId op_id) override {
    if (const auto& group = comm_ops_.ops[op_id].group) {
      group_queues_[*group].push_back(op_id);
      if (group_queues_[*group].size() > 1) return;
    }
    start_comm_op(op_id);
  }

  void start_comm_op(CommOpId op_id) {
    const CommOp& op = comm_ops_.ops[op_id];
    for (const TaskId task : std::views::take(op.tasks, op.get_initiator_count())) {
      stats_.record_task_start(task, trigger_task_, get_current_time());
    }
    dispatcher_.start_comm_op(*runtime_, op_id, [this, op_id] { handle_comm_completion(op_id); });
  }

  void handle_comm_completion(CommOpId op_id) {
    const CommOp& op = comm_ops_.ops[op_id];
    total_comm_bytes_ += op.size;
    trigger_task_ = op.tasks.front();
    if (op.group) {
      std::deque<CommOpId>& queue = group_queues_[*op.group];
      queue.pop_front();
      if (!queue.empty()) start_comm_op(queue.front());
    }
    tracker_->complete_comm_op(op_id);
  }

  void handle_comm_task_satisfied(TaskId task) override {
    if (traces_.get_node(task).type == NodeType::comm_recv) {
      stats_.record_task_start(task, trigger_task_, get_current_time());
    }
    runtime_->scheduler.after(Time{}, [this, task] { complete_task(task); });
  }

  void complete_task(TaskId task) {
    trigger_task_ = task;
    ++completed_task_count_;
    stats_.record_task_end(task, get_current_time());
    tracker_->complete_task(task);
    if (!tracker_->has_incomplete_tasks()) std::exchange(on_complete_, nullptr)();
  }

  RankTraces traces_;
  CommOpTable comm_ops_;
  CommDispatcher dispatcher_;
  ReplayStats stats_;
  bool prefers_roofline_ = true;
  DataType data_type_ = DataType::fp16;

  Runtime* runtime_ = nullptr;
  Action on_complete_;
  std::optional<DependencyTracker> tracker_;
  /// The front element of each queue is executing.
  std::map<ProcessorKey, std::deque<TaskId>> compute_queues_;
  std::vector<std::deque<CommOpId>> group_queues_;  ///< indexed by GroupId
  TaskId trigger_task_ = ReplayStats::no_task;      ///< the task whose completion is being handled
  Bytes total_comm_bytes_ = 0;
  std::int64_t completed_task_count_ = 0;
};

}  // namespace
}  // namespace chakra

std::unique_ptr<Operation> read_chakra(const std::string& /*op*/, const Value& spec,
                                       const Machine& machine) {
  spec.allow({"path", "gpus", "replicate", "dependencies", "groups", "dims", "compute", "dtype",
              "algorithm"});
  return std::make_unique<chakra::ReplayOperation>(spec, machine);
}

}  // namespace flitwise

#include "flitwise/workload/trace/replay_stats.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <format>
#include <functional>
#include <string>
#include <utility>

namespace flitwise::chakra {
namespace {

constexpr std::size_t max_trace_activities = 20'000;
constexpr std::size_t max_reported_critical_tasks = 20;

}  // namespace

void ReplayStats::set_task_active(TaskId task, bool is_active, Time now) {
  const TraceNode& node = traces_.get_node(task);
  if (node.is_cpu_op) return;
  RankState& state = rank_states_[traces_.get_rank(task)];
  const double elapsed_ns = to_ns(now - std::exchange(state.last_update_time, now));
  const bool is_computing = state.active_compute_count > 0;
  if (is_computing) compute_ns_ += elapsed_ns;
  if (state.active_comm_count > 0)
    (is_computing ? hidden_comm_ns_ : exposed_comm_ns_) += elapsed_ns;
  int& active_count =
      node.is_communication() ? state.active_comm_count : state.active_compute_count;
  active_count += is_active ? 1 : -1;
}

void ReplayStats::record_task_end(TaskId task, Time now) {
  set_task_active(task, false, now);
  TaskRecord& record = task_records_[task];
  record.end = now;
  last_completed_task_ = task;
  const TraceNode& node = traces_.get_node(task);
  if (!node.is_cpu_op && now > record.start && activities_.size() < max_trace_activities) {
    activities_.push_back({traces_.gpus[traces_.get_rank(task)], node.name, record.start, now});
  }
}

void ReplayStats::report_stats(OpResult& result) const {
  const int rank_count = traces_.get_rank_count();
  result.details.push_back({"compute_ns", compute_ns_ / rank_count});
  result.details.push_back({"hidden_communication_ns", hidden_comm_ns_ / rank_count});
  result.details.push_back({"exposed_communication_ns", exposed_comm_ns_ / rank_count});
  result.computing = from_seconds(compute_ns_ / rank_count / 1e9);
  report_critical_path(result);
  result.activities = activities_;
}

void ReplayStats::report_critical_path(OpResult& result) const {
  const auto get_duration = [&](TaskId task) {
    return task_records_[task].end - task_records_[task].start;
  };
  std::vector<TaskId> path;
  Time compute_time{};
  Time comm_time{};
  Time host_time{};
  for (TaskId task = last_completed_task_; task != no_task; task = task_records_[task].trigger) {
    const TraceNode& node = traces_.get_node(task);
    Time& total = node.is_cpu_op ? host_time : node.is_communication() ? comm_time : compute_time;
    total += get_duration(task);
    path.push_back(task);
  }
  result.details.push_back({"critical_compute_ns", to_ns(compute_time)});
  result.details.push_back({"critical_communication_ns", to_ns(comm_time)});
  result.details.push_back({"critical_host_ns", to_ns(host_time)});
  result.details.push_back({"critical_nodes", std::int64_t{std::ssize(path)}});

  std::ranges::reverse(path);
  if (path.size() > max_reported_critical_tasks) {
    std::ranges::stable_sort(path, std::greater{}, get_duration);
    path.resize(max_reported_critical_tasks);
    std::ranges::stable_sort(path, {}, [&](TaskId task) { return task_records_[task].start; });
  }
  std::vector<std::string> lines;
  for (const TaskId task : path) {
    const int rank = traces_.get_rank(task);
    const Trace& trace = traces_.get_graph(rank).trace;
    lines.push_back(std::format("rank {}, {}: {}", rank,
                                trace.format_node_label(task - traces_.task_offsets[rank]),
                                format_time(get_duration(task))));
  }
  result.details.push_back({"critical_path", std::move(lines)});
}

}  // namespace flitwise::chakra

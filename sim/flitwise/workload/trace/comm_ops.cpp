#include "flitwise/workload/trace/comm_ops.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <ranges>
#include <tuple>
#include <utility>

namespace flitwise::chakra {
namespace {

constexpr Bytes max_comm_size = Bytes{1} << 42;

class CommOpMatcher {
 public:
  CommOpMatcher(const Value& spec, const RankTraces& traces)
      : traces_(traces), groups_(spec, traces) {}

  CommOpTable build_table() {
    table_.op_by_task.resize(traces_.get_task_count());
    for (const auto [first_task, end_task] : std::views::pairwise(traces_.task_offsets)) {
      std::map<GroupId, std::size_t> call_counts;
      for (TaskId task = first_task; task < end_task; ++task) {
        const TraceNode& node = traces_.get_node(task);
        if (!node.is_communication()) continue;
        if (node.type == NodeType::comm_collective) {
          add_collective_task(task, call_counts);
        } else {
          add_point_to_point_task(task);
        }
      }
    }
    for (const CommOp& op : table_.ops) require_all_members(op);
    for (const auto& [envelope, queues] : match_queues_) match_messages(envelope, queues);
    for (GroupId group = 0; group < groups_.size(); ++group) {
      table_.group_members.push_back(groups_.get_members(group));
    }
    return std::move(table_);
  }

 private:
  using Envelope = std::tuple<int, int, std::int64_t>;  ///< (source rank, destination rank, tag)
  struct MatchQueues {
    std::vector<TaskId> sends;
    std::vector<TaskId> receives;
  };

  Bytes get_comm_size(TaskId task) const {
    const std::optional<Bytes>& size = traces_.get_node(task).comm_size;
    if (!size) {
      traces_.throw_task_error(task, "has no `comm_size`; add the attribute, or set `is_cpu_op`");
    }
    if (*size < 0 || *size > max_comm_size) {
      traces_.throw_task_error(task, std::format("has `comm_size` {}, which must be from 0 to {}",
                                                 *size, format_size(max_comm_size)));
    }
    return *size;
  }

  CommType get_comm_type(TaskId task) const {
    constexpr std::int64_t max_type = std::to_underlying(CommType::barrier);
    const std::optional<std::int64_t>& type = traces_.get_node(task).comm_type;
    if (!type) {
      traces_.throw_task_error(task, "is a collective without `comm_type`; add the attribute");
    }
    if (*type < 0 || *type > max_type) {
      traces_.throw_task_error(
          task, std::format("has `comm_type` {}, which must be from 0 to {}", *type, max_type));
    }
    return static_cast<CommType>(*type);
  }

  /// `call_counts` holds the number of collectives that the rank of `task` has issued per group.
  void add_collective_task(TaskId task, std::map<GroupId, std::size_t>& call_counts) {
    const GroupId group = groups_.resolve_group(task);
    const CommType type = get_comm_type(task);
    const Bytes size = type == CommType::barrier ? 0 : get_comm_size(task);
    std::vector<CommOpId>& group_ops = ops_by_group_[group];
    const std::size_t sequence_number = call_counts[group]++;
    if (sequence_number == group_ops.size()) {
      group_ops.push_back(static_cast<CommOpId>(table_.ops.size()));
      table_.ops.push_back({{}, group, type, size});
    }
    CommOp& op = table_.ops[group_ops[sequence_number]];
    const bool allows_unequal_sizes = type == CommType::all_to_all ||
                                      type == CommType::all_gather || type == CommType::gather ||
                                      type == CommType::scatter;
    if (type != op.type || (size != op.size && !allows_unequal_sizes)) {
      traces_.throw_task_error(
          task, std::format("has `comm_type` {} and `comm_size` {}, but the matching node {} of "
                            "rank {} has {} and {}; all ranks of a process group must issue the "
                            "same collectives in the same order",
                            std::to_underlying(type), size, traces_.get_node(op.tasks[0]).id,
                            traces_.get_rank(op.tasks[0]), std::to_underlying(op.type), op.size));
    }
    op.size = std::max(op.size, size);
    op.tasks.push_back(task);
    table_.op_by_task[task] = group_ops[sequence_number];
  }

  void require_all_members(const CommOp& op) const {
    for (const auto [index, rank] : std::views::enumerate(groups_.get_members(*op.group))) {
      if (index < std::ssize(op.tasks) && traces_.get_rank(op.tasks[index]) == rank) continue;
      traces_.throw_task_error(op.tasks[0],
                               std::format("is a collective with no matching node on rank {}; "
                                           "check whether that rank's file is truncated",
                                           rank));
    }
  }

  /// `peer` is the value of the node's attribute `attribute_name`. In a replicated trace, the
  /// offset from a rank to its peer is preserved modulo the rank count.
  int resolve_peer_rank(TaskId task, const std::optional<std::int64_t>& peer,
                        const char* attribute_name) const {
    const int rank_count = traces_.get_rank_count();
    if (!peer) {
      traces_.throw_task_error(task,
                               std::format("has no `{}`; set it to the peer rank", attribute_name));
    }
    if (*peer < 0 || *peer >= rank_count) {
      traces_.throw_task_error(task, std::format("has `{}` {}, but the replay has ranks 0 to {}",
                                                 attribute_name, *peer, rank_count - 1));
    }
    if (!traces_.replicated_rank) return static_cast<int>(*peer);
    const int shift = traces_.get_rank(task) + rank_count - *traces_.replicated_rank % rank_count;
    return static_cast<int>((*peer + shift) % rank_count);
  }

  void add_point_to_point_task(TaskId task) {
    const TraceNode& node = traces_.get_node(task);
    const int rank = traces_.get_rank(task);
    if (node.type == NodeType::comm_send) {
      const int destination = resolve_peer_rank(task, node.comm_dst, "comm_dst");
      match_queues_[{rank, destination, node.comm_tag}].sends.push_back(task);
    } else {
      const int source = resolve_peer_rank(task, node.comm_src, "comm_src");
      match_queues_[{source, rank, node.comm_tag}].receives.push_back(task);
    }
  }

  void match_messages(const Envelope& envelope, const MatchQueues& queues) {
    const auto& [source, destination, tag] = envelope;
    const auto& [sends, receives] = queues;
    if (sends.size() > receives.size()) {
      traces_.throw_task_error(
          sends[receives.size()],
          std::format(
              "is an unmatched send: rank {} has no corresponding receive with `comm_tag` {}",
              destination, tag));
    }
    if (receives.size() > sends.size()) {
      traces_.throw_task_error(
          receives[sends.size()],
          std::format(
              "is an unmatched receive: rank {} has no corresponding send with `comm_tag` {}",
              source, tag));
    }
    for (const auto [send, receive] : std::views::zip(sends, receives)) {
      const Bytes send_size = get_comm_size(send);
      const Bytes receive_size = get_comm_size(receive);
      if (send_size > receive_size) {
        traces_.throw_task_error(send,
                                 std::format("has `comm_size` {}, which exceeds the {} of the "
                                             "matching receive on rank {}",
                                             send_size, receive_size, destination));
      }
      table_.op_by_task[send] = table_.op_by_task[receive] =
          static_cast<CommOpId>(table_.ops.size());
      table_.ops.push_back({.tasks = {send, receive}, .size = send_size});
    }
  }

  const RankTraces& traces_;
  ProcessGroups groups_;
  CommOpTable table_;
  std::map<GroupId, std::vector<CommOpId>> ops_by_group_;
  std::map<Envelope, MatchQueues> match_queues_;
};

}  // namespace

CommOpTable match_comm_ops(const Value& spec, const RankTraces& traces) {
  return CommOpMatcher(spec, traces).build_table();
}

}  // namespace flitwise::chakra

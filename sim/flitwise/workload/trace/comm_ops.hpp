#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "flitwise/workload/trace/process_groups.hpp"
#include "flitwise/workload/trace/rank_traces.hpp"

namespace flitwise::chakra {

/// An index into `CommOpTable::ops`.
using CommOpId = std::uint32_t;

/// A matched communication operation: a send-receive pair, or one call of a collective.
struct CommOp {
  std::vector<TaskId> tasks;     ///< the send and then the receive, or one task per group member
  std::optional<GroupId> group;  ///< unset for a send-receive pair
  CommType type = CommType::all_reduce;
  Bytes size = 0;  ///< the input size per rank

  /// The number of leading `tasks` that must be ready before the operation starts. Sends are eager
  /// (they do not wait for the receive), as in the schedules from which traces are generated.
  std::size_t get_initiator_count() const { return group ? tasks.size() : 1; }
};

/// The communication operations of all ranks.
struct CommOpTable {
  std::vector<CommOp> ops;
  std::vector<CommOpId> op_by_task;             ///< valid only for communication tasks
  std::vector<std::vector<int>> group_members;  ///< the ranks of each GroupId
};

/// Matches, in file order, sends to receives by (source, destination, tag) and collective nodes by
/// process group. Throws InputError for a node without a match.
CommOpTable match_comm_ops(const Value& spec, const RankTraces& traces);

}  // namespace flitwise::chakra

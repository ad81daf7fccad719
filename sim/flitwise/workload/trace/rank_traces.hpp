#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "flitwise/config/value.hpp"
#include "flitwise/topology/machine.hpp"
#include "flitwise/workload/trace/rank_graph.hpp"

namespace flitwise::chakra {

/// A task is one trace node on one rank. Task ids are consecutive, in rank-major order.
using TaskId = std::uint32_t;

/// The traces of all ranks of a job, and the mapping of ranks to GPUs.
struct RankTraces {
  std::vector<RankGraph> graphs;       ///< indexed by rank; one element if `replicated_rank` is set
  std::optional<int> replicated_rank;  ///< if set, every rank executes the trace of this rank
  std::vector<NodeId> gpus;            ///< indexed by rank
  std::vector<TaskId> task_offsets;    ///< each rank's first task, followed by the task count

  int get_rank_count() const { return static_cast<int>(gpus.size()); }
  TaskId get_task_count() const { return task_offsets.back(); }
  const RankGraph& get_graph(int rank) const { return graphs[replicated_rank ? 0 : rank]; }
  int get_rank(TaskId task) const;
  const TraceNode& get_node(TaskId task) const;
  /// Throws InputError with the file, node and rank of `task`, followed by `message`.
  [[noreturn]] void throw_task_error(TaskId task, const std::string& message) const;
};

/// Reads the traces that the `chakra` operation `spec` selects with its keys `path`, `gpus`,
/// `replicate` and `dependencies`.
RankTraces read_rank_traces(const Value& spec, const Machine& machine);

}  // namespace flitwise::chakra

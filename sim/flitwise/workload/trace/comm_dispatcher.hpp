#pragma once

#include <map>
#include <memory>
#include <tuple>
#include <utility>
#include <vector>

#include "flitwise/collective/collective.hpp"
#include "flitwise/workload/operation.hpp"
#include "flitwise/workload/trace/comm_ops.hpp"
#include "flitwise/workload/transfer/copy_plan.hpp"

namespace flitwise::chakra {

/// Executes the communication operations of a trace as collectives and kernel copies.
class CommDispatcher {
 public:
  /// Plans every operation in `comm_ops`, so that an operation that `machine` does not support
  /// throws InputError before the simulation starts.
  CommDispatcher(const Value& spec, const Machine& machine, const RankTraces& traces,
                 const CommOpTable& comm_ops);

  /// `on_complete` runs in a later event. At most one operation per process group may be active.
  void start_comm_op(Runtime& runtime, CommOpId op_id, const Action& on_complete);
  /// The limits of all collectives and copies, summed by key.
  std::vector<LimitUsage> list_limit_usages() const;

 private:
  /// Either a collective or a set of concurrent copies. Both are empty for a rank-local operation.
  struct CommPlan {
    Operation* collective = nullptr;
    std::vector<const CopyPlan*> copies;
    Bytes copy_size = 0;
  };

  CommPlan plan_comm_op(const CommOp& op);
  Operation* get_or_create_collective(GroupId group, Collective kind, Bytes size);
  const CopyPlan* get_or_create_copy_plan(int source_rank, int destination_rank);

  Value spec_;
  const Machine& machine_;
  const RankTraces& traces_;
  const CommOpTable& comm_ops_;
  Algorithm algorithm_ = Algorithm::automatic;
  std::map<GroupId, std::shared_ptr<const Communicator>> communicators_;
  std::map<std::tuple<GroupId, Collective, Bytes>, std::unique_ptr<Operation>> collectives_;
  std::map<std::pair<int, int>, CopyPlan> copy_plans_;
  std::vector<CommPlan> comm_plans_;  ///< indexed by CommOpId
  TransferStats transfer_stats_{.record_latency = false};
  std::vector<LimitUsage> copy_limits_;
};

}  // namespace flitwise::chakra

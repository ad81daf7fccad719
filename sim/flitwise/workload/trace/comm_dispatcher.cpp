#include "flitwise/workload/trace/comm_dispatcher.hpp"

#include <ranges>

#include "flitwise/workload/collective/collective_operation.hpp"
#include "flitwise/workload/transfer/copy.hpp"
#include "flitwise/workload/transfer/relay.hpp"

namespace flitwise::chakra {

CommDispatcher::CommDispatcher(const Value& spec, const Machine& machine, const RankTraces& traces,
                               const CommOpTable& comm_ops)
    : spec_(spec), machine_(machine), traces_(traces), comm_ops_(comm_ops) {
  if (const auto name = spec.find("algorithm")) {
    algorithm_ = static_cast<Algorithm>(name->keyword(get_algorithm_names()));
  }
  for (const CommOp& op : comm_ops.ops) comm_plans_.push_back(plan_comm_op(op));
}

CommDispatcher::CommPlan CommDispatcher::plan_comm_op(const CommOp& op) {
  // An operation of size 0 still transfers a synchronisation flag.
  constexpr Bytes flag_bytes = 4;
  const Bytes size = op.size > 0 ? op.size : flag_bytes;
  const int first_rank = traces_.get_rank(op.tasks.front());
  const int last_rank = traces_.get_rank(op.tasks.back());
  if (first_rank == last_rank) return {};
  if (!op.group) {
    return {.copies = {get_or_create_copy_plan(first_rank, last_rank)}, .copy_size = size};
  }

  const GroupId group = *op.group;
  const std::vector<int>& members = comm_ops_.group_members[group];
  switch (op.type) {
    case CommType::all_reduce:
    case CommType::barrier:
      return {get_or_create_collective(group, Collective::all_reduce, size)};
    case CommType::reduce:
      return {get_or_create_collective(group, Collective::reduce, size)};
    case CommType::all_gather:
      return {get_or_create_collective(group, Collective::all_gather, size * std::ssize(members))};
    case CommType::broadcast:
      return {get_or_create_collective(group, Collective::broadcast, size)};
    case CommType::all_to_all:
      return {get_or_create_collective(group, Collective::all_to_all, size)};
    case CommType::reduce_scatter:
    case CommType::reduce_scatter_block:
      return {get_or_create_collective(group, Collective::reduce_scatter, size)};
    case CommType::gather:
    case CommType::scatter:
      break;
  }
  const bool is_gather = op.type == CommType::gather;
  CommPlan plan{.copy_size = is_gather ? size : (size - 1) / std::ssize(members) + 1};
  for (const int rank : members) {
    if (rank == first_rank) continue;
    plan.copies.push_back(is_gather ? get_or_create_copy_plan(rank, first_rank)
                                    : get_or_create_copy_plan(first_rank, rank));
  }
  return plan;
}

Operation* CommDispatcher::get_or_create_collective(GroupId group, Collective kind, Bytes size) {
  std::shared_ptr<const Communicator>& communicator = communicators_[group];
  if (!communicator) {
    std::vector<NodeId> gpus;
    for (const int rank : comm_ops_.group_members[group]) gpus.push_back(traces_.gpus[rank]);
    communicator = make_communicator(machine_, std::move(gpus));
  }
  std::unique_ptr<Operation>& operation = collectives_[{group, kind, size}];
  if (!operation) {
    operation =
        make_collective(communicator, {.kind = kind, .size = size, .algorithm = algorithm_});
  }
  return operation.get();
}

const CopyPlan* CommDispatcher::get_or_create_copy_plan(int source_rank, int destination_rank) {
  const auto [entry, inserted] = copy_plans_.try_emplace({source_rank, destination_rank});
  if (inserted) {
    const RelayPath path = require_relay_path(machine_, traces_.gpus[source_rank],
                                              traces_.gpus[destination_rank], Relay::store, spec_);
    entry->second = plan_copy(machine_, path, CopyMethod::kernel);
  }
  return &entry->second;
}

void CommDispatcher::start_comm_op(Runtime& runtime, CommOpId op_id, const Action& on_complete) {
  const CommPlan& plan = comm_plans_[op_id];
  if (plan.collective != nullptr) return plan.collective->start(runtime, on_complete);
  if (plan.copies.empty()) return runtime.scheduler.after(Time{}, on_complete);
  const Action on_copy_complete = make_countdown_action(plan.copies.size(), on_complete);
  for (const CopyPlan* copy_plan : plan.copies) {
    start_copy(runtime, *copy_plan, plan.copy_size, transfer_stats_, copy_limits_,
               on_copy_complete);
  }
}

std::vector<LimitUsage> CommDispatcher::list_limit_usages() const {
  std::vector<LimitUsage> totals = copy_limits_;
  for (const auto& operation : std::views::values(collectives_)) {
    OpResult result;
    operation->report(result);
    for (const LimitUsage& usage : result.limits) add_limit_usage(totals, usage);
  }
  return totals;
}

}  // namespace flitwise::chakra

#include <algorithm>
#include <format>
#include <memory>
#include <string>
#include <utility>

#include "flitwise/collective/communicator.hpp"
#include "flitwise/collective/msccl.hpp"
#include "flitwise/workload/collective/collective_operation.hpp"
#include "flitwise/workload/collective/scheduled_operation.hpp"

namespace flitwise {

std::unique_ptr<Operation> read_msccl(const std::string& /*op*/, const Value& spec,
                                      const Machine& machine) {
  spec.allow({"path", "size", "gpus", "protocol", "launch", "library", "fold"});
  MscclProgram program = load_msccl(spec.at("path").file_path());
  const auto schedule = std::make_shared<const Schedule>(std::move(program.schedule));
  const auto communicator = read_communicator(spec, machine, schedule->rank_count);
  if (communicator->get_rank_count() != schedule->rank_count) {
    spec.find("gpus")
        .value_or(spec.at("path"))
        .fail(std::format("the schedule's `ngpus` ({0}) differs from the GPU count ({1}); select "
                          "exactly {0} GPUs",
                          schedule->rank_count, communicator->get_rank_count()));
  }
  const CollectiveSpec options = apply_collective_options(
      {.size = read_collective_size(spec.at("size"))}, spec, *communicator);

  const CollectivePlan base_plan{options.size, options.protocol.value_or(program.protocol),
                                 program.max_blocks_per_gpu, options.launch};
  auto plan_launch = [name = program.name, schedule, base_plan](
                         std::shared_ptr<const Communicator> live, Bytes size) {
    const Bytes bytes_per_loop =
        live->library.get_costs(base_plan.protocol).slot_bytes * schedule->chunk_count;
    CollectivePlan plan = base_plan;
    plan.size = size;
    plan.set_loop_count(static_cast<double>(size) / static_cast<double>(bytes_per_loop));
    return CollectiveLaunch{std::move(live), name, {schedule, plan}};
  };
  return std::make_unique<ScheduledOperation>(ScheduledOperation::Definition{
      communicator, program.name, options.size, options.fold, std::move(plan_launch)});
}

}  // namespace flitwise

#include "flitwise/gpu/gpu_pool.hpp"

#include <cstdint>
#include <set>
#include <utility>
#include <vector>

#include "flitwise/gpu/shared_caches.hpp"

namespace flitwise {

struct GpuPool::State {
  struct GpuState {
    GpuReservation total_reservation;
    std::unique_ptr<GpuExecutor> executor;
    std::unique_ptr<SharedCaches> caches;
  };

  const Topology& topology;
  Scheduler& scheduler;
  Fabric& fabric;
  std::vector<GpuState> gpus;  ///< indexed by NodeId
  std::set<NodeId> failed_gpus;

  GpuState& get_gpu_state(NodeId gpu) {
    if (gpus.empty()) gpus.resize(topology.nodes.size());
    return gpus[gpu];
  }

  const GpuSpec& get_spec(NodeId gpu) const { return topology.get_device(gpu).gpu.get_spec(); }

  GpuExecutor& get_executor(NodeId gpu) {
    GpuState& state = get_gpu_state(gpu);
    if (!state.executor) {
      state.executor = std::make_unique<GpuExecutor>(gpu, get_spec(gpu), scheduler, fabric);
      state.executor->set_reservation(state.total_reservation);
      if (failed_gpus.contains(gpu)) state.executor->set_failure_state(true);
    }
    return *state.executor;
  }
};

GpuPool::GpuPool(const Machine& machine, Scheduler& scheduler, Fabric& fabric)
    : state_(std::make_unique<State>(State{machine.topology(), scheduler, fabric})),
      copy_engines_(machine.topology()) {}

GpuPool::~GpuPool() = default;

const GpuSpec& GpuPool::get_spec(NodeId gpu) { return state_->get_spec(gpu); }

SharedCaches& GpuPool::get_caches(NodeId gpu) {
  auto& caches = state_->get_gpu_state(gpu).caches;
  if (!caches) caches = std::make_unique<SharedCaches>(get_spec(gpu));
  return *caches;
}

void GpuPool::launch_kernel(NodeId gpu, KernelLaunch launch, Action on_complete) {
  const Time latency = get_spec(gpu).launch_latency;
  if (launch.log) launch.log->time_bound_by[std::to_underlying(Bound::launch)] += latency;
  GpuExecutor& executor = state_->get_executor(gpu);
  state_->scheduler.after(latency, [&executor, launch = std::move(launch),
                                    on_complete = std::move(on_complete)]() mutable {
    executor.submit_kernel(std::move(launch), std::move(on_complete));
  });
}

void GpuPool::run_kernel(NodeId gpu, const RooflineWork& work, Action on_complete) {
  const GpuSpec& spec = get_spec(gpu);
  const DataType type = spec.get_peak_rate(work.type) > 0 ? work.type : DataType::fp32;
  const UnitSpec& unit = spec.get_unit_spec(spec.get_fastest_unit(type));
  const double sustained_rate = spec.get_peak_rate(type) * unit.sustained_fraction[type];
  const double sm_seconds = work.operations / sustained_rate * spec.sm_count;
  const double hbm_seconds = spec.hbm.compute_busy_seconds(work.bytes, 0);
  const auto plan_phases = [=](int sm_count) {
    return std::vector{
        Phase{.sm_count = sm_count, .seconds = sm_seconds / sm_count, .hbm_seconds = hbm_seconds}};
  };
  launch_kernel(gpu, KernelLaunch{plan_phases}, std::move(on_complete));
}

void GpuPool::run_kernel(NodeId gpu, Time recorded_duration, Action on_complete) {
  const auto plan_phases = [=](int sm_count) {
    return std::vector{Phase{.sm_count = sm_count, .seconds = to_seconds(recorded_duration)}};
  };
  state_->get_executor(gpu).submit_kernel(KernelLaunch{plan_phases}, std::move(on_complete));
}

void GpuPool::reserve_resources(NodeId gpu, GpuReservation reservation) {
  State::GpuState& state = state_->get_gpu_state(gpu);
  state.total_reservation.sms += reservation.sms;
  state.total_reservation.hbm_bytes_per_second += reservation.hbm_bytes_per_second;
  if (state.executor) state.executor->set_reservation(state.total_reservation);
}

void GpuPool::release_resources(NodeId gpu, GpuReservation reservation) {
  reserve_resources(gpu, {-reservation.sms, -reservation.hbm_bytes_per_second});
}

void GpuPool::set_failure_state(NodeId gpu, bool is_failed) {
  if (is_failed) {
    state_->failed_gpus.insert(gpu);
  } else {
    state_->failed_gpus.erase(gpu);
  }
  if (const auto& executor = state_->get_gpu_state(gpu).executor)
    executor->set_failure_state(is_failed);
}

std::string GpuPool::get_stall_reason() const {
  for (const NodeId gpu : state_->failed_gpus) {
    const auto& executor = state_->get_gpu_state(gpu).executor;
    if (executor && executor->has_kernels()) {
      return state_->topology.nodes[gpu].name + " failed with pending kernels";
    }
  }
  return "";
}

}  // namespace flitwise

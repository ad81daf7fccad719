#include "flitwise/gpu/gpu_pool.hpp"

#include <gtest/gtest.h>

#include <algorithm>
#include <memory>
#include <vector>

#include "flitwise/core/random_stream.hpp"

namespace flitwise {
namespace {

/// An ideal GPU with 100 SMs, 1 TFLOPS, 1 TB/s of HBM bandwidth and no launch latency.
class IdealGpuTest : public testing::Test {
 protected:
  /// Returns a completion callback that stores the simulation time in `end_seconds`.
  Action make_end_time_recorder(double& end_seconds) {
    return [this, &end_seconds] { end_seconds = to_seconds(scheduler.now()); };
  }
  void run_all_events() {
    while (scheduler.run_next_event()) {
    }
  }

  std::shared_ptr<const Machine> machine = read_machine(Value::parse(R"(
generate: ring
size: 3
protocol: nvlink1
gpu:
  extend: p100
  compute: {sms: 100, clock: 100 MHz, launch: 0 ns, vector: {operations: {fp16: 100}}}
  memory: {bandwidth: 1000 GB/s, read_efficiency: 1})"));
  Scheduler scheduler;
  std::unique_ptr<Fabric> fabric = make_flow_fabric(*machine, scheduler, {});
  GpuPool pool{*machine, scheduler, *fabric};
  NodeId gpu = machine->topology().gpus[0];
};

using SmSharing = IdealGpuTest;
using HbmSharing = IdealGpuTest;

TEST_F(SmSharing, ReservationSlowsComputeBoundKernelOnlyUntilRelease) {
  double end_seconds = 0;
  pool.run_kernel(gpu, RooflineWork{.operations = 1e12}, make_end_time_recorder(end_seconds));
  scheduler.at(from_seconds(0.25), [&] { pool.reserve_resources(gpu, {.sms = 20}); });
  scheduler.at(from_seconds(0.75), [&] { pool.release_resources(gpu, {.sms = 20}); });
  run_all_events();
  EXPECT_NEAR(end_seconds, 1 + 0.5 * 0.2, 1e-9);
}

TEST_F(SmSharing, QueuedKernelsCompleteOnceAndConserveWork) {
  RandomStream random(5, "kernels");
  double expected_seconds = 0;
  int completion_count = 0;
  for (int kernel = 0; kernel < 200; ++kernel) {
    const RooflineWork work{1e6 * static_cast<double>(random.below(4)),
                            1e6 * static_cast<double>(random.below(4))};
    expected_seconds += std::max(work.operations, work.bytes) / 1e12;
    pool.run_kernel(gpu, work, [&] { ++completion_count; });
  }
  double end_seconds = 0;
  pool.run_kernel(gpu, RooflineWork{}, make_end_time_recorder(end_seconds));
  run_all_events();
  EXPECT_EQ(completion_count, 200);
  EXPECT_NEAR(end_seconds, expected_seconds, 1e-9);
}

TEST_F(HbmSharing, ReservationSlowsMemoryBoundKernelButNotRecordedKernel) {
  double memory_bound_end_seconds = 0;
  double recorded_end_seconds = 0;
  pool.reserve_resources(gpu, {.sms = 20, .hbm_bytes_per_second = 0.5e12});
  pool.run_kernel(gpu, from_seconds(3), make_end_time_recorder(recorded_end_seconds));
  pool.run_kernel(gpu, RooflineWork{.bytes = 1e12},
                  make_end_time_recorder(memory_bound_end_seconds));
  run_all_events();
  EXPECT_NEAR(recorded_end_seconds, 3, 1e-9);
  EXPECT_NEAR(memory_bound_end_seconds, 3 + 2, 1e-9);
}

TEST_F(HbmSharing, LowDemandKernelKeepsRateUnderContention) {
  const auto make_launch = [](double seconds, double hbm_seconds) {
    const auto plan_phases = [=](int sm_count) {
      return std::vector{
          Phase{.sm_count = sm_count, .seconds = seconds, .hbm_seconds = hbm_seconds}};
    };
    return KernelLaunch{.plan_phases = plan_phases, .reserved_sm_count = 50};
  };
  double low_demand_end_seconds = 0;
  double high_demand_end_seconds = 0;
  pool.launch_kernel(gpu, make_launch(0, 1), make_end_time_recorder(high_demand_end_seconds));
  pool.launch_kernel(gpu, make_launch(1, 0.2), make_end_time_recorder(low_demand_end_seconds));
  run_all_events();
  EXPECT_NEAR(low_demand_end_seconds, 1, 1e-9);
  EXPECT_NEAR(high_demand_end_seconds, 1.2, 1e-9);
}

}  // namespace
}  // namespace flitwise

#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "flitwise/gpu/kernel_launch.hpp"
#include "flitwise/gpu/shared_caches.hpp"
#include "flitwise/topology/devices/gpu_spec.hpp"
#include "flitwise/workload/operation.hpp"

namespace flitwise {

/// The loads or stores of a kernel that access the memory of another node.
struct KernelRemoteAccess {
  RelayPath path;
  Transfer transfer;
};

/// The memory traffic and the execution phases of one launch.
struct PreparedKernel {
  MemoryTraffic traffic;
  std::function<std::vector<Phase>(int sm_count)> plan_phases;
};

/// The kernel that an operation executes on one GPU.
struct KernelProgram {
  double operation_count = 0;
  double bytes = 0;  ///< bytes that one launch requests, reads plus writes
  /// Called once per launch, with the cache state that earlier kernels have produced.
  std::function<PreparedKernel(SharedCaches&)> prepare_launch;
  std::vector<KernelRemoteAccess> remote_accesses;
  /// Appends the details specific to this program. `mean_seconds` is the mean execution time per
  /// launch, excluding launch latency.
  std::function<void(double mean_seconds, std::vector<Detail>&)> append_details;
  DataType data_type = DataType::fp32;  ///< the operand type of the `operation_count` operations
};

/// The GPU and the SM allocation on which a program executes.
struct KernelPlacement {
  const Machine& machine;
  NodeId node;
  const GpuSpec& gpu;
  int sm_count;  ///< the reserved SM count, or all SMs of `gpu` without a reservation
};

using KernelProgramReader = KernelProgram (*)(const Value& spec, const KernelPlacement& placement);

/// Creates an operation that launches the result of `read_program` on each GPU in the key `gpu` of
/// `spec`, with the SM reservation in `sms` or `share`. `keys` lists the additional allowed keys.
std::unique_ptr<Operation> make_kernel_operation(const Value& spec, const Machine& machine,
                                                 std::vector<std::string> keys,
                                                 KernelProgramReader read_program);

}  // namespace flitwise

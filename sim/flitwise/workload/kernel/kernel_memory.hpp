#pragma once

#include <optional>

#include "flitwise/workload/kernel/kernel_operation.hpp"

namespace flitwise {

/// The access path and latency from the SMs of a GPU to the memory of another node.
struct RemoteMemory {
  KernelRemoteAccess access;  ///< the caller sets `bytes`, `payload` and `window` of its transfer
  Time min_round_trip_time{};
};

/// Resolves `node_name` for an `access` of type read or write. Returns `nullopt` if `node_name` is
/// unset or names `placement.node`.
std::optional<RemoteMemory> read_remote_memory(const std::optional<Value>& node_name, Access access,
                                               const KernelPlacement& placement);

/// Throws `InputError`, located at `error_source`, if `bytes` exceeds the HBM capacity of `gpu`.
void require_hbm_capacity(const Value& error_source, const GpuSpec& gpu, double bytes);

}  // namespace flitwise

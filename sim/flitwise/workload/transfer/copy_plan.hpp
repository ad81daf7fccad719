#pragma once

#include <optional>
#include <string>
#include <vector>

#include "flitwise/fabric/transfer.hpp"
#include "flitwise/topology/machine.hpp"

namespace flitwise {

/// The GPU unit that executes a copy: a DMA engine or the SMs.
enum class CopyMethod { copy_engine, kernel };

/// A software or device limit on the rate of a copy.
struct CopyRateLimit {
  std::string name;  ///< see `LimitUsage`
  std::string key;
  double seconds_per_byte = 0;  ///< the contribution to `LimitUsage::limited_time`
};

/// One memory-to-memory segment of a copy, initiated by one GPU.
struct CopyLeg {
  Transfer transfer;                      ///< `bytes` is set per chunk
  std::optional<NodeId> copy_engine_gpu;  ///< owner of the copy engine; unset for a kernel copy
  Time launch_latency{};                  ///< launch latency of the first chunk
  Time queued_launch_latency{};           ///< launch latency of each later chunk
  std::vector<CopyRateLimit> rate_limits;
};

/// The sequence of legs by which the driver copies between two nodes.
struct CopyPlan {
  RelayPath relay_path;  ///< includes the CPUs that stage the data
  std::vector<CopyLeg> legs;
  std::optional<Bytes> chunk_bytes;  ///< if set, the legs are pipelined in chunks of this size
};

/// True if `from` or `to` is a GPU, which is required to initiate a copy.
inline bool can_copy_between(const Topology& topology, NodeId from, NodeId to) {
  return topology.get_kind(from) == NodeKind::gpu || topology.get_kind(to) == NodeKind::gpu;
}

/// Inserts a staging CPU into each leg of `path` that crosses sockets without peer-to-peer support.
RelayPath add_host_staging(const Machine& machine, const RelayPath& path);

/// The endpoints of `path` must satisfy `can_copy_between`.
CopyPlan plan_copy(const Machine& machine, const RelayPath& path, CopyMethod method);

}  // namespace flitwise

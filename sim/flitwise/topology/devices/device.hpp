#pragma once

#include <optional>
#include <string>

#include "flitwise/config/optional_section.hpp"
#include "flitwise/core/units.hpp"
#include "flitwise/link/protocol.hpp"
#include "flitwise/topology/devices/copy_spec.hpp"
#include "flitwise/topology/devices/gpu_spec.hpp"

namespace flitwise {

enum class NodeKind { gpu, cpu, network_switch, nic };

/// Input queueing discipline: virtual output queues, or one FIFO with head-of-line blocking.
enum class Queueing { voq, fifo };

/// The parameters of a GPU, CPU, switch or NIC model.
struct Device {
  NodeKind kind = NodeKind::gpu;
  std::string name;
  int ports = 0;  ///< Port count; 0 means unlimited.
  Time forward_latency{};
  bool cut_through = true;
  Queueing queueing = Queueing::voq;
  std::optional<Bytes> input_buffer;        ///< Buffer size per VC; overrides the protocol's size.
  std::optional<Rate> memory_bandwidth;     ///< Peak bandwidth of the device's memory.
  std::optional<Rate> reduction_rate;       ///< Input rate of in-switch reduction and multicast.
  bool has_compute_model = false;           ///< True if the definition has a `compute` map.
  OptionalSection<GpuSpec> gpu;             ///< GPUs only: SMs, caches and HBM.
  OptionalSection<CopySpec> gpu_copy;       ///< GPUs only.
  OptionalSection<HostCopySpec> host_copy;  ///< CPUs only.
};

/// True if `device` can be the destination of a packet: a GPU, a CPU or a reduction-capable switch.
inline bool is_destination(const Device& device) {
  return device.kind == NodeKind::gpu || device.kind == NodeKind::cpu || device.reduction_rate;
}

struct LinkType {
  Protocol protocol;
  OptionalSection<CopyEfficiency> copy_efficiency;
  bool has_assumed_format = false;  ///< True if the flit size or a header size is marked `assumed`.
};

}  // namespace flitwise

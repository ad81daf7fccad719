#pragma once

#include <cstddef>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/topology/topology.hpp"

namespace flitwise {

inline constexpr std::size_t max_discovered_devices = 512;
inline constexpr int max_discovered_parallel_links = 128;

/// The generation and width of a PCIe link. A field is 0 if the input does not report it.
struct PcieLink {
  int generation = 0;
  int lane_count = 0;
};

/// A node of the host's PCIe tree: a CPU (a root), a PCIe switch, a GPU or a NIC.
struct HostDevice {
  NodeKind kind = NodeKind::cpu;
  std::optional<std::size_t> parent;  ///< Index of an earlier device; unset for a CPU.
  PcieLink uplink;
  int network_Gbps = 0;  ///< Line rate of a NIC; 0 if unknown.
};

/// The number of parallel links, keyed by the indices of their two endpoints.
using LinkCountMap = std::map<std::pair<std::size_t, std::size_t>, int>;

/// The intermediate representation of an imported machine, which the format parsers produce and
/// the topology writer converts to YAML.
struct DiscoveredTopology {
  std::string file_name;
  std::string format_name;
  std::vector<HostDevice> devices;
  std::vector<std::size_t> gpus;  ///< The index in `devices` of each GPU.

  LinkCountMap gpu_links;                ///< Keyed by (lower GPU index, higher GPU index).
  LinkCountMap switch_links;             ///< Keyed by (GPU index, switch index).
  std::map<std::size_t, int> cpu_links;  ///< NVLink count to the GPU's CPU, keyed by GPU index.
  /// True if `gpu_links` counts the links usable by each pair, which may pass through switches.
  bool may_be_switched = false;
  /// True if only the per-GPU totals of `switch_links` are accurate.
  bool is_switch_layout_unknown = false;

  /// The best-matching built-in GPU model. Empty if the candidates imply different link layouts.
  std::string inferred_gpu;
  /// The reason for `inferred_gpu`, as a clause for notes, warnings and error messages.
  std::string gpu_evidence;
  bool is_gpu_certain = false;

  std::vector<std::string> notes;
  std::vector<std::string> warnings;

  /// Appends `device` to `devices`, and returns its index.
  std::size_t add_device(const HostDevice& device) {
    devices.push_back(device);
    return devices.size() - 1;
  }

  /// Returns the index of the CPU at the root of the PCIe tree that contains `device_index`.
  std::size_t find_root_cpu(std::size_t device_index) const {
    while (const auto parent = devices[device_index].parent) device_index = *parent;
    return device_index;
  }

  /// Returns the number of GPU-to-GPU links of each GPU.
  std::vector<int> count_direct_links_per_gpu() const {
    std::vector<int> link_counts(gpus.size());
    for (const auto& [endpoints, count] : gpu_links) {
      link_counts[endpoints.first] += count;
      link_counts[endpoints.second] += count;
    }
    return link_counts;
  }

  /// Returns the number of GPU-to-switch links of each GPU.
  std::vector<int> count_switch_links_per_gpu() const {
    std::vector<int> link_counts(gpus.size());
    for (const auto& [endpoints, count] : switch_links) link_counts[endpoints.first] += count;
    return link_counts;
  }

  /// True if there are at least 3 GPUs and `gpu_links` has an entry for every pair.
  bool is_full_mesh() const {
    return gpus.size() > 2 && gpu_links.size() == gpus.size() * (gpus.size() - 1) / 2;
  }
};

}  // namespace flitwise

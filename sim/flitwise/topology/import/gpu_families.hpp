#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "flitwise/topology/import/discovered_topology.hpp"
#include "flitwise/topology/import/tokenizer.hpp"

namespace flitwise {

/// The default built-in devices and protocols for a GPU model. No import format reports them.
struct GpuFamily {
  std::string_view gpu;
  std::string_view fabric_protocol;  ///< The GPU-to-GPU protocol.
  std::string_view fabric_switch;
  int switch_count;  ///< Fabric switches on the vendor's baseboard.
  int pcie_generation;
  std::string_view cpu;
  std::string_view socket_protocol;
  std::string_view nic;
  std::string_view cpu_link_protocol;  ///< If not empty, replaces PCIe between a GPU and its CPU.
  int cpu_link_count = 0;
};

/// Returns null if `gpu_name` is not a built-in GPU model.
const GpuFamily* find_gpu_family(std::string_view gpu_name);

/// The attributes of a GPU in NCCL's XML, in lower case. A missing attribute is empty or 0.
struct GpuXmlAttributes {
  bool is_amd = false;
  std::string pci_device_id;  ///< PCI device id, such as "0x2330".
  std::string architecture;   ///< Architecture name, such as "90" or "gfx942".
  int pcie_generation = 0;
};

/// Sets `inferred_gpu`, `gpu_evidence` and `is_gpu_certain` in `topology`. Tries the PCI device id,
/// then the architecture, then the PCIe generation.
void infer_gpu_from_attributes(const GpuXmlAttributes& attributes, DiscoveredTopology& topology);

/// Sets `inferred_gpu`, `gpu_evidence` and `is_gpu_certain` in `topology` if `lines` contains a
/// known product name such as "NVIDIA H200".
void infer_gpu_from_product_name(const std::vector<TokenizedLine>& lines,
                                 DiscoveredTopology& topology);

}  // namespace flitwise

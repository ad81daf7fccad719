// Parser for the topology XML that NCCL and RCCL write to NCCL_TOPO_DUMP_FILE.

#include <pugixml.hpp>

#include <algorithm>
#include <bit>
#include <climits>
#include <cstddef>
#include <format>
#include <map>
#include <utility>

#include "flitwise/config/input_error.hpp"
#include "flitwise/config/text.hpp"
#include "flitwise/topology/import/gpu_families.hpp"
#include "flitwise/topology/import/parsers.hpp"

namespace flitwise {
namespace {

constexpr int max_pci_depth = 32;
/// Slower NICs are management ports. They are omitted, so that they do not become cluster rails.
constexpr int min_nic_Gbps = 25;
/// The PCI class codes in the `tclass` attribute of a link to an NVSwitch, and to a CPU.
constexpr std::string_view nvswitch_pci_class = "0x068000";
constexpr std::string_view cpu_bridge_pci_class = "0x068001";

/// Returns the attribute `name` of `element`, trimmed and in lower case; empty if it is missing.
std::string read_xml_attribute(pugi::xml_node element, const char* name) {
  return to_lower_case(trim_whitespace(element.attribute(name).value()));
}

/// True if the PCI class of `pci` is display controller (0x03) or processing accelerator (0x12).
bool has_gpu_pci_class(pugi::xml_node pci) {
  const std::string pci_class = read_xml_attribute(pci, "class");
  return pci_class.starts_with("0x03") || pci_class.starts_with("0x12");
}

/// Reads `link_speed` and `link_width`. A speed below 8 GT/s or a width of 0 is treated as unknown,
/// because virtual machines and idle links report 2.5 GT/s or 0 lanes.
PcieLink read_pcie_link(pugi::xml_node pci) {
  const double gigatransfers_per_second = pci.attribute("link_speed").as_double();
  if (!(gigatransfers_per_second >= 8)) return {};
  const auto clamped_speed = static_cast<unsigned>(std::min(gigatransfers_per_second, 64.0));
  return {.generation = std::bit_width(clamped_speed) - 1,
          .lane_count = std::clamp(pci.attribute("link_width").as_int(), 0, 32)};
}

/// Returns a value proportional to the bandwidth of `link`, or INT_MAX for an unknown generation.
int compute_relative_pcie_bandwidth(const PcieLink& link) {
  if (link.generation == 0) return INT_MAX;
  return (link.lane_count == 0 ? 16 : link.lane_count) << link.generation;
}

void add_unique_message(std::vector<std::string>& messages, const std::string& message) {
  if (!std::ranges::contains(messages, message)) messages.push_back(message);
}

class NcclXmlParser {
 public:
  NcclXmlParser(std::string_view text, const std::string& file_name)
      : text_(text),
        topology_{.file_name = file_name, .format_name = "NCCL or RCCL topology XML"} {}

  DiscoveredTopology parse_document() {
    const pugi::xml_parse_result result = document_.load_buffer(text_.data(), text_.size());
    if (!result) {
      throw_error(result.offset,
                  std::format("the XML is truncated or malformed ({}); provide the complete file",
                              result.description()));
    }
    const pugi::xml_node system = document_.child("system");
    if (const auto duplicate = system.next_sibling("system")) {
      throw_error(duplicate.offset_debug(),
                  "duplicate <system> element; import one machine per file");
    }
    is_hint_file_ =
        !system.find_node([](auto node) { return std::string_view(node.name()) == "gpu"; });
    for (const pugi::xml_node cpu : system.children("cpu")) {
      read_child_devices(cpu, add_device(cpu, {.kind = NodeKind::cpu}), 0);
    }
    if (gpus_.empty()) throw_error(system.offset_debug(), "the <system> element contains no GPU");
    assign_gpu_indices();
    read_links();
    infer_gpu_model();
    return std::move(topology_);
  }

 private:
  struct GpuElement {
    pugi::xml_node pci;
    std::size_t device_index;
  };

  /// Throws InputError at the line and column that correspond to `byte_offset` in the input.
  [[noreturn]] void throw_error(std::ptrdiff_t byte_offset, const std::string& message) const {
    const std::string_view prefix = text_.substr(0, std::max<std::ptrdiff_t>(byte_offset, 0));
    const auto line = static_cast<int>(std::ranges::count(prefix, '\n')) + 1;
    const auto column = static_cast<int>(prefix.size() - prefix.rfind('\n'));
    throw InputError({topology_.file_name, line, column}, message);
  }

  std::size_t add_device(pugi::xml_node element, const HostDevice& device) {
    if (topology_.devices.size() == max_discovered_devices) {
      throw_error(element.offset_debug(),
                  std::format("the device count exceeds the limit of {}", max_discovered_devices));
    }
    return topology_.add_device(device);
  }

  void read_child_devices(pugi::xml_node element, std::size_t parent, int depth) {
    for (const pugi::xml_node pci : element.children("pci")) {
      read_pci_element(pci, parent, {}, depth + 1);
    }
    for (const pugi::xml_node nic : element.children("nic")) read_nic_element(nic, parent, {});
  }

  /// Adds the subtree at `pci` under the device `parent`. `uplink` is the slowest link of any
  /// collapsed bridges between `parent` and `pci`.
  void read_pci_element(pugi::xml_node pci, std::size_t parent, PcieLink uplink, int depth) {
    if (depth > max_pci_depth) {
      throw_error(pci.offset_debug(),
                  std::format("the <pci> nesting depth exceeds the limit of {}", max_pci_depth));
    }
    uplink = std::ranges::min(uplink, read_pcie_link(pci), {}, compute_relative_pcie_bandwidth);
    const pugi::xml_node first_child = pci.child("pci");
    if (pci.child("gpu") || (is_hint_file_ && has_gpu_pci_class(pci))) {
      gpus_.push_back({pci, add_device(pci, {NodeKind::gpu, parent, uplink})});
    } else if (first_child.next_sibling("pci")) {
      read_child_devices(pci, add_device(pci, {NodeKind::network_switch, parent, uplink}), depth);
    } else if (first_child) {
      // A bridge with a single child is collapsed, since it only bounds the child's bandwidth.
      read_pci_element(first_child, parent, uplink, depth + 1);
    } else if (pci.child("nic") || read_xml_attribute(pci, "class").starts_with("0x02")) {
      read_nic_element(pci.child("nic"), parent, uplink);
    }
  }

  void read_nic_element(pugi::xml_node nic, std::size_t parent, const PcieLink& uplink) {
    const int speed_Mbps = nic.child("net").attribute("speed").as_int();
    if (speed_Mbps > 0 && speed_Mbps / 1000 < min_nic_Gbps) {
      add_unique_message(topology_.notes,
                         std::format("NICs slower than {} Gb/s are omitted.", min_nic_Gbps));
      return;
    }
    add_device(nic, {NodeKind::nic, parent, uplink, std::max(speed_Mbps / 1000, 0)});
  }

  /// Assigns consecutive indices to the GPUs, in the order of their `dev` attributes.
  void assign_gpu_indices() {
    std::ranges::stable_sort(gpus_, {}, [](const GpuElement& gpu) {
      return gpu.pci.child("gpu").attribute("dev").as_int();
    });
    for (const auto& [pci, device_index] : gpus_) {
      const std::string bus_id = read_xml_attribute(pci, "busid");
      if (!gpu_by_bus_id_.emplace(bus_id, topology_.gpus.size()).second) {
        throw_error(pci.offset_debug(),
                    std::format("duplicate `busid` {}; each GPU requires a unique bus id",
                                quote_text(bus_id)));
      }
      topology_.gpus.push_back(device_index);
    }
  }

  void read_links() {
    for (std::size_t gpu = 0; gpu < gpus_.size(); ++gpu) {
      for (const char* element_name : {"nvlink", "xgmi"}) {
        for (const auto link : gpus_[gpu].pci.child("gpu").children(element_name)) {
          read_link_element(gpu, link);
        }
      }
    }
    for (const auto& [endpoints, count] : directed_links_) {
      const auto [source, target] = endpoints;
      const auto reverse = directed_links_.find({target, source});
      const int reverse_count = reverse == directed_links_.end() ? 0 : reverse->second;
      if (reverse_count != count) {
        throw_error(gpus_[source].pci.offset_debug(),
                    std::format("the links are not symmetric: `count` is {2} from GPU {0} to GPU "
                                "{1}, but {3} from GPU {1} to GPU {0}; make the counts equal",
                                source, target, count, reverse_count));
      }
      if (source < target) topology_.gpu_links[endpoints] = count;
    }
    assign_switch_indices();
    if (directed_links_.empty() && links_by_switch_.empty()) {
      topology_.warnings.emplace_back(
          is_hint_file_
              ? "The file has no GPU links, and may be a cloud's hint file, which omits NVLink. "
                "The GPUs are connected by PCIe only; import `nvidia-smi topo -m` for NVLink."
              : "The file has no GPU links, so the GPUs are connected by PCIe only.");
    }
  }

  void read_link_element(std::size_t gpu, pugi::xml_node link) {
    const std::string count_text = read_xml_attribute(link, "count");
    const int count = parse_prefixed_integer("", count_text).value_or(0);
    if (count < 1 || count > max_discovered_parallel_links) {
      throw_error(link.offset_debug(),
                  std::format("`count` must be an integer from 1 to {}, got {}",
                              max_discovered_parallel_links, quote_text(count_text)));
    }
    const std::string target = read_xml_attribute(link, "target");
    const std::string target_class = read_xml_attribute(link, "tclass");
    const auto peer = gpu_by_bus_id_.find(target);
    if (target_class == nvswitch_pci_class) {
      links_by_switch_[target][gpu] += count;
    } else if (target_class == cpu_bridge_pci_class) {
      topology_.cpu_links[gpu] += count;
    } else if (peer == gpu_by_bus_id_.end()) {
      add_unique_message(topology_.warnings, "Links to GPUs that are not in the file are dropped.");
    } else if (peer->second == gpu) {
      add_unique_message(topology_.warnings,
                         "Links from a GPU to itself are invalid and are dropped.");
    } else {
      directed_links_[{gpu, peer->second}] += count;
    }
  }

  /// Fills `topology_.switch_links`, indexing the switches in bus id order. The layout is unknown
  /// if there is only one switch, which is NCCL's placeholder for switches that it cannot
  /// enumerate. It is also unknown if a switch does not connect to every GPU, because NCCL omits
  /// the switch-to-switch links between baseboards.
  void assign_switch_indices() {
    std::size_t switch_index = 0;
    for (const auto& [bus_id, count_by_gpu] : links_by_switch_) {
      for (const auto& [gpu, count] : count_by_gpu) {
        topology_.switch_links[{gpu, switch_index}] = count;
      }
      topology_.is_switch_layout_unknown |=
          links_by_switch_.size() == 1 || count_by_gpu.size() < gpus_.size();
      ++switch_index;
    }
  }

  void infer_gpu_model() {
    const pugi::xml_node pci = gpus_.front().pci;
    const pugi::xml_node gpu = pci.child("gpu");
    const bool is_amd = gpu.attribute("gcn") || read_xml_attribute(pci, "vendor") == "0x1002";
    const GpuXmlAttributes attributes{
        .is_amd = is_amd,
        .pci_device_id = read_xml_attribute(pci, "device"),
        .architecture = read_xml_attribute(gpu, is_amd ? "gcn" : "sm"),
        .pcie_generation = read_pcie_link(pci).generation};
    infer_gpu_from_attributes(attributes, topology_);
    const bool has_mixed_models = std::ranges::any_of(gpus_, [&](const GpuElement& element) {
      return read_xml_attribute(element.pci, "device") != attributes.pci_device_id;
    });
    if (has_mixed_models) {
      topology_.warnings.emplace_back(
          "The file contains several GPU models; all GPUs are imported as the first model.");
    }
  }

  std::string_view text_;
  DiscoveredTopology topology_;
  pugi::xml_document document_;
  /// True if the file has no <gpu> element, like the PCI-only files that cloud providers publish.
  bool is_hint_file_ = false;
  std::vector<GpuElement> gpus_;
  std::map<std::string, std::size_t> gpu_by_bus_id_;
  /// Link counts keyed by (source GPU, target GPU), as listed under the source's <gpu> element.
  LinkCountMap directed_links_;
  /// Link counts keyed by the switch's bus id, then by GPU index.
  std::map<std::string, std::map<std::size_t, int>> links_by_switch_;
};

}  // namespace

std::optional<DiscoveredTopology> parse_nccl_xml(std::string_view text,
                                                 const std::string& file_name) {
  if (!text.contains("<system")) return std::nullopt;
  return NcclXmlParser(text, file_name).parse_document();
}

}  // namespace flitwise

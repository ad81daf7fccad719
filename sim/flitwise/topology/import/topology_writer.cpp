#include "flitwise/topology/import/topology_writer.hpp"

#include <algorithm>
#include <climits>
#include <compare>
#include <format>
#include <map>
#include <ranges>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

namespace flitwise {
namespace {

/// The numeric suffixes of node names that share a prefix: {0, 3} for gpu0 and gpu3.
using NodeSuffixes = std::vector<std::size_t>;

Value make_scalar_value(std::string_view text) { return Value::of_text(std::string(text)); }

/// Returns a name pattern such as "gpu3" or "gpu[0-2,7]"; the inverse of `expand_name_ranges`.
Value make_name_pattern(std::string_view prefix, const NodeSuffixes& suffixes) {
  if (suffixes.size() == 1) return Value::of_text(std::format("{}{}", prefix, suffixes.front()));
  const auto is_consecutive = [](std::size_t previous, std::size_t next) {
    return next == previous + 1;
  };
  std::string ranges;
  for (const auto range : suffixes | std::views::chunk_by(is_consecutive)) {
    ranges += std::format(",{}", range.front());
    if (range.size() > 1) ranges += std::format("-{}", range.back());
  }
  return Value::of_text(std::format("{}[{}]", prefix, ranges.substr(1)));
}

NodeSuffixes make_suffix_sequence(std::size_t count) {
  return std::views::iota(0UZ, count) | std::ranges::to<NodeSuffixes>();
}

/// Removes consecutive duplicates from `suffixes` if every run has the same length, and otherwise
/// returns `suffixes` unchanged. In-order pairing treats {0, 0, 1, 1} and {0, 1} as equivalent.
NodeSuffixes collapse_equal_length_runs(const NodeSuffixes& suffixes) {
  NodeSuffixes collapsed = suffixes;
  collapsed.erase(std::ranges::unique(collapsed).begin(), collapsed.end());
  for (std::size_t i = 0; i < suffixes.size(); ++i) {
    if (suffixes[i] != collapsed[i * collapsed.size() / suffixes.size()]) return suffixes;
  }
  return suffixes.size() % collapsed.size() == 0 ? collapsed : suffixes;
}

std::string_view get_node_name_prefix(NodeKind kind) {
  constexpr std::string_view prefixes[] = {"gpu", "cpu", "pcie", "nic"};
  return prefixes[std::to_underlying(kind)];
}

/// The `protocol`, `count` and `lanes` values of one entry of `links`.
struct LinkEntryParams {
  std::string protocol;
  int count = 1;
  int lane_count = 0;  ///< 0 selects the protocol's default.
  auto operator<=>(const LinkEntryParams&) const = default;
};

class TopologyEntryWriter {
 public:
  TopologyEntryWriter(const DiscoveredTopology& topology, const GpuFamily& family)
      : topology_(topology), family_(family) {
    for (const HostDevice& device : topology.devices) {
      suffix_by_device_.push_back(device_count_by_kind_[device.kind]++);
    }
    for (const auto [gpu, device_index] : std::views::enumerate(topology.gpus)) {
      suffix_by_device_[device_index] = gpu;
    }
  }

  Value::Entries make_entries(const Value& gpu_reference) {
    const NodeSuffixes cpus = make_suffix_sequence(device_count_by_kind_[NodeKind::cpu]);
    add_node_entry("gpu", make_suffix_sequence(topology_.gpus.size()), "gpu", gpu_reference);
    add_node_entry("cpu", cpus, "cpu", make_scalar_value(family_.cpu));
    add_direct_links();
    add_fabric_switches();
    add_node_entry("pcie", make_suffix_sequence(device_count_by_kind_[NodeKind::network_switch]),
                   "switch", make_scalar_value("pcie"));
    add_nics();
    add_host_links();
    add_all_pairs_entry("cpu", cpus, {std::string(family_.socket_protocol)});
    return {{"nodes", Value::of_list(node_entries_)}, {"links", Value::of_list(link_entries_)}};
  }

 private:
  /// Node suffixes, keyed by a parallel link count and the index of their common neighbour.
  using SuffixesByNeighbour = std::map<std::pair<int, std::size_t>, NodeSuffixes>;

  void add_node_entry(std::string_view prefix, const NodeSuffixes& suffixes, const char* device_key,
                      const Value& device_reference) {
    if (suffixes.empty()) return;
    node_entries_.push_back(Value::of_map(
        {{"name", make_name_pattern(prefix, suffixes)}, {device_key, device_reference}}));
  }

  void add_link_entry(Value::Entries entry, const LinkEntryParams& params) {
    entry.emplace_back("protocol", Value::of_text(params.protocol));
    if (params.count != 1) {
      entry.emplace_back("count", Value::of_text(std::to_string(params.count)));
    }
    if (params.lane_count != 0) {
      entry.emplace_back("lanes", Value::of_text(std::to_string(params.lane_count)));
    }
    link_entries_.push_back(Value::of_map(std::move(entry)));
  }

  void add_all_pairs_entry(std::string_view prefix, const NodeSuffixes& suffixes,
                           const LinkEntryParams& params) {
    if (suffixes.size() < 2) return;
    add_link_entry({{"among", make_name_pattern(prefix, suffixes)}}, params);
  }

  LinkEntryParams make_fabric_params(int link_count) const {
    return {std::string(family_.fabric_protocol), link_count};
  }

  LinkEntryParams make_pcie_params(const PcieLink& link) const {
    const int generation = link.generation == 0 ? family_.pcie_generation : link.generation;
    return {std::format("pcie{}", generation), 1, link.lane_count == 16 ? 0 : link.lane_count};
  }

  void add_direct_links() {
    SuffixesByNeighbour peers_by_gpu;
    for (const auto& [endpoints, count] : topology_.gpu_links) {
      peers_by_gpu[{count, endpoints.first}].push_back(endpoints.second);
    }
    if (topology_.is_full_mesh()) {
      const int min_link_count = peers_by_gpu.begin()->first.first;
      const int max_link_count = peers_by_gpu.rbegin()->first.first;
      if (min_link_count == max_link_count) {
        add_all_pairs_entry("gpu", make_suffix_sequence(topology_.gpus.size()),
                            make_fabric_params(min_link_count));
        return;
      }
    }
    for (const auto& [key, peers] : peers_by_gpu) {
      const auto [link_count, gpu] = key;
      const Value endpoints =
          Value::of_list({make_name_pattern("gpu", {gpu}), make_name_pattern("gpu", peers)});
      add_link_entry({{"between", endpoints}}, make_fabric_params(link_count));
    }
  }

  void add_fabric_switches() {
    if (topology_.switch_links.empty()) return;
    SuffixesByNeighbour gpus_by_switch;
    std::map<std::size_t, int> port_count_by_switch;
    for (const auto& [endpoints, count] : topology_.switch_links) {
      const auto [gpu, switch_index] = endpoints;
      gpus_by_switch[{count, switch_index}].push_back(gpu);
      port_count_by_switch[switch_index] += count;
    }
    const int max_port_count = std::ranges::max(std::views::values(port_count_by_switch));
    add_node_entry("nvswitch",
                   std::ranges::to<NodeSuffixes>(std::views::keys(port_count_by_switch)), "switch",
                   ensure_port_count(CatalogKind::network_switch,
                                     make_scalar_value(family_.fabric_switch), max_port_count));

    // Switches with the same link count to the same set of GPUs share one `links` entry.
    std::map<std::pair<int, NodeSuffixes>, NodeSuffixes> switches_by_gpu_set;
    for (const auto& [key, gpus] : gpus_by_switch) {
      const auto [link_count, switch_index] = key;
      switches_by_gpu_set[{link_count, gpus}].push_back(switch_index);
    }
    for (const auto& [key, switches] : switches_by_gpu_set) {
      const auto& [link_count, gpus] = key;
      const Value endpoints =
          Value::of_list({make_name_pattern("gpu", gpus), make_name_pattern("nvswitch", switches)});
      add_link_entry({{"between", endpoints}, {"pairing", make_scalar_value("all")}},
                     make_fabric_params(link_count));
    }
  }

  std::string_view select_nic_model(int network_Gbps) const {
    if (network_Gbps == 0) return family_.nic;
    return network_Gbps <= 100 ? "connectx4" : network_Gbps <= 200 ? "connectx6" : "connectx7";
  }

  void add_nics() {
    std::map<std::string_view, NodeSuffixes> nics_by_model;
    for (const auto& [device, suffix] : std::views::zip(topology_.devices, suffix_by_device_)) {
      if (device.kind != NodeKind::nic) continue;
      nics_by_model[select_nic_model(device.network_Gbps)].push_back(suffix);
    }
    for (const auto& [model, nics] : nics_by_model) {
      add_node_entry("nic", nics, "nic", make_scalar_value(model));
    }
  }

  void add_host_links() {
    // One `links` entry per (child kind, parent kind, link parameters). Each group maps a child's
    // suffix to its parent's suffix.
    std::map<std::tuple<NodeKind, NodeKind, LinkEntryParams>, std::map<std::size_t, std::size_t>>
        groups;
    const std::vector<HostDevice>& devices = topology_.devices;
    const auto add_uplink = [&](std::size_t child, std::size_t parent,
                                const LinkEntryParams& params) {
      groups[{devices[child].kind, devices[parent].kind, params}][suffix_by_device_[child]] =
          suffix_by_device_[parent];
    };
    for (const auto& [index, device] : std::views::enumerate(devices)) {
      if (device.kind == NodeKind::gpu && !family_.cpu_link_protocol.empty()) {
        add_uplink(index, topology_.find_root_cpu(index),
                   {std::string(family_.cpu_link_protocol), family_.cpu_link_count});
      } else if (device.parent) {
        add_uplink(index, *device.parent, make_pcie_params(device.uplink));
      }
    }
    for (const auto& [gpu, count] : topology_.cpu_links) {
      const std::size_t index = topology_.gpus[gpu];
      add_uplink(index, topology_.find_root_cpu(index), make_fabric_params(count));
    }
    for (const auto& [key, parent_by_child] : groups) {
      const auto& [child_kind, parent_kind, params] = key;
      const auto children = std::ranges::to<NodeSuffixes>(std::views::keys(parent_by_child));
      const auto parents = std::ranges::to<NodeSuffixes>(std::views::values(parent_by_child));
      const Value endpoints =
          Value::of_list({make_name_pattern(get_node_name_prefix(child_kind), children),
                          make_name_pattern(get_node_name_prefix(parent_kind),
                                            collapse_equal_length_runs(parents))});
      add_link_entry({{"between", endpoints}}, params);
    }
  }

  const DiscoveredTopology& topology_;
  const GpuFamily& family_;
  NodeSuffixes suffix_by_device_;  ///< Each device's index among the devices of its `NodeKind`.
  std::map<NodeKind, std::size_t> device_count_by_kind_;
  std::vector<Value> node_entries_;
  std::vector<Value> link_entries_;
};

}  // namespace

Value::Entries make_topology_entries(const DiscoveredTopology& topology, const GpuFamily& family,
                                     const Value& gpu_reference) {
  return TopologyEntryWriter(topology, family).make_entries(gpu_reference);
}

int read_port_limit(CatalogKind kind, const Value& reference) {
  const auto ports = resolve_reference(kind, reference).find("ports");
  const int port_count = ports ? static_cast<int>(ports->integer(0, INT_MAX)) : 0;
  return port_count == 0 ? INT_MAX : port_count;
}

Value ensure_port_count(CatalogKind kind, const Value& reference, int required_port_count) {
  if (required_port_count <= read_port_limit(kind, reference)) return reference;
  return reference.with("ports", Value::of_text(std::to_string(required_port_count)));
}

}  // namespace flitwise

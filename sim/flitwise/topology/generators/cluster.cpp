// The `cluster` generator: copies of one machine, connected through their NICs by a Clos network.

#include <cstdint>
#include <format>
#include <ranges>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/config/catalog.hpp"
#include "flitwise/topology/generators/generators.hpp"

namespace flitwise {
namespace {

std::vector<NodeId> list_nic_nodes(const Topology& topology) {
  std::vector<NodeId> nics;
  for (NodeId node = 0; node < topology.nodes.size(); ++node) {
    if (topology.get_kind(node) == NodeKind::nic) nics.push_back(node);
  }
  return nics;
}

/// Attaches a ConnectX-7 to each GPU. The PCIe 5 link is faster than the NIC's network port, so it
/// is never the bottleneck.
void add_nic_per_gpu(TopologyBuilder& builder) {
  const std::vector<NodeId> gpus = builder.topology.gpus;
  const std::vector<NodeId> nics = builder.add_nodes(
      "nic", gpus.size(),
      builder.registry.register_device(NodeKind::nic, Value::of_text("connectx7")));
  const LinkBundle bundle =
      builder.read_link_bundle(Value::of_map({{"protocol", Value::of_text("pcie5")}}));
  for (const auto [gpu, nic] : std::views::zip(gpus, nics)) builder.connect_nodes(gpu, nic, bundle);
}

/// Replicates the topology in `builder` until there are `chassis_count` copies. GPUs and CPUs are
/// renamed with cluster-wide indices; other nodes get the prefix "nodeN-".
void replicate_chassis(TopologyBuilder& builder, std::uint32_t chassis_count) {
  Topology& topology = builder.topology;
  topology.grid.reset();
  const Topology prototype = topology;
  const auto nodes_per_chassis = static_cast<NodeId>(prototype.nodes.size());
  for (std::uint32_t chassis = 1; chassis < chassis_count; ++chassis) {
    const NodeId offset = chassis * nodes_per_chassis;
    for (const Node& node : prototype.nodes) builder.add_node({node.name, node.device, chassis});
    LinkBundle bundle{.definition = builder.definitions.topology};
    for (const Link& link : prototype.links) {
      bundle.type = link.type;
      bundle.latency = link.latency;
      builder.connect_nodes(link.ends[0] + offset, link.ends[1] + offset, bundle);
    }
    for (RouteRule rule : prototype.routing.table) {
      rule.node += offset;
      rule.destination += offset;
      for (NodeId& next_hop : rule.next_hops) next_hop += offset;
      topology.routing.table.push_back(std::move(rule));
    }
  }
  topology.chassis_count = chassis_count;
  for (Node& node : topology.nodes) node.name = std::format("node{}-{}", node.chassis, node.name);
  for (const auto& [prefix, ids] : {std::pair{"gpu", &topology.gpus}, {"cpu", &topology.cpus}}) {
    for (const auto [index, id] : std::views::enumerate(*ids)) {
      topology.nodes[id].name = prefix + std::to_string(index);
    }
  }
}

/// Returns the NICs of each leaf switch, at most `arity` per leaf. If `is_rail_optimized`, a leaf
/// has the NICs with the same local index in consecutive chassis; otherwise, consecutive NICs.
std::vector<std::vector<NodeId>> group_nics_by_leaf(const Topology& topology,
                                                    bool is_rail_optimized, std::size_t arity) {
  const std::vector<NodeId> nics = list_nic_nodes(topology);
  if (!is_rail_optimized) return split_into_node_groups(nics, arity);
  const std::size_t rail_count = nics.size() / topology.chassis_count;
  std::vector<std::vector<NodeId>> groups;
  for (std::size_t rail = 0; rail < rail_count; ++rail) {
    const auto rail_nics = std::span(nics).subspan(rail) | std::views::stride(rail_count) |
                           std::ranges::to<std::vector>();
    groups.append_range(split_into_node_groups(rail_nics, arity));
  }
  return groups;
}

}  // namespace

void generate_cluster(GeneratorContext& context) {
  TopologyBuilder& builder = context.builder;
  Topology& topology = builder.topology;
  Value& spec = context.spec;
  const std::size_t chassis_count = context.read_count("nodes", 1);
  const auto network = spec.find("network");
  const bool is_rail_optimized =
      !network || network->choice<bool>({{"rail", true}, {"fat-tree", false}});
  const Value machine = resolve_reference(CatalogKind::machine, spec.at("node"));
  if (machine.find("node")) {
    spec.at("node").fail("refers to a cluster, and clusters cannot nest; specify a single machine");
  }
  builder.add_definition(machine);
  if (list_nic_nodes(topology).empty()) add_nic_per_gpu(builder);

  const Value nic =
      builder.definitions.devices[topology.nodes[list_nic_nodes(topology).front()].device];
  if (!spec.find("protocol")) spec = spec.with("protocol", nic.at("network"));
  const Value switch_model = spec.find("switch").value_or(Value());
  if (switch_model.is_map() && !switch_model.find("extend")) {
    spec = spec.with("switch", switch_model.with("extend", Value::of_text("infiniband")));
  }
  const std::size_t arity = spec.find("arity") ? context.read_count("arity", 2) : 32;

  replicate_chassis(builder, chassis_count);
  const std::size_t first_switch = topology.nodes.size();
  add_clos_network(context, group_nics_by_leaf(topology, is_rail_optimized, arity), arity,
                   2 * arity);
  for (Node& node : std::span(topology.nodes).subspan(first_switch))
    node.is_inter_chassis_switch = true;
}

}  // namespace flitwise

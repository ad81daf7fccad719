#include "flitwise/topology/builder.hpp"

#include <format>
#include <optional>
#include <utility>

#include "flitwise/config/catalog.hpp"
#include "flitwise/config/text.hpp"
#include "flitwise/topology/generators/generators.hpp"
#include "flitwise/topology/graph_reader.hpp"
#include "flitwise/topology/node_names.hpp"
#include "flitwise/topology/routing/routing_reader.hpp"

namespace flitwise {
namespace {

constexpr std::size_t max_topology_links = std::size_t{1} << 21;
/// Bounds the memory of the deadlock check, which stores one bit per pair of a node's ports.
constexpr int max_ports_per_node = 1 << 16;

}  // namespace

bool occupies_port(const Device& device, const Protocol& protocol) {
  return device.kind != NodeKind::gpu || protocol.role == LinkRole::fabric;
}

void TopologyBuilder::add_definition(const Value& definition) {
  registry.add_declarations(definition);
  if (definition.find("generate")) {
    run_topology_generator(definition, *this);
  } else {
    read_nodes_and_links(definition, *this);
  }
  if (const auto routing = definition.find("routing")) read_routing(*routing, topology);
}

NodeId TopologyBuilder::add_node(Node node) {
  const auto id = static_cast<NodeId>(topology.nodes.size());
  if (id == max_nodes) {
    topology.origin.throw_error(
        std::format("the node count exceeds the limit of {}; use fewer nodes", max_nodes));
  }
  topology.nodes.push_back(std::move(node));
  used_port_counts_.push_back(0);
  if (topology.get_kind(id) == NodeKind::gpu) topology.gpus.push_back(id);
  if (topology.get_kind(id) == NodeKind::cpu) topology.cpus.push_back(id);
  return id;
}

std::vector<NodeId> TopologyBuilder::add_nodes(const std::string& prefix, std::size_t count,
                                               std::uint32_t device_index) {
  std::vector<NodeId> ids;
  ids.reserve(count);
  for (std::size_t index = 0; index < count; ++index) {
    ids.push_back(add_node({prefix + std::to_string(index), device_index}));
  }
  return ids;
}

LinkBundle TopologyBuilder::read_link_bundle(const Value& definition) {
  LinkBundle bundle{
      .type = registry.register_link_type(definition.at("protocol"), definition.find("lanes")),
      .definition = definition};
  if (const auto count = definition.find("count")) bundle.count = count->integer(1, 1024);
  const auto latency = definition.find("latency");
  bundle.latency =
      latency ? read_hop_latency(*latency) : topology.link_types[bundle.type].protocol.latency;
  return bundle;
}

void TopologyBuilder::connect_nodes(NodeId first, NodeId second, const LinkBundle& bundle) {
  if (first == second) {
    bundle.definition.fail(
        std::format("the link connects node {} to itself; specify two different nodes",
                    quote_text(topology.nodes[first].name)));
  }
  if (topology.links.size() + bundle.count > max_topology_links) {
    bundle.definition.fail(
        std::format("the link count exceeds the limit of {}; reduce `count` or the number of nodes",
                    max_topology_links));
  }
  allocate_ports(first, bundle);
  allocate_ports(second, bundle);
  topology.links.insert(topology.links.end(), bundle.count,
                        Link{{first, second}, bundle.type, bundle.latency});
}

void TopologyBuilder::connect_all_pairs(std::span<const NodeId> nodes, const LinkBundle& bundle) {
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    connect_bipartite(nodes.subspan(i, 1), nodes.subspan(i + 1), bundle);
  }
}

void TopologyBuilder::connect_bipartite(std::span<const NodeId> left, std::span<const NodeId> right,
                                        const LinkBundle& bundle) {
  for (const NodeId first : left) {
    for (const NodeId second : right) connect_nodes(first, second, bundle);
  }
}

void TopologyBuilder::allocate_ports(NodeId node, const LinkBundle& bundle) {
  const Device& device = topology.get_device(node);
  const Protocol& protocol = topology.link_types[bundle.type].protocol;
  const std::string& name = topology.nodes[node].name;
  int& used_port_count = used_port_counts_[node];
  if (occupies_port(device, protocol)) used_port_count += bundle.count;
  if (used_port_count > max_ports_per_node) {
    bundle.definition.fail(
        std::format("node {} has {} links, which exceeds the limit of {} links per node; reduce "
                    "`count` or the number of neighbours",
                    quote_text(name), used_port_count, max_ports_per_node));
  }
  const bool has_port_limit =
      device.ports > 0 && (enforce_gpu_port_limit || device.kind != NodeKind::gpu);
  if (has_port_limit && used_port_count > device.ports) {
    bundle.definition.fail(
        std::format("node {0} has {1} links, but device {2} has only {3} ports; remove links, or "
                    "increase `ports` with {{extend: {2}, ports: N}}",
                    quote_text(name), used_port_count, device.name, device.ports));
  }
  if (!device.input_buffer) return;
  const int max_packet_bytes = protocol.get_max_packet_flits() * protocol.flit_bytes;
  if (*device.input_buffer < max_packet_bytes) {
    definitions.devices[topology.nodes[node].device].fail(
        std::format("`buffer` of node {} ({} B) is smaller than the maximum {} packet size; use at "
                    "least {} B",
                    quote_text(name), *device.input_buffer, protocol.name, max_packet_bytes));
  }
}

ResolvedTopology resolve_topology(const Value& reference) {
  const Value definition = resolve_reference(CatalogKind::machine, reference);
  TopologyBuilder builder(definition);
  builder.add_definition(definition);
  builder.registry.check_declarations_used();
  Topology& topology = builder.topology;
  if (const auto name = definition.find("name")) {
    topology.name = name->text();
  } else if (topology.name.empty()) {
    // `--set` replaces a file path with the map `{extend: path, ...}`.
    const std::optional<Value> file = reference.is_scalar() ? reference : reference.find("extend");
    topology.name = file && file->is_scalar() ? file->file_path().stem().string() : "custom";
  }
  return {std::move(topology), std::move(builder.definitions)};
}

}  // namespace flitwise

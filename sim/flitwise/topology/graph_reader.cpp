#include "flitwise/topology/graph_reader.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <format>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/config/text.hpp"
#include "flitwise/topology/node_names.hpp"

namespace flitwise {
namespace {

/// Registers the device of the `nodes` item `entry`, and returns its index in `Topology::devices`.
std::uint32_t read_node_device(const Value& entry, DeviceRegistry& registry) {
  std::optional<std::uint32_t> device_index;
  for (const auto& [key, kind] : {std::pair{"gpu", NodeKind::gpu},
                                  {"cpu", NodeKind::cpu},
                                  {"switch", NodeKind::network_switch},
                                  {"nic", NodeKind::nic}}) {
    const auto reference = entry.find(key);
    if (!reference) continue;
    if (device_index) {
      reference->fail("`gpu`, `cpu`, `switch` and `nic` are mutually exclusive; specify only one");
    }
    device_index = registry.register_device(kind, *reference);
  }
  if (!device_index) {
    entry.fail("requires one of the keys `gpu`, `cpu`, `switch` and `nic`, such as gpu: p100");
  }
  return *device_index;
}

void read_node_entry(const Value& entry, TopologyBuilder& builder, NodeNames& names) {
  constexpr const char* empty_name_message = "must not be empty; specify a node name";
  entry.allow({"name", "gpu", "cpu", "switch", "nic"});
  const std::uint32_t device_index = read_node_device(entry, builder.registry);
  const std::vector<Value> patterns = entry.at("name").items();
  if (patterns.empty()) entry.at("name").fail(empty_name_message);
  for (const Value& pattern : patterns) {
    for (const std::string& name : expand_name_ranges(pattern)) {
      if (name.empty()) pattern.fail(empty_name_message);
      if (!names.add_name(name)) {
        pattern.fail(std::format("duplicate node name {}; rename one node", quote_text(name)));
      }
      builder.add_node({name, device_index});
    }
  }
}

/// Connects `left[i]` to `right[i]`. If one list is k times as long as the other, each block of k
/// consecutive nodes connects to one node of the shorter list.
void connect_nodes_in_order(const std::vector<NodeId>& left, const std::vector<NodeId>& right,
                            const LinkBundle& bundle, TopologyBuilder& builder) {
  const std::size_t pair_count = std::max(left.size(), right.size());
  if (pair_count % left.size() != 0 || pair_count % right.size() != 0) {
    bundle.definition.at("between").fail(
        std::format("cannot pair {} nodes with {} in order; make one node count a multiple of the "
                    "other, or set `pairing: all`",
                    left.size(), right.size()));
  }
  for (std::size_t i = 0; i < pair_count; ++i) {
    builder.connect_nodes(left[i * left.size() / pair_count], right[i * right.size() / pair_count],
                          bundle);
  }
}

void read_link_entry(const Value& entry, TopologyBuilder& builder, const NodeNames& names) {
  entry.allow({"between", "among", "pairing", "protocol", "count", "latency", "lanes"});
  const auto pairing = entry.find("pairing");
  if (const auto among = entry.find("among")) {
    if (pairing || entry.find("between")) {
      among->fail("cannot be combined with `between` or `pairing`; use one form per entry");
    }
    builder.connect_all_pairs(names.resolve_nodes(*among), builder.read_link_bundle(entry));
    return;
  }
  const std::vector<Value> endpoints = entry.at("between").items();
  if (endpoints.size() != 2) {
    entry.at("between").fail(
        std::format("requires 2 items, such as [gpu0, gpu1], got {}; use `among` to connect all "
                    "pairs in a group",
                    endpoints.size()));
  }
  const std::vector<NodeId> left = names.resolve_nodes(endpoints[0]);
  const std::vector<NodeId> right = names.resolve_nodes(endpoints[1]);
  if (pairing && pairing->choice<bool>({{"in-order", false}, {"all", true}})) {
    builder.connect_bipartite(left, right, builder.read_link_bundle(entry));
  } else {
    connect_nodes_in_order(left, right, builder.read_link_bundle(entry), builder);
  }
}

}  // namespace

void read_nodes_and_links(const Value& definition, TopologyBuilder& builder) {
  definition.allow({"name", "description", "nodes", "links", "routing", "protocols", "devices",
                    "library", "generate"});
  NodeNames names;
  for (const Value& entry : definition.at("nodes").items()) read_node_entry(entry, builder, names);
  if (builder.topology.gpus.empty()) {
    definition.at("nodes").fail("contains no GPU; add one, such as {name: gpu0, gpu: p100}");
  }
  if (const auto links = definition.find("links")) {
    for (const Value& entry : links->items()) read_link_entry(entry, builder, names);
  }
}

}  // namespace flitwise

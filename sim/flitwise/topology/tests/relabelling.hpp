#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/core/random_stream.hpp"
#include "flitwise/topology/machine.hpp"

namespace flitwise {

template <typename Item>
void shuffle_items(std::vector<Item>& items, RandomStream& random) {
  for (std::size_t i = 1; i < items.size(); ++i) std::swap(items[i], items[random.below(i + 1)]);
}

/// The machine that `yaml` defines, with its nodes, links and link ends in random order. Nodes keep
/// their names, and all chassis of a cluster have the same permutation. Dimension-order routing is
/// defined by the link order, so the result uses minimal routing instead.
inline std::shared_ptr<const Machine> make_relabelled_machine(const std::string& yaml,
                                                              std::uint64_t seed) {
  ResolvedTopology resolved = resolve_topology(Value::parse(yaml));
  Topology& topology = resolved.topology;
  RandomStream random(seed, "relabelling");
  const auto chassis_size = static_cast<NodeId>(
      std::ranges::count(topology.nodes, false, &Node::is_inter_chassis_switch) /
      topology.chassis_count);
  std::vector<NodeId> local_ids(std::from_range, std::views::iota(NodeId{0}, chassis_size));
  shuffle_items(local_ids, random);
  const std::vector<Node> nodes = topology.nodes;
  const auto get_new_id = [&](NodeId node) {
    if (nodes[node].is_inter_chassis_switch) return node;
    return node - node % chassis_size + local_ids[node % chassis_size];
  };
  for (NodeId node = 0; node < nodes.size(); ++node) topology.nodes[get_new_id(node)] = nodes[node];
  for (std::vector<NodeId>* ids : {&topology.gpus, &topology.cpus}) {
    std::ranges::transform(*ids, ids->begin(), get_new_id);
    std::ranges::sort(*ids);
  }
  for (Link& link : topology.links) {
    for (NodeId& end : link.ends) end = get_new_id(end);
    if (random.below(2) == 0) std::swap(link.ends[0], link.ends[1]);
  }
  shuffle_items(topology.links, random);
  topology.grid.reset();
  if (topology.routing.algorithm == RoutingAlgorithm::dimension_order) {
    topology.routing.algorithm = RoutingAlgorithm::minimal;
  }
  return std::make_shared<const Machine>(std::move(resolved));
}

}  // namespace flitwise

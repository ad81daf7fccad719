#pragma once

#include <map>
#include <optional>
#include <vector>

#include "flitwise/collective/ring_search.hpp"
#include "flitwise/topology/routing/routing_graph.hpp"

namespace flitwise {

/// The live links that routes use from one vertex to a neighbour.
struct ChassisArc {
  routing::Cost cost = 0;
  BundleRates rates;

  /// True for fabric links among GPUs and switches.
  bool is_fabric() const { return cost == routing::fabric_hop_cost; }
  auto operator<=>(const ChassisArc&) const = default;
};

/// The nodes and links of one chassis, in canonical order. It contains no node ids or ranks, so a
/// result that is computed from it does not depend on how the machine is numbered.
struct ChassisGraph {
  std::vector<NodeKind> kinds;                  ///< indexed by vertex
  std::vector<std::map<int, ChassisArc>> arcs;  ///< indexed by source, then target
  /// The vertices that run a rank, in depth-first order of the PCIe and socket tree.
  std::vector<int> members;
  Relay relay = Relay::store;

  bool is_gpu(int vertex) const { return kinds[vertex] == NodeKind::gpu; }
  auto operator<=>(const ChassisGraph&) const = default;
};

/// A chassis that contains at least one rank.
struct LabelledChassis {
  ChassisGraph graph;                          ///< with all links at their nominal rate
  std::optional<ChassisGraph> degraded_graph;  ///< set if a link is below its nominal rate
  std::vector<NodeId> nodes;                   ///< indexed by vertex
};

/// The chassis that contain `gpus`, in ascending order. All have the same vertex order, which is
/// canonical for the fault-free machine with `gpus` and `root_gpu` marked. Equal vertices of
/// different chassis are therefore on the same rail, and a fault does not renumber any vertex.
std::vector<LabelledChassis> label_chassis(const Topology& topology,
                                           const std::vector<NodeId>& gpus,
                                           std::optional<NodeId> root_gpu,
                                           const LinkHealth& health);

}  // namespace flitwise

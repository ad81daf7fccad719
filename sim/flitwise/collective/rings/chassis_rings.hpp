#pragma once

#include <map>
#include <utility>
#include <vector>

#include "flitwise/collective/ring_search.hpp"
#include "flitwise/collective/rings/chassis_graph.hpp"

namespace flitwise {

/// The rings of one chassis. All indices are vertices of its ChassisGraph.
struct ChassisRings {
  /// Has at least one ring. `prefix_rates` is empty if the rate depends on routes through switches
  /// that are not adjacent, or through host links.
  RingSet ring_set;
  /// The members, ordered so that those below one switch or socket are consecutive.
  std::vector<int> locality_order;
  /// The path of each ring hop that other GPUs can relay, including its switches and both ends.
  std::map<std::pair<int, int>, std::vector<int>> hop_paths;
  /// The minimum over the members of the fabric rate to other members and to switches.
  double degree_bound = 0;
  bool is_direct_network = false;  ///< the rings follow a ring or mesh of GPUs or of switches
};

/// Packs rings into the links between the members of `graph`, or between their switches. If there
/// is no Hamiltonian cycle, returns a short tour.
ChassisRings plan_chassis_rings(const ChassisGraph& graph);

/// True if each hop of `rings`, which were planned on `nominal_graph`, has a path that is unchanged
/// in `degraded_graph`.
bool has_intact_hops(const ChassisRings& rings, const ChassisGraph& nominal_graph,
                     const ChassisGraph& degraded_graph);

}  // namespace flitwise

#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "flitwise/report/charts/svg.hpp"
#include "flitwise/topology/topology.hpp"

namespace flitwise {

/// One or more nodes of the same kind that are drawn as a single box.
struct NodeGroup {
  std::vector<NodeId> nodes;
  Box box;  ///< `box.y` is relative to the top of the panel
};

struct TopologyPanel {
  std::string title;
  /// If true, the panel shows only the GPU-to-GPU links; if false, it shows all other links.
  bool has_gpu_to_gpu_links = false;
  std::vector<NodeGroup> groups;
  double height = 0;
  std::size_t grid_column_count = 0;  ///< 0 unless the layout is a grid
};

/// Returns a panel for the GPU-to-GPU links (in a quad, grid or circular layout), followed by a
/// panel for the switches and hosts (in a layered layout). An empty panel is omitted. The boxes of
/// a panel never overlap.
std::vector<TopologyPanel> compute_topology_layout(const Topology& topology);

bool has_two_gpu_ends(const Topology& topology, const Link& link);

}  // namespace flitwise

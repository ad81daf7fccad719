#include "flitwise/commands/topology_chart/topology_layout.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <map>
#include <numbers>
#include <utility>

namespace flitwise {
namespace {

using LayoutAdjacency = std::vector<std::vector<NodeId>>;

constexpr std::size_t max_boxes_per_row = 16;
constexpr std::size_t max_boxes_per_circle = 32;
constexpr double node_box_height = 36;
constexpr double panel_width = Svg::width - 2 * Svg::margin;

/// Returns the center of column `index` when the panel has `column_count` equal columns.
double compute_column_center(std::size_t index, std::size_t column_count) {
  return Svg::margin +
         panel_width * (static_cast<double>(index) + 0.5) / static_cast<double>(column_count);
}

double compute_box_width(std::size_t column_count) {
  return std::min(100.0, panel_width / static_cast<double>(column_count) - 9);
}

/// Returns one group per node up to `max_groups`. Larger sets get 9 groups if that divides
/// `node_count`, and otherwise 8.
std::size_t choose_group_count(std::size_t node_count, std::size_t max_groups) {
  if (node_count <= max_groups) return node_count;
  return node_count % 9 == 0 ? 9 : 8;
}

std::vector<NodeGroup> partition_into_groups(const std::vector<NodeId>& nodes,
                                             std::size_t group_count) {
  std::vector<NodeGroup> groups(group_count);
  for (std::size_t index = 0; index < nodes.size(); ++index) {
    groups[index * group_count / nodes.size()].nodes.push_back(nodes[index]);
  }
  return groups;
}

/// Requires sorted adjacency lists.
bool has_layout_edge(const LayoutAdjacency& adjacency, NodeId first, NodeId second) {
  return std::ranges::binary_search(adjacency[first], second);
}

/// True if `gpus` forms one 4-clique, or two 4-cliques with at most 8 edges between them.
bool is_quad_topology(const std::vector<NodeId>& gpus, const LayoutAdjacency& adjacency) {
  if (gpus.size() != 4 && gpus.size() != 8) return false;
  std::size_t cross_edge_count = 0;
  for (std::size_t first = 0; first < gpus.size(); ++first) {
    for (std::size_t second = 0; second < first; ++second) {
      const bool is_adjacent = has_layout_edge(adjacency, gpus[first], gpus[second]);
      const bool is_same_quad = first / 4 == second / 4;
      if (is_same_quad && !is_adjacent) return false;
      if (!is_same_quad && is_adjacent) ++cross_edge_count;
    }
  }
  return cross_edge_count <= 8;
}

/// The second quad mirrors the first, as in the conventional diagram of a hybrid cube mesh.
void apply_quad_layout(TopologyPanel& panel) {
  const double inner_offset = panel.groups.size() == 4 ? -100 : 110;
  for (std::size_t index = 0; index < panel.groups.size(); ++index) {
    const double sign = index < 4 ? -1 : 1;
    const double x_offset = inner_offset + (index % 4 < 2 ? 200 : 0);
    panel.groups[index].box = Box::make_centered_box(
        {Svg::width / 2 + sign * x_offset, index % 2 == 0 ? 70.0 : 240.0}, 96, node_box_height);
  }
  panel.height = 310;
}

/// Returns the column count of the 2D mesh or torus that `gpus` forms in row-major order, or 0 if
/// it forms neither.
std::size_t detect_grid_column_count(const std::vector<NodeId>& gpus,
                                     const LayoutAdjacency& adjacency) {
  const std::size_t gpu_count = gpus.size();
  const std::size_t max_columns = std::min(max_boxes_per_row, gpu_count / 2);
  for (std::size_t column_count = 2; column_count <= max_columns; ++column_count) {
    bool is_grid = gpu_count % column_count == 0 && gpu_count / column_count <= max_boxes_per_row;
    for (std::size_t rank = 0; is_grid && rank < gpu_count; ++rank) {
      const auto is_adjacent = [&](std::size_t peer_rank) {
        return has_layout_edge(adjacency, gpus[rank], gpus[peer_rank]);
      };
      is_grid = adjacency[gpus[rank]].size() <= 4 &&
                ((rank + 1) % column_count == 0 || is_adjacent(rank + 1)) &&
                (rank + column_count >= gpu_count || is_adjacent(rank + column_count));
    }
    if (is_grid) return column_count;
  }
  return 0;
}

void apply_grid_layout(TopologyPanel& panel, std::size_t column_count) {
  constexpr double row_pitch = 76;
  panel.grid_column_count = column_count;
  for (std::size_t index = 0; index < panel.groups.size(); ++index) {
    const std::size_t row = index / column_count;
    const double y = row_pitch * (static_cast<double>(row) + 0.7);
    panel.groups[index].box =
        Box::make_centered_box({compute_column_center(index % column_count, column_count), y},
                               0.75 * compute_box_width(column_count), node_box_height);
    panel.height = y + 0.7 * row_pitch;
  }
}

void apply_circular_layout(TopologyPanel& panel) {
  const auto group_count = static_cast<double>(panel.groups.size());
  const double box_width = group_count > 16 ? 56 : 80;
  const double x_radius = std::clamp(group_count * 32, 160.0, 420.0);
  const double y_radius = group_count <= 2 ? 0 : std::clamp(group_count * 20, 90.0, 400.0);
  for (std::size_t index = 0; index < panel.groups.size(); ++index) {
    const double phase = (static_cast<double>(index) + (group_count <= 2 ? 0 : 0.5)) / group_count;
    const double angle = 2 * std::numbers::pi * phase;
    panel.groups[index].box = Box::make_centered_box(
        {Svg::width / 2 - x_radius * std::cos(angle), 26 + y_radius * (1 - std::sin(angle))},
        box_width, node_box_height);
  }
  panel.height = 2 * y_radius + 52;
}

TopologyPanel make_gpu_panel(const std::vector<NodeId>& gpus, const LayoutAdjacency& adjacency) {
  const std::size_t column_count = detect_grid_column_count(gpus, adjacency);
  const std::size_t group_count =
      column_count > 0 ? gpus.size() : choose_group_count(gpus.size(), max_boxes_per_circle);
  TopologyPanel panel{"Between GPUs", true, partition_into_groups(gpus, group_count)};
  if (is_quad_topology(gpus, adjacency)) {
    apply_quad_layout(panel);
  } else if (column_count > 0) {
    apply_grid_layout(panel, column_count);
  } else {
    apply_circular_layout(panel);
  }
  return panel;
}

struct TierAssignment {
  /// The hop count from the nearest GPU: positive for a switch of the GPU fabric, and negative for
  /// hosts and the network.
  int tier = 0;
  std::size_t nearest_gpu_rank = 0;  ///< the sort key within a tier
};

/// Assigns a tier to each node by a multi-source breadth-first search from the GPUs.
std::vector<TierAssignment> assign_node_tiers(const Topology& topology,
                                              const LayoutAdjacency& adjacency) {
  constexpr int max_depth = 5;
  std::vector<bool> is_fabric_switch(topology.nodes.size());
  for (LinkId link = 0; link < topology.links.size(); ++link) {
    if (topology.get_protocol(link).role != LinkRole::fabric) continue;
    for (const NodeId end : topology.links[link].ends) {
      is_fabric_switch[end] = topology.get_device(end).kind == NodeKind::network_switch;
    }
  }
  std::vector<TierAssignment> assignments(topology.nodes.size(), {-max_depth, 0});
  std::vector<bool> is_visited(topology.nodes.size());
  std::vector<NodeId> queue = topology.gpus;
  for (std::size_t rank = 0; rank < queue.size(); ++rank) {
    assignments[queue[rank]] = {0, rank};
    is_visited[queue[rank]] = true;
  }
  for (std::size_t head = 0; head < queue.size(); ++head) {
    const auto [tier, rank] = assignments[queue[head]];
    const int depth = std::min(std::abs(tier) + 1, max_depth);
    for (const NodeId neighbor : adjacency[queue[head]]) {
      if (is_visited[neighbor]) continue;
      is_visited[neighbor] = true;
      assignments[neighbor] = {is_fabric_switch[neighbor] ? depth : -depth, rank};
      queue.push_back(neighbor);
    }
  }
  return assignments;
}

TopologyPanel make_tier_panel(const Topology& topology, const LayoutAdjacency& adjacency) {
  constexpr double row_pitch = 104;
  const std::vector<TierAssignment> assignments = assign_node_tiers(topology, adjacency);
  // Rows are sorted by tier, then by descending NodeKind, which puts NICs above CPUs and therefore
  // next to the network.
  std::map<std::pair<int, int>, std::vector<NodeId>> rows;
  for (NodeId node = 0; node < topology.nodes.size(); ++node) {
    const int kind_index = std::to_underlying(topology.get_device(node).kind);
    rows[{assignments[node].tier, -kind_index}].push_back(node);
  }
  TopologyPanel panel{"Switches and hosts"};
  const bool has_long_row = std::ranges::any_of(
      rows, [](const auto& row) { return row.second.size() > max_boxes_per_row; });
  double y = 44;
  int previous_tier = std::numeric_limits<int>::min();
  for (auto& [row_key, nodes] : rows) {
    std::ranges::stable_sort(nodes, {},
                             [&](NodeId node) { return assignments[node].nearest_gpu_rank; });
    std::size_t group_count =
        choose_group_count(nodes.size(), has_long_row ? 9 : max_boxes_per_row);
    // If the previous row is in the same tier, its links cross this row and need wider gaps.
    const bool is_crossed = std::exchange(previous_tier, row_key.first) == row_key.first;
    if (has_long_row && is_crossed) group_count = std::min(group_count, 4UZ);
    std::vector<NodeGroup> groups = partition_into_groups(nodes, group_count);
    for (std::size_t index = 0; index < group_count; ++index) {
      groups[index].box = Box::make_centered_box({compute_column_center(index, group_count), y},
                                                 compute_box_width(group_count), node_box_height);
    }
    panel.groups.append_range(groups);
    panel.height = y + 52;
    y += row_pitch;
  }
  return panel;
}

}  // namespace

bool has_two_gpu_ends(const Topology& topology, const Link& link) {
  return std::ranges::all_of(
      link.ends, [&](NodeId end) { return topology.get_device(end).kind == NodeKind::gpu; });
}

std::vector<TopologyPanel> compute_topology_layout(const Topology& topology) {
  LayoutAdjacency gpu_adjacency(topology.nodes.size());
  LayoutAdjacency tier_adjacency(topology.nodes.size());
  bool has_gpu_to_gpu_links = false;
  for (const Link& link : topology.links) {
    const bool is_gpu_to_gpu = has_two_gpu_ends(topology, link);
    has_gpu_to_gpu_links = has_gpu_to_gpu_links || is_gpu_to_gpu;
    LayoutAdjacency& adjacency = is_gpu_to_gpu ? gpu_adjacency : tier_adjacency;
    adjacency[link.ends[0]].push_back(link.ends[1]);
    adjacency[link.ends[1]].push_back(link.ends[0]);
  }
  for (std::vector<NodeId>& neighbors : gpu_adjacency) {
    std::ranges::sort(neighbors);
    neighbors.erase(std::ranges::unique(neighbors).begin(), neighbors.end());
  }
  std::vector<TopologyPanel> panels;
  if (has_gpu_to_gpu_links) panels.push_back(make_gpu_panel(topology.gpus, gpu_adjacency));
  if (!has_gpu_to_gpu_links || topology.gpus.size() < topology.nodes.size()) {
    panels.push_back(make_tier_panel(topology, tier_adjacency));
  }
  return panels;
}

}  // namespace flitwise

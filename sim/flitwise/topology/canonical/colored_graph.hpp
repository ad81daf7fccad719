#pragma once

#include <algorithm>
#include <span>
#include <vector>

#include "flitwise/topology/topology.hpp"

namespace flitwise {

/// An undirected simple graph with vertex and edge colours. Only the order of the colours matters.
struct ColoredGraph {
  struct Edge {
    int target = 0;
    int color = 0;
  };

  std::vector<int> vertex_colors;
  std::vector<std::vector<Edge>> edges;  ///< indexed by vertex; each edge appears at both ends
};

/// Replaces each of `keys` by its index among the sorted distinct keys.
template <typename Key>
std::vector<int> convert_keys_to_colors(const std::vector<Key>& keys) {
  std::vector<Key> distinct_keys = keys;
  std::ranges::sort(distinct_keys);
  distinct_keys.erase(std::ranges::unique(distinct_keys).begin(), distinct_keys.end());
  std::vector<int> colors;
  colors.reserve(keys.size());
  for (const Key& key : keys) {
    colors.push_back(
        static_cast<int>(std::ranges::lower_bound(distinct_keys, key) - distinct_keys.begin()));
  }
  return colors;
}

/// The subgraph of `topology` with the sorted `nodes`, in that order, and the `links` among them.
/// The colours depend on the parameters of the devices and links, but not on names of nodes or on
/// declaration order.
ColoredGraph make_colored_graph(const Topology& topology, std::span<const NodeId> nodes,
                                std::span<const LinkId> links);

}  // namespace flitwise

#pragma once

#include <compare>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include "flitwise/topology/analysis/uniform_load.hpp"

namespace flitwise {

/// Adjacency lists of the GPU fabric: the fabric links among GPUs and switches, plus any other link
/// that carries GPU-to-GPU traffic. Parallel links are merged into one edge.
struct FabricGraph {
  struct Edge {
    NodeId to = 0;
    std::int64_t link_count = 0;
    std::int64_t bytes_per_second = 0;
    auto operator<=>(const Edge&) const = default;
  };

  FabricGraph(const Topology& topology, const UniformLoad& load);

  /// Partitions the GPUs into classes of twin vertices, which have identical edges and so are
  /// interchangeable in any cut. Classes and their members are in rank order.
  std::vector<std::vector<NodeId>> find_twin_classes() const;
  /// The sorted (source, target) pairs of all directed edges.
  std::vector<std::pair<NodeId, NodeId>> make_edge_list() const;

  std::vector<NodeId> gpus;
  std::vector<std::vector<Edge>> edges;  ///< indexed by source node, each sorted by `to`
  std::size_t edge_count = 0;            ///< directed edges, two per adjacent node pair
  bool has_non_gpu_nodes = false;
};

}  // namespace flitwise

#pragma once

#include <cstdint>
#include <memory>
#include <span>

#include "flitwise/topology/analysis/fabric_graph.hpp"

namespace flitwise {

/// Computes minimum cuts between sets of GPUs with the Boykov-Kolmogorov maximum-flow algorithm.
class MinCutSolver {
 public:
  /// `capacity` selects the edge field that a cut sums: `link_count` or `bytes_per_second`.
  MinCutSolver(const FabricGraph& fabric, std::int64_t FabricGraph::Edge::* capacity);
  ~MinCutSolver();

  std::int64_t compute_min_cut(std::span<const NodeId> left_gpus,
                               std::span<const NodeId> right_gpus);
  /// True if the last `compute_min_cut` assigned `node` to the side of `left_gpus`.
  bool is_on_left_side(NodeId node) const;

 private:
  struct FlowNetwork;
  std::unique_ptr<FlowNetwork> network_;
};

}  // namespace flitwise

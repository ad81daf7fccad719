#include "flitwise/topology/analysis/cut_refiner.hpp"

#include <cstdlib>
#include <optional>
#include <utility>

namespace flitwise {
namespace {

/// Moves each node to the opposite side at most once, highest gain first, and retains the best
/// balanced partition among the intermediate states.
class FiducciaMattheysesPass {
 public:
  FiducciaMattheysesPass(const FabricGraph& fabric, std::vector<bool> is_left)
      : fabric_(fabric),
        is_left_(std::move(is_left)),
        gains_(is_left_.size()),
        imbalance_deltas_(is_left_.size()) {
    for (const NodeId gpu : fabric.gpus) imbalance_deltas_[gpu] = is_left_[gpu] ? -1 : 1;
    for (NodeId node = 0; node < is_left_.size(); ++node) {
      if (!fabric.edges[node].empty()) unlocked_nodes_.push_back(node);
      for (const auto& edge : fabric.edges[node]) {
        gains_[node] += edge.bytes_per_second * (is_left_[node] != is_left_[edge.to] ? 1 : -1);
      }
    }
  }

  /// Returns the maximum cumulative gain, and overwrites `best_partition` if that gain is positive.
  std::int64_t find_best_partition(std::vector<bool>& best_partition) {
    std::int64_t total_gain = 0;
    std::int64_t max_gain = 0;
    while (const auto node = find_max_gain_node()) {
      total_gain += gains_[*node];
      move_node(*node);
      if (imbalance_ == 0 && total_gain > max_gain) {
        max_gain = total_gain;
        best_partition = is_left_;
      }
    }
    return max_gain;
  }

 private:
  std::optional<NodeId> find_max_gain_node() const {
    std::optional<NodeId> best_node;
    for (const NodeId node : unlocked_nodes_) {
      if (std::abs(imbalance_ + imbalance_deltas_[node]) > 1) continue;
      if (!best_node || gains_[node] > gains_[*best_node]) best_node = node;
    }
    return best_node;
  }

  void move_node(NodeId node) {
    std::erase(unlocked_nodes_, node);
    imbalance_ += imbalance_deltas_[node];
    is_left_[node] = !is_left_[node];
    for (const auto& edge : fabric_.edges[node]) {
      gains_[edge.to] += edge.bytes_per_second * (is_left_[node] != is_left_[edge.to] ? 2 : -2);
    }
  }

  const FabricGraph& fabric_;
  std::vector<bool> is_left_;
  std::vector<std::int64_t> gains_;    ///< reduction in cut bandwidth from moving each node
  std::vector<int> imbalance_deltas_;  ///< change in the left GPU count from moving each node
  std::vector<NodeId> unlocked_nodes_;
  int imbalance_ = 0;
};

}  // namespace

std::int64_t refine_cut(const FabricGraph& fabric, std::vector<bool> is_left) {
  constexpr int max_passes = 8;
  std::int64_t total_gain = 0;
  for (int pass = 0; pass < max_passes; ++pass) {
    const std::int64_t gain = FiducciaMattheysesPass(fabric, is_left).find_best_partition(is_left);
    if (gain == 0) break;
    total_gain += gain;
  }
  return total_gain;
}

}  // namespace flitwise

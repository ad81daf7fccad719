#include <boost/graph/breadth_first_search.hpp>

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <numeric>
#include <span>
#include <vector>

#include "flitwise/topology/analysis/cut_refiner.hpp"
#include "flitwise/topology/analysis/cuts.hpp"
#include "flitwise/topology/analysis/min_cut_solver.hpp"
#include "flitwise/topology/routing/csr_graph.hpp"

namespace flitwise {
namespace {

/// Evaluates balanced partitions of the GPUs, and retains the minimum cut bandwidth.
class BisectionSearch {
 public:
  explicit BisectionSearch(const FabricGraph& fabric)
      : fabric_(fabric),
        solver_(fabric, &FabricGraph::Edge::bytes_per_second),
        twin_classes_(fabric.find_twin_classes()),
        left_gpu_count_(fabric.gpus.size() / 2) {
    const auto edges = fabric.make_edge_list();
    graph_ = CsrGraph<>(boost::edges_are_sorted, edges.begin(), edges.end(), fabric.edges.size());
  }

  double get_min_cut_GBps() const { return static_cast<double>(min_cut_) / 1e9; }

  /// True if the balanced partitions, counted up to permutations of twins, are few enough for
  /// `evaluate_all_partitions`.
  bool can_enumerate_partitions() const {
    if (twin_classes_.size() > 32) return false;
    // Element `size` counts the ways to select `size` GPUs from the classes processed so far.
    std::vector<double> selection_counts(left_gpu_count_ + 1);
    selection_counts[0] = 1;
    for (const auto& twins : twin_classes_) {
      std::partial_sum(selection_counts.begin(), selection_counts.end(), selection_counts.begin());
      for (std::size_t size = left_gpu_count_; size > twins.size(); --size) {
        selection_counts[size] -= selection_counts[size - twins.size() - 1];
      }
    }
    const double max_edge_visits = fabric_.has_non_gpu_nodes ? 4e6 : 2e7;
    return selection_counts.back() * static_cast<double>(fabric_.edge_count) <= max_edge_visits;
  }

  /// Recursively assigns the twin classes from `class_index` onward to the two sides.
  void evaluate_all_partitions(std::size_t class_index = 0) {
    if (class_index == twin_classes_.size()) {
      if (left_gpus_.size() == left_gpu_count_) {
        min_cut_ = std::min(min_cut_, compute_partition_cut());
      }
      return;
    }
    const std::span<const NodeId> twins = twin_classes_[class_index];
    for (std::size_t left_count = 0; left_count <= twins.size(); ++left_count) {
      left_gpus_.append_range(twins.first(left_count));
      right_gpus_.append_range(twins.subspan(left_count));
      if (left_gpus_.size() <= left_gpu_count_ &&
          right_gpus_.size() <= fabric_.gpus.size() - left_gpu_count_) {
        evaluate_all_partitions(class_index + 1);
      }
      left_gpus_.resize(left_gpus_.size() - left_count);
      right_gpus_.resize(right_gpus_.size() - (twins.size() - left_count));
    }
  }

  /// Evaluates the partition between the first and second halves of `gpu_order`.
  void evaluate_ordered_partition(std::span<const NodeId> gpu_order) {
    constexpr std::size_t max_refined_node_count = 1100;
    std::int64_t cut = solver_.compute_min_cut(gpu_order.first(left_gpu_count_),
                                               gpu_order.subspan(left_gpu_count_));
    if (fabric_.edges.size() <= max_refined_node_count) {
      std::vector<bool> is_left(fabric_.edges.size());
      for (NodeId node = 0; node < is_left.size(); ++node) {
        is_left[node] = solver_.is_on_left_side(node);
      }
      cut -= refine_cut(fabric_, is_left);
    }
    min_cut_ = std::min(min_cut_, cut);
  }

  /// Separates the GPUs that are closer to `source` from those closer to its neighbour `target`.
  void evaluate_partition_across_link(NodeId source, NodeId target) {
    const std::vector<int> source_distances = compute_hop_distances(source);
    const std::vector<int> target_distances = compute_hop_distances(target);
    std::vector<NodeId> gpu_order = fabric_.gpus;
    std::ranges::stable_sort(
        gpu_order, {}, [&](NodeId gpu) { return source_distances[gpu] - target_distances[gpu]; });
    evaluate_ordered_partition(gpu_order);
  }

 private:
  /// The minimum cut between `left_gpus_` and `right_gpus_`, in bytes per second.
  std::int64_t compute_partition_cut() {
    if (fabric_.has_non_gpu_nodes) return solver_.compute_min_cut(left_gpus_, right_gpus_);
    is_right_.assign(fabric_.edges.size(), 0);
    for (const NodeId gpu : right_gpus_) is_right_[gpu] = 1;
    std::int64_t cut = 0;
    for (const NodeId gpu : left_gpus_) {
      for (const auto& edge : fabric_.edges[gpu]) cut += is_right_[edge.to] * edge.bytes_per_second;
    }
    return cut;
  }

  /// Indexed by NodeId; -1 for a node that is unreachable from `source`.
  std::vector<int> compute_hop_distances(NodeId source) const {
    std::vector<int> distances(fabric_.edges.size(), -1);
    distances[source] = 0;
    const auto recorder = boost::record_distances(distances.data(), boost::on_tree_edge{});
    boost::breadth_first_search(graph_, source, boost::visitor(boost::make_bfs_visitor(recorder)));
    return distances;
  }

  const FabricGraph& fabric_;
  CsrGraph<> graph_;
  MinCutSolver solver_;
  std::vector<std::vector<NodeId>> twin_classes_;
  std::size_t left_gpu_count_;
  std::vector<NodeId> left_gpus_;
  std::vector<NodeId> right_gpus_;
  std::vector<std::uint8_t> is_right_;                               ///< indexed by NodeId
  std::int64_t min_cut_ = std::numeric_limits<std::int64_t>::max();  ///< bytes per second
};

/// Returns `load.bottleneck_channel` and up to `max_count - 1` evenly spaced channels with at least
/// 90% utilization. A minimum bisection tends to cross such channels.
std::vector<ChannelId> sample_saturated_channels(const UniformLoad& load, std::size_t max_count) {
  std::vector<ChannelId> saturated;
  for (ChannelId channel = 0; channel < load.utilization.size(); ++channel) {
    if (load.utilization[channel] >= 0.9) saturated.push_back(channel);
  }
  const std::size_t sample_count = std::min(max_count, saturated.size());
  std::vector<ChannelId> samples{load.bottleneck_channel};
  for (std::size_t i = 1; i < sample_count; ++i) {
    samples.push_back(saturated[i * saturated.size() / sample_count]);
  }
  return samples;
}

}  // namespace

Bisection compute_bisection(const Topology& topology, const UniformLoad& load) {
  const std::size_t gpu_count = topology.gpus.size();
  if (gpu_count < 2) return {};
  const FabricGraph fabric(topology, load);
  BisectionSearch search(fabric);
  if (search.can_enumerate_partitions()) {
    search.evaluate_all_partitions();
    return {search.get_min_cut_GBps(), search.get_min_cut_GBps()};
  }
  // Every bisection must carry the uniform traffic between its halves at `load.throughput_GBps`.
  const std::size_t left_gpu_count = gpu_count / 2;
  const double lower_bound_GBps =
      load.throughput_GBps * static_cast<double>(left_gpu_count * (gpu_count - left_gpu_count)) /
      static_cast<double>(gpu_count - 1);
  const auto is_optimal = [&] {
    return search.get_min_cut_GBps() <= lower_bound_GBps * (1 + 1e-9);
  };
  search.evaluate_ordered_partition(fabric.gpus);
  const std::size_t max_samples = std::min<std::size_t>(12, 400'000 / (fabric.edge_count + 1));
  for (const ChannelId channel : sample_saturated_channels(load, max_samples)) {
    if (is_optimal()) break;
    search.evaluate_partition_across_link(topology.get_source(channel),
                                          topology.get_target(channel));
  }
  return {search.get_min_cut_GBps(), is_optimal() ? search.get_min_cut_GBps() : lower_bound_GBps};
}

}  // namespace flitwise

#include "flitwise/study/search/load_estimator.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numeric>

namespace flitwise {

bool TrafficMatrix::is_uniform() const {
  for (std::size_t destination = 0; destination < bytes.size(); ++destination) {
    for (std::size_t source = 0; source < bytes.size(); ++source) {
      if (source == destination) continue;
      if (std::abs(bytes[destination][source] - bytes[0][1]) > 0.01 * bytes[0][1]) return false;
    }
  }
  return true;
}

bool are_scores_equal(double first, double second) { return std::abs(second / first - 1) < 1e-12; }

void LoadEstimator::build_adjacency(const CandidateGraph& graph) {
  offsets_.assign(graph.node_count + 1, 0);
  for (const auto& link : graph.links) {
    for (const int node : link) ++offsets_[node];
  }
  std::partial_sum(offsets_.begin(), offsets_.end(), offsets_.begin());
  targets_.resize(2 * graph.links.size());
  for (const auto& [first, second] : graph.links) {
    targets_[--offsets_[first]] = second;
    targets_[--offsets_[second]] = first;
  }
  loads_.assign(targets_.size(), 0);
  distances_.resize(graph.node_count);
  next_hop_counts_.resize(graph.node_count);
  transit_bytes_.resize(graph.node_count);
  bfs_order_.resize(graph.node_count + 1);  // the branchless enqueue writes one element ahead
}

/// Breadth-first search from `destination`. Returns false if a node is unreachable. The inner loop
/// is branchless, because branches on a random graph are frequently mispredicted.
bool LoadEstimator::compute_distances(int destination) {
  const auto node_count = static_cast<int>(distances_.size());
  std::ranges::fill(distances_, node_count);
  std::ranges::fill(next_hop_counts_, 0);
  distances_[destination] = 0;
  bfs_order_[0] = destination;
  int visited_count = 1;
  for (int i = 0; i < visited_count; ++i) {
    const int node = bfs_order_[i];
    const int new_distance = distances_[node] + 1;
    for (int channel = offsets_[node], end = offsets_[node + 1]; channel < end; ++channel) {
      const int neighbour = targets_[channel];
      const int old_distance = distances_[neighbour];
      bfs_order_[visited_count] = neighbour;
      visited_count += old_distance > new_distance;
      next_hop_counts_[neighbour] += old_distance >= new_distance;
      distances_[neighbour] = std::min(old_distance, new_distance);
    }
  }
  return visited_count == node_count;
}

/// Adds the traffic for `destination` to `loads_`, visiting nodes by decreasing distance. The inner
/// loop is branchless, as in `compute_distances`.
void LoadEstimator::accumulate_loads(int destination, int gpu_count) {
  std::ranges::copy(traffic_.bytes[destination], transit_bytes_.begin());
  std::fill(transit_bytes_.begin() + gpu_count, transit_bytes_.end(), 0);
  for (std::size_t i = distances_.size() - 1; i > 0; --i) {
    const int node = bfs_order_[i];
    const double bytes_if_next_hop[] = {0, transit_bytes_[node] / next_hop_counts_[node]};
    for (int channel = offsets_[node], end = offsets_[node + 1]; channel < end; ++channel) {
      const double bytes = bytes_if_next_hop[distances_[targets_[channel]] < distances_[node]];
      loads_[channel] += bytes;
      transit_bytes_[targets_[channel]] += bytes;
    }
  }
}

LoadEstimate LoadEstimator::estimate_load(const CandidateGraph& graph) {
  build_adjacency(graph);
  LoadEstimate estimate;
  for (int destination = 0; destination < graph.gpu_count; ++destination) {
    if (!compute_distances(destination)) return {std::numeric_limits<double>::infinity()};
    const int eccentricity =
        *std::max_element(distances_.begin(), distances_.begin() + graph.gpu_count);
    estimate.diameter = std::max(estimate.diameter, eccentricity);
    accumulate_loads(destination, graph.gpu_count);
  }
  const auto channel_count = static_cast<double>(loads_.size());
  double eighth_power_sum = 0;
  for (const double load : loads_) {
    const double fourth_power = load * load * load * load;
    eighth_power_sum += fourth_power * fourth_power;
    estimate.mean_load += load / channel_count;
  }
  estimate.score = std::sqrt(std::sqrt(std::sqrt(eighth_power_sum / channel_count)));
  return estimate;
}

}  // namespace flitwise

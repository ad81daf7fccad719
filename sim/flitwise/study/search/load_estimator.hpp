#pragma once

#include <vector>

#include "flitwise/study/search/candidate_graph.hpp"

namespace flitwise {

/// The bytes that a workload sends between each pair of GPUs.
struct TrafficMatrix {
  std::vector<std::vector<double>> bytes;  ///< indexed as `bytes[destination][source]`

  /// True if all off-diagonal entries are equal within 1%, so that GPU placement is irrelevant.
  bool is_uniform() const;
};

/// Channel loads in bytes, when each node splits traffic equally among its shortest-path next hops.
struct LoadEstimate {
  /// The power mean (exponent 8) of the channel loads: a smooth approximation of the maximum, which
  /// also reflects partial improvements. Infinite if the graph is disconnected.
  double score = 0;
  double mean_load = 0;  ///< a lower bound on the maximum channel load under any routing
  int diameter = 0;      ///< maximum hop count between two GPUs
};

/// An approximate isomorphism test: isomorphic graphs have equal scores, up to rounding.
bool are_scores_equal(double first, double second);

/// Computes `LoadEstimate`s for one traffic matrix, which must outlive the estimator. Not
/// thread-safe, because calls share scratch buffers.
class LoadEstimator {
 public:
  explicit LoadEstimator(const TrafficMatrix& traffic) : traffic_(traffic) {}
  LoadEstimate estimate_load(const CandidateGraph& graph);

 private:
  void build_adjacency(const CandidateGraph& graph);
  bool compute_distances(int destination);
  void accumulate_loads(int destination, int gpu_count);

  const TrafficMatrix& traffic_;
  /// Compressed sparse rows: the index of each node's first channel in `targets_` and `loads_`.
  std::vector<int> offsets_;
  std::vector<int> targets_;
  std::vector<double> loads_;
  std::vector<int> distances_;
  std::vector<int> bfs_order_;
  std::vector<int> next_hop_counts_;   ///< each node's count of shortest-path output channels
  std::vector<double> transit_bytes_;  ///< injected plus forwarded bytes of each node
};

}  // namespace flitwise

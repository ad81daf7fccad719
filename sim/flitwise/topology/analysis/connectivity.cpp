#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <vector>

#include "flitwise/topology/analysis/cuts.hpp"
#include "flitwise/topology/analysis/fabric_graph.hpp"
#include "flitwise/topology/analysis/min_cut_solver.hpp"

namespace flitwise {

EdgeConnectivity compute_edge_connectivity(const Topology& topology, const UniformLoad& load) {
  if (topology.gpus.size() < 2) return {};
  const FabricGraph fabric(topology, load);
  // Every cut separates the first GPU from another GPU, so one sink per twin class is sufficient.
  // The minimum degree of a GPU is the initial upper bound.
  std::vector<NodeId> sinks;
  std::int64_t min_cut = std::numeric_limits<int>::max();
  for (const auto& twins : fabric.find_twin_classes()) {
    if (twins.back() != fabric.gpus.front()) sinks.push_back(twins.back());
    std::int64_t degree = 0;
    for (const auto& edge : fabric.edges[twins.front()]) degree += edge.link_count;
    min_cut = std::min(min_cut, degree);
  }
  constexpr std::size_t max_edge_visits = 3'000'000;
  const std::size_t sample_count = std::clamp<std::size_t>(
      max_edge_visits / (fabric.edge_count + topology.nodes.size() * 4), 1, sinks.size());
  const int lower_bound = load.unreachable_pairs > 0 ? 0 : 1;
  MinCutSolver solver(fabric, &FabricGraph::Edge::link_count);
  for (std::size_t i = 0; i < sample_count && min_cut > lower_bound; ++i) {
    const NodeId sink = sinks[sinks.size() - 1 - i * sinks.size() / sample_count];
    min_cut = std::min(min_cut, solver.compute_min_cut({fabric.gpus.data(), 1}, {&sink, 1}));
  }
  return {static_cast<int>(min_cut), sample_count == sinks.size() || min_cut == lower_bound};
}

}  // namespace flitwise

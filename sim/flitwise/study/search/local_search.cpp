#include "flitwise/study/search/local_search.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <iterator>
#include <utility>
#include <vector>

namespace flitwise {
namespace {

/// Double-edge swap of the link at `link_index` with a random link, which preserves all degrees.
/// Returns false, without swapping, if the result would contain a self-loop.
bool try_edge_swap(CandidateGraph& graph, std::size_t link_index, RandomStream& random) {
  auto& first = graph.links[link_index];
  auto& second = graph.links[random.below(graph.links.size())];
  if (random.below(2) == 1) std::swap(second[0], second[1]);
  if (first[0] == second[1] || second[0] == first[1]) return false;
  std::swap(first[1], second[1]);
  return true;
}

/// Connects switch ports to GPUs round-robin, because random matching rarely produces a balanced
/// assignment. Matches the remaining ports randomly (configuration model), then removes self-loops.
CandidateGraph make_initial_graph(const DegreeSequence& sequence, RandomStream& random) {
  CandidateGraph graph{sequence.gpu_count, static_cast<int>(sequence.degrees.size())};
  std::vector<int> free_ports = sequence.degrees;
  int gpu = 0;
  for (int node = graph.gpu_count; node < graph.node_count; ++node) {
    for (; free_ports[node] > 0 && free_ports[gpu] > 0; gpu = (gpu + 1) % graph.gpu_count) {
      graph.links.push_back({gpu, node});
      --free_ports[gpu];
      --free_ports[node];
    }
  }
  std::vector<int> stubs;
  for (int node = 0; node < graph.node_count; ++node) {
    stubs.insert(stubs.end(), free_ports[node], node);
  }
  // Fisher-Yates shuffle; the output of `std::shuffle` differs between standard libraries.
  for (std::size_t i = stubs.size(); i > 1; --i) std::swap(stubs[i - 1], stubs[random.below(i)]);
  for (std::size_t i = 0; i + 1 < stubs.size(); i += 2) {
    graph.links.push_back({stubs[i], stubs[i + 1]});
  }
  for (std::size_t i = 0; i < graph.links.size(); ++i) {
    while (graph.links[i][0] == graph.links[i][1]) try_edge_swap(graph, i, random);
  }
  return graph;
}

}  // namespace

bool try_archive_graph(GraphArchive& archive, double score, const CandidateGraph& graph) {
  const auto next = archive.lower_bound(score);
  if (next != archive.end() && are_scores_equal(next->first, score)) return false;
  if (next != archive.begin() && are_scores_equal(std::prev(next)->first, score)) return false;
  return archive.emplace(score, graph).second;
}

GraphArchive anneal_graphs(const DegreeSequence& sequence, const TrafficMatrix& traffic,
                           std::int64_t step_count, std::size_t graph_count, RandomStream random) {
  LoadEstimator estimator(traffic);
  const bool is_placement_sensitive = !traffic.is_uniform();
  CandidateGraph current = make_initial_graph(sequence, random);
  CandidateGraph proposal;
  GraphArchive archive;
  const auto evaluate_graph = [&](const CandidateGraph& graph) {
    const double score = estimator.estimate_load(graph).score;
    if (std::isfinite(score) && (archive.size() < graph_count || score < archive.rbegin()->first)) {
      try_archive_graph(archive, score, graph);
      if (archive.size() > graph_count) archive.erase(std::prev(archive.end()));
    }
    return score;
  };
  double current_score = evaluate_graph(current);
  // The relative change of the score in one edge swap is about 1 / link count.
  double temperature = 0.2 / static_cast<double>(current.links.size());
  const double cooling_factor = std::pow(0.02, 1 / static_cast<double>(step_count));
  for (std::int64_t step = 0; step < step_count; ++step, temperature *= cooling_factor) {
    proposal = current;
    if (is_placement_sensitive && step % 8 == 0) {
      const auto gpu = static_cast<int>(random.below(sequence.gpu_count));
      proposal.swap_nodes(gpu, static_cast<int>(random.below(sequence.gpu_count)));
    } else if (!try_edge_swap(proposal, random.below(proposal.links.size()), random)) {
      continue;
    }
    const double score = evaluate_graph(proposal);
    // Metropolis criterion on the relative increase of the score.
    if (score > current_score * (1 + temperature * random.draw_exponential())) continue;
    std::swap(current, proposal);
    current_score = score;
  }
  return archive;
}

void optimize_gpu_placement(CandidateGraph& graph, LoadEstimator& estimator) {
  double best_score = estimator.estimate_load(graph).score;
  for (bool has_improved = true; has_improved;) {
    has_improved = false;
    for (int first = 0; first < graph.gpu_count; ++first) {
      for (int second = 0; second < first; ++second) {
        graph.swap_nodes(first, second);
        const double score = estimator.estimate_load(graph).score;
        if (score < best_score * (1 - 1e-9)) {
          best_score = score;
          has_improved = true;
        } else {
          graph.swap_nodes(first, second);
        }
      }
    }
  }
}

}  // namespace flitwise

#pragma once

#include <cstddef>
#include <cstdint>
#include <map>

#include "flitwise/core/random_stream.hpp"
#include "flitwise/study/search/load_estimator.hpp"

namespace flitwise {

/// Pairwise non-isomorphic graphs, keyed by `LoadEstimate::score`.
using GraphArchive = std::map<double, CandidateGraph>;

/// Adds `graph` to `archive` and returns true, unless `archive` has a graph with an equal `score`.
bool try_archive_graph(GraphArchive& archive, double score, const CandidateGraph& graph);

/// Returns the `graph_count` connected graphs with the lowest scores among those evaluated in
/// `step_count` steps of simulated annealing. A step is a double-edge swap; for non-uniform
/// `traffic`, every eighth step swaps two GPUs instead.
GraphArchive anneal_graphs(const DegreeSequence& sequence, const TrafficMatrix& traffic,
                           std::int64_t step_count, std::size_t graph_count, RandomStream random);

/// Hill climbing: swaps pairs of GPUs in `graph` until no swap lowers `LoadEstimate::score`.
void optimize_gpu_placement(CandidateGraph& graph, LoadEstimator& estimator);

}  // namespace flitwise

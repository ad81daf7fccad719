#pragma once

#include <string>
#include <vector>

#include "flitwise/study/search/candidate_graph.hpp"

namespace flitwise {

struct NamedGraph {
  std::string name;
  CandidateGraph graph;
};

/// Returns every torus (including rings and hypercubes) of `gpu_count` GPUs with at most
/// `port_count` ports per GPU, once for each distribution of surplus ports as parallel links. A
/// dimension of size 2 uses one port per link. The links are sorted by dimension.
std::vector<NamedGraph> list_torus_baselines(int gpu_count, int port_count);

/// Returns the graph of direct GPU-to-GPU links of each built-in machine that has `gpu_count` GPUs
/// and a maximum degree of at most `port_count`. A returned graph may be disconnected.
std::vector<NamedGraph> list_machine_baselines(int gpu_count, int port_count);

}  // namespace flitwise

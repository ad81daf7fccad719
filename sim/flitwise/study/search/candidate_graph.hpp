#pragma once

#include <array>
#include <string>
#include <vector>

#include "flitwise/config/value.hpp"

namespace flitwise {

/// An undirected multigraph of identical links, as an edge list that is cheap to copy and score.
/// Nodes [0, `gpu_count`) are GPUs, and nodes [`gpu_count`, `node_count`) are switches.
struct CandidateGraph {
  int gpu_count = 0;
  int node_count = 0;
  std::vector<std::array<int, 2>> links;
  /// True if `links` is sorted by dimension, as dimension-order routing requires.
  bool is_sorted_by_dimension = false;

  /// Exchanges the nodes `first` and `second` in every link.
  void swap_nodes(int first, int second);
  std::vector<int> compute_degrees() const;
};

/// The required degree of each node of a `CandidateGraph`. The sum of `degrees` is even.
struct DegreeSequence {
  int gpu_count = 0;
  std::vector<int> degrees;
};

/// Catalog references (name, path or map) to the hardware that instantiates a `CandidateGraph`.
struct CandidateHardware {
  Value gpu;
  Value protocol;
  Value network_switch;
};

/// Returns the topology definition of `graph`, with nodes named gpuN and switchN and the routing
/// algorithm `routing`. File references are inlined, so the definition can be saved in any
/// directory.
Value make_topology_definition(const CandidateGraph& graph, const CandidateHardware& hardware,
                               const std::string& name, const std::string& routing);

}  // namespace flitwise

#pragma once

#include "flitwise/topology/analysis/uniform_load.hpp"

namespace flitwise {

/// Bisection bandwidth: the minimum unidirectional bandwidth across any cut that splits the GPUs
/// into two halves. A switch may be on either side of the cut.
struct Bisection {
  double upper_bound_GBps = 0;  ///< bandwidth of the best cut found, which is an upper bound
  double lower_bound_GBps = 0;  ///< proven lower bound
  bool is_exact() const { return lower_bound_GBps == upper_bound_GBps; }
};

/// The minimum number of links whose removal disconnects a pair of GPUs.
struct EdgeConnectivity {
  int link_count = 0;
  bool is_exact = true;  ///< if false, `link_count` is an upper bound from a sample of GPU pairs
};

/// Both functions analyse the FabricGraph: the fabric links among GPUs and switches, plus any other
/// link that has traffic in `load`.
Bisection compute_bisection(const Topology& topology, const UniformLoad& load);
EdgeConnectivity compute_edge_connectivity(const Topology& topology, const UniformLoad& load);

}  // namespace flitwise

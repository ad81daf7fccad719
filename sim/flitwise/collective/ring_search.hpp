#pragma once

#include <map>
#include <vector>

namespace flitwise {

/// A directed cycle through all vertices.
struct Ring {
  std::vector<int> members;
  int weight = 1;  ///< proportional to the data volume that the ring carries
  bool operator==(const Ring&) const = default;
};

/// The parallel links between two vertices. Rates are per direction, in bytes per second.
struct BundleRates {
  double total_rate = 0;
  double min_link_rate = 0;
  auto operator<=>(const BundleRates&) const = default;
};

/// A symmetric adjacency list.
using RateGraph = std::vector<std::map<int, BundleRates>>;

struct RingSet {
  std::vector<Ring> rings;
  /// Element i is the aggregate rate of the first i + 1 rings, in bytes per second.
  std::vector<double> prefix_rates;
};

/// Packs directed Hamiltonian cycles into `graph`, which has at least 2 vertices, until their
/// aggregate rate reaches `max_rate` or the minimum vertex degree, or a bounded search ends. The
/// rings are ordered so that a prefix uses as many links as possible. Empty if the search finds no
/// Hamiltonian cycle. Deterministic.
RingSet find_rings(const RateGraph& graph, double max_rate);

}  // namespace flitwise

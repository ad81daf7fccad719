#pragma once

#include <span>
#include <vector>

#include "flitwise/collective/rings/link_multigraph.hpp"
#include "flitwise/core/random_stream.hpp"

namespace flitwise {

/// Edge-disjoint 2-factors of a multigraph: sets of cycles that each cover every vertex once. In a
/// directed factorization each link is two opposite edges, and the cycles are directed.
///
/// Edge e consists of the half-edges 2e and 2e + 1, each of which is incident to one port. In an
/// undirected factorization a vertex v has the port 2v, with two half-edges of each factor. In a
/// directed one it has the output port 2v and the input port 2v + 1, with one half-edge each.
class Factorization {
 public:
  static constexpr int no_factor = -1;
  static constexpr int no_half_edge = -1;

  /// Starts with no factors.
  Factorization(const LinkMultigraph& graph, bool is_directed);

  /// Replaces the factors with `factor_count` random ones, or as many as the search finds.
  void assign_random_factors(int factor_count, RandomStream& random);
  /// Moves each edge of the alternating `trail` from `first` to `second`, or the reverse. Either
  /// factor can be `no_factor`. A second call restores the previous assignment.
  void swap_edges(std::span<const int> trail, int first, int second);

  int get_factor_count() const { return static_cast<int>(slots_.size()); }
  int get_vertex_count() const { return vertex_count_; }
  int get_edge_count() const { return static_cast<int>(factor_by_edge_.size()); }
  int get_factor(int half_edge) const { return factor_by_edge_[half_edge / 2]; }
  int get_port(int half_edge) const { return port_by_half_edge_[half_edge]; }
  /// The half-edges at `port` that belong to `factor`. For `no_factor`, all half-edges at `port`.
  std::span<const int> get_half_edges(int port, int factor) const {
    if (factor == no_factor) return half_edges_by_port_[port];
    return std::span(slots_[factor]).subspan(port, slots_per_port_);
  }
  /// The half-edge through which `factor` leaves `vertex`, if it enters through `entry`. For
  /// `no_half_edge`, the half-edge through which a traversal starts.
  int get_exit_half_edge(int factor, int vertex, int entry) const {
    const std::vector<int>& slots = slots_[factor];
    return slots[2 * vertex + (slots[2 * vertex] == entry)];
  }

 private:
  bool has_free_slot(int port, int factor) const;
  /// Adds one edge of `factor` at `start_port` along an augmenting trail. Can fail although a trail
  /// exists, because the breadth-first search does not contract blossoms.
  bool augment_factor(int factor, int start_port, RandomStream& random);
  /// The trail that the search reached through `last_half_edge`. Empty if it repeats an edge.
  std::vector<int> trace_augmenting_trail(int last_half_edge, int start_port) const;

  int vertex_count_;
  int slots_per_port_;
  std::vector<int> port_by_half_edge_;
  std::vector<std::vector<int>> half_edges_by_port_;
  std::vector<int> factor_by_edge_;
  std::vector<std::vector<int>> slots_;  ///< for each factor, two half-edges per vertex
  /// For each search state, the half-edge that led to it. State 2p leaves port p through an
  /// unassigned edge, and state 2p + 1 through an edge of the factor.
  std::vector<int> search_parents_;
  std::vector<int> search_queue_;
};

}  // namespace flitwise

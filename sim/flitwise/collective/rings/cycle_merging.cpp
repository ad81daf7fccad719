#include "flitwise/collective/rings/cycle_merging.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <utility>

#include "flitwise/collective/rings/factorization.hpp"
#include "flitwise/core/random_stream.hpp"

namespace flitwise {
namespace {

/// The cycles of one 2-factor.
struct FactorCycles {
  std::vector<int> vertices;  ///< the concatenated cycles
  std::vector<int> offsets;   ///< each cycle's index in `vertices`, followed by the vertex count
  std::vector<int> cycle_by_vertex;
  int longest_cycle = 0;

  int get_cycle_count() const { return static_cast<int>(offsets.size()) - 1; }
  int get_length(int cycle) const { return offsets[cycle + 1] - offsets[cycle]; }

  void assign_cycles(const Factorization& factors, int factor) {
    vertices.clear();
    offsets = {0};
    cycle_by_vertex.assign(factors.get_vertex_count(), -1);
    longest_cycle = 0;
    for (int start = 0; std::ssize(vertices) < factors.get_vertex_count(); ++start) {
      if (cycle_by_vertex[start] >= 0) continue;
      const int cycle = get_cycle_count();
      int entry = Factorization::no_half_edge;
      for (int vertex = start; cycle_by_vertex[vertex] < 0; vertex = factors.get_port(entry) / 2) {
        cycle_by_vertex[vertex] = cycle;
        vertices.push_back(vertex);
        entry = factors.get_exit_half_edge(factor, vertex, entry) ^ 1;
      }
      offsets.push_back(static_cast<int>(vertices.size()));
      if (get_length(cycle) > get_length(longest_cycle)) longest_cycle = cycle;
    }
  }
};

/// Minimises the total cycle count of a factorization. A move swaps the edges of a closed trail
/// that alternates between two factors, or between a factor and the unassigned edges.
class CycleMerger {
 public:
  CycleMerger(Factorization& factors, RandomStream& random)
      : factors_(factors),
        random_(random),
        cycles_(factors.get_factor_count()),
        trail_index_by_state_(4 * factors.get_vertex_count(), -1),
        is_in_trail_(factors.get_edge_count()) {
    for (int factor = 0; factor < std::ssize(cycles_); ++factor) {
      cycles_[factor].assign_cycles(factors_, factor);
      excess_cycle_count_ += cycles_[factor].get_cycle_count() - 1;
    }
  }

  int get_excess_cycle_count() const { return excess_cycle_count_; }

  /// Runs until every factor is one cycle, or until `max_stalled_work` passes without a new minimum
  /// of the cycle count. Returns the total work, in vertex visits.
  std::int64_t merge_cycles(std::int64_t max_stalled_work) {
    int min_excess = excess_cycle_count_;
    for (std::int64_t work_limit = max_stalled_work; min_excess > 0 && work_ < work_limit;) {
      try_random_move();
      if (excess_cycle_count_ >= min_excess) continue;
      min_excess = excess_cycle_count_;
      work_limit = work_ + max_stalled_work;
    }
    return work_;
  }

  std::vector<VertexCycle> get_hamiltonian_cycles() const {
    std::vector<VertexCycle> result;
    for (const FactorCycles& cycles : cycles_) {
      if (cycles.get_cycle_count() == 1) result.push_back(cycles.vertices);
    }
    return result;
  }

 private:
  static constexpr int max_walk_length = 32;
  /// One walk in this many can yield a move that merges no cycles, which enables other moves.
  static constexpr int exploration_interval = 64;
  /// One move in this many is kept although it increases the cycle count.
  static constexpr int uphill_interval = 200;

  int draw_index(std::size_t count) { return static_cast<int>(random_.below(count)); }

  void try_random_move() {
    int factor = draw_index(cycles_.size());
    while (cycles_[factor].get_cycle_count() == 1) factor = draw_index(cycles_.size());
    const FactorCycles& cycles = cycles_[factor];
    for (int attempt = 0; attempt < std::ssize(cycles_); ++attempt) {
      int cycle = draw_index(cycles.get_cycle_count() - 1);
      cycle += cycle >= cycles.longest_cycle;
      const bool is_exploratory = draw_index(exploration_interval) == 0;
      int vertex = cycles.vertices[cycles.offsets[cycle] + draw_index(cycles.get_length(cycle))];
      if (is_exploratory && draw_index(2) == 0) vertex = draw_index(cycles.vertices.size());
      const int other = draw_owner(2 * vertex);
      ++work_;
      if (other == factor) continue;
      const std::span<const int> trail = find_alternating_trail(2 * vertex, factor, other);
      const auto is_in_other_cycle = [&](int half_edge) {
        return cycles.cycle_by_vertex[factors_.get_port(half_edge) / 2] !=
               cycles.cycle_by_vertex[factors_.get_port(trail.front()) / 2];
      };
      if (trail.empty()) continue;
      if (is_exploratory || std::ranges::any_of(trail, is_in_other_cycle)) {
        return try_swap(trail, factor, other);
      }
    }
  }

  int draw_owner(int port) {
    const std::span<const int> half_edges = factors_.get_half_edges(port, Factorization::no_factor);
    return factors_.get_factor(half_edges[draw_index(half_edges.size())]);
  }

  /// A random walk from `port` that alternates between the edges of `first` and `second`. Returns
  /// the first closed trail within the walk, or an empty span.
  std::span<const int> find_alternating_trail(int port, int first, int second) {
    walk_.clear();
    int trail_begin = -1;
    for (int length = 0; length < max_walk_length && trail_begin < 0; ++length) {
      const int half_edge = draw_unused_half_edge(port, length % 2 == 0 ? first : second);
      if (half_edge == Factorization::no_half_edge) break;
      trail_index_by_state_[2 * port + length % 2] = length;
      is_in_trail_[half_edge / 2] = true;
      walk_.push_back(half_edge);
      port = factors_.get_port(half_edge ^ 1);
      trail_begin = trail_index_by_state_[2 * port + (length + 1) % 2];
    }
    for (const auto [index, half_edge] : std::views::enumerate(walk_)) {
      trail_index_by_state_[2 * factors_.get_port(half_edge) + index % 2] = -1;
      is_in_trail_[half_edge / 2] = false;
    }
    work_ += 2 * std::ssize(walk_);
    return trail_begin < 0 ? std::span<const int>() : std::span(walk_).subspan(trail_begin);
  }

  int draw_unused_half_edge(int port, int factor) {
    const std::span<const int> half_edges = factors_.get_half_edges(port, factor);
    std::size_t index = draw_index(half_edges.size());
    for (std::size_t i = 0; i < half_edges.size(); ++i, ++index) {
      if (index == half_edges.size()) index = 0;
      const int half_edge = half_edges[index];
      if (factors_.get_factor(half_edge) == factor && !is_in_trail_[half_edge / 2])
        return half_edge;
    }
    return Factorization::no_half_edge;
  }

  /// Keeps a swap that does not increase the cycle count, and occasionally one that does.
  void try_swap(std::span<const int> trail, int first, int second) {
    factors_.swap_edges(trail, first, second);
    const int changed_count = second == Factorization::no_factor ? 1 : 2;
    const int changed_factors[] = {first, second};
    int increase = 0;
    for (int i = 0; i < changed_count; ++i) {
      candidates_[i].assign_cycles(factors_, changed_factors[i]);
      increase += candidates_[i].get_cycle_count() - cycles_[changed_factors[i]].get_cycle_count();
      work_ += factors_.get_vertex_count();
    }
    if (increase > 2 || (increase > 0 && draw_index(uphill_interval) != 0)) {
      return factors_.swap_edges(trail, first, second);
    }
    for (int i = 0; i < changed_count; ++i) std::swap(candidates_[i], cycles_[changed_factors[i]]);
    excess_cycle_count_ += increase;
  }

  Factorization& factors_;
  RandomStream& random_;
  std::vector<FactorCycles> cycles_;  ///< indexed by factor
  FactorCycles candidates_[2];
  int excess_cycle_count_ = 0;  ///< the total cycle count minus the factor count
  std::int64_t work_ = 0;
  std::vector<int> walk_;  ///< half-edges
  /// State 2p + i is port p at an index of `walk_` with parity i. -1 if the state is unvisited.
  std::vector<int> trail_index_by_state_;
  std::vector<bool> is_in_trail_;  ///< indexed by edge
};

/// The Hamiltonian factors of the best of several local searches with `factor_count` factors.
std::vector<VertexCycle> search_with_restarts(const LinkMultigraph& graph, int factor_count,
                                              bool is_directed) {
  constexpr int max_attempts = 48;
  constexpr int max_incomplete_factorizations = 6;
  Factorization factors(graph, is_directed);
  const std::int64_t factor_edge_count = std::ssize(graph) * factor_count;
  const bool uses_all_edges = factor_edge_count == factors.get_edge_count();
  const std::int64_t work_unit = 200 * (factor_edge_count + 64);
  // A simple regular graph nearly always has a decomposition, but on a long, thin torus the last
  // excess cycles meet only by a one-dimensional random walk.
  const bool is_decomposition =
      !is_directed && uses_all_edges && std::ssize(graph.front()) == 2 * factor_count;
  const std::int64_t max_stalled_work =
      work_unit * (is_decomposition ? 8 + std::ssize(graph) / 8 : 2);
  RandomStream random(0, "cycle merging");
  std::vector<VertexCycle> best_cycles;
  std::int64_t remaining_work = 32 * work_unit;
  int incomplete_count = 0;
  for (int attempt = 0; attempt < max_attempts && remaining_work > 0; ++attempt) {
    factors.assign_random_factors(factor_count, random);
    if (factors.get_factor_count() < factor_count) {
      if (++incomplete_count == max_incomplete_factorizations) break;
      continue;
    }
    CycleMerger merger(factors, random);
    // A swap between two directed factors preserves the parity of their total cycle count.
    if (is_directed && uses_all_edges && merger.get_excess_cycle_count() % 2 == 1) continue;
    remaining_work -= merger.merge_cycles(max_stalled_work);
    std::vector<VertexCycle> cycles = merger.get_hamiltonian_cycles();
    if (cycles.size() > best_cycles.size()) best_cycles = std::move(cycles);
    if (std::ssize(best_cycles) == factor_count) break;
  }
  return best_cycles;
}

}  // namespace

std::vector<VertexCycle> merge_factor_cycles(const LinkMultigraph& graph, int cycle_count) {
  if (cycle_count % 2 == 1) return search_with_restarts(graph, cycle_count, /*is_directed=*/true);
  std::vector<VertexCycle> cycles;
  for (VertexCycle& cycle : search_with_restarts(graph, cycle_count / 2, /*is_directed=*/false)) {
    cycles.push_back(cycle);
    std::ranges::reverse(cycle | std::views::drop(1));
    cycles.push_back(std::move(cycle));
  }
  return cycles;
}

}  // namespace flitwise

#include "flitwise/collective/rings/tour.hpp"

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <utility>

#include "flitwise/collective/rings/peer_search.hpp"

namespace flitwise {
namespace {

/// Local search needs the distances between all pairs of terminals.
constexpr std::size_t max_optimized_terminals = 512;
/// Exceeds the routing cost of any path, and does not overflow in a sum of a few costs.
constexpr routing::Cost path_class_cost = routing::Cost{1} << 48;

using TourCosts = std::vector<std::vector<routing::Cost>>;

class TerminalSearch {
 public:
  TerminalSearch(const ChassisGraph& graph, const std::vector<int>& terminals, bool has_relays)
      : search_(graph),
        terminals_(terminals),
        terminal_by_vertex_(graph.arcs.size(), -1),
        has_relays_(has_relays) {
    for (int i = 0; i < std::ssize(terminals); ++i) terminal_by_vertex_[terminals[i]] = i;
  }

  std::vector<int> make_nearest_neighbour_tour() {
    std::vector<int> tour{0};
    std::vector<bool> is_in_tour(terminals_.size());
    is_in_tour[0] = true;
    while (tour.size() < terminals_.size()) {
      int next = -1;
      visit_terminals(tour.back(), [&](int terminal, routing::Cost /*cost*/) {
        if (!is_in_tour[terminal]) next = terminal;
        return next >= 0;
      });
      if (next < 0)
        next = static_cast<int>(std::ranges::find(is_in_tour, false) - is_in_tour.begin());
      is_in_tour[next] = true;
      tour.push_back(next);
    }
    return tour;
  }

  TourCosts compute_costs() {
    constexpr routing::Cost unreachable_cost = 4 * path_class_cost;
    TourCosts costs(terminals_.size(), std::vector(terminals_.size(), unreachable_cost));
    for (int source = 0; source < std::ssize(terminals_); ++source) {
      std::size_t reached_count = 0;
      visit_terminals(source, [&](int terminal, routing::Cost cost) {
        if (costs[source][terminal] != unreachable_cost) return false;
        costs[source][terminal] = cost;
        return ++reached_count == terminals_.size();
      });
    }
    return costs;
  }

 private:
  /// Visits the terminals once per path class, by ascending cost, until `visitor` returns true.
  void visit_terminals(int source, const PeerSearch::Visitor& visitor) {
    for (const PeerPathClass path_class : peer_path_classes) {
      const auto visit_vertex = [&](int vertex, routing::Cost distance) {
        if (terminal_by_vertex_[vertex] < 0) return false;
        if (path_class == PeerPathClass::fabric && has_relays_) distance *= distance;
        return visitor(terminal_by_vertex_[vertex],
                       distance + std::to_underlying(path_class) * path_class_cost);
      };
      if (search_.visit_vertices(terminals_[source], path_class, visit_vertex)) return;
    }
  }

  PeerSearch search_;
  const std::vector<int>& terminals_;
  std::vector<int> terminal_by_vertex_;
  bool has_relays_;
};

/// One pass of 2-opt: reverses each segment whose reversal shortens `tour`. In a tree metric, a
/// tour that no reversal shortens is optimal. Returns true if `tour` changed.
bool apply_segment_reversals(const TourCosts& costs, std::vector<int>& tour) {
  const int size = static_cast<int>(tour.size());
  bool is_changed = false;
  for (int first = 1; first < size; ++first) {
    for (int last = first + 1; last < size; ++last) {
      const int before = tour[first - 1];
      const int after = tour[(last + 1) % size];
      if (costs[before][tour[last]] + costs[tour[first]][after] <
          costs[before][tour[first]] + costs[tour[last]][after]) {
        std::reverse(tour.begin() + first, tour.begin() + last + 1);
        is_changed = true;
      }
    }
  }
  return is_changed;
}

/// One pass of Or-opt: moves each short segment to where it shortens `tour`, in either direction.
/// Returns true if `tour` changed.
bool apply_segment_moves(const TourCosts& costs, std::vector<int>& tour) {
  constexpr int max_segment_length = 4;
  const int size = static_cast<int>(tour.size());
  bool is_changed = false;
  // The segment is always a prefix of `tour`, which rotates through all start positions.
  for (int rotation = 0; rotation < size; ++rotation) {
    for (int length = 1; length <= max_segment_length; ++length) {
      for (int gap = length + 1; gap < size; ++gap) {
        const int head = tour.front();
        const int tail = tour[length - 1];
        const routing::Cost saving = costs[tour.back()][head] + costs[tail][tour[length]] +
                                     costs[tour[gap - 1]][tour[gap]] -
                                     costs[tour.back()][tour[length]];
        const routing::Cost forward_cost = costs[tour[gap - 1]][head] + costs[tail][tour[gap]];
        const routing::Cost reverse_cost = costs[tour[gap - 1]][tail] + costs[head][tour[gap]];
        if (std::min(forward_cost, reverse_cost) >= saving) continue;
        if (reverse_cost < forward_cost) std::reverse(tour.begin(), tour.begin() + length);
        std::rotate(tour.begin(), tour.begin() + length, tour.begin() + gap);
        is_changed = true;
      }
    }
    std::ranges::rotate(tour, tour.begin() + 1);
  }
  return is_changed;
}

/// Makes the longest hop the closing one, so that each subtree is a contiguous range of `tour`.
void rotate_longest_hop_to_end(const TourCosts& costs, std::vector<int>& tour) {
  const auto get_incoming_cost = [&](std::size_t index) {
    return costs[tour[(index + tour.size() - 1) % tour.size()]][tour[index]];
  };
  const std::size_t start =
      std::ranges::max(std::views::iota(0UZ, tour.size()), {}, get_incoming_cost);
  std::ranges::rotate(tour, tour.begin() + static_cast<std::ptrdiff_t>(start));
}

}  // namespace

std::vector<int> find_short_tour(const ChassisGraph& graph, const std::vector<int>& terminals,
                                 std::vector<int> initial_tour, bool has_relays) {
  TerminalSearch search(graph, terminals, has_relays);
  std::vector<int> tour =
      initial_tour.empty() ? search.make_nearest_neighbour_tour() : std::move(initial_tour);
  if (terminals.size() > max_optimized_terminals) return tour;
  const TourCosts costs = search.compute_costs();
  while (apply_segment_reversals(costs, tour) || apply_segment_moves(costs, tour)) {
  }
  rotate_longest_hop_to_end(costs, tour);
  return tour;
}

}  // namespace flitwise

#include "flitwise/collective/ring_search.hpp"

#include <boost/graph/connected_components.hpp>

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <ranges>
#include <set>
#include <utility>

#include "flitwise/collective/rings/cycle_merging.hpp"
#include "flitwise/collective/rings/cycle_packing.hpp"
#include "flitwise/topology/routing/csr_graph.hpp"

namespace flitwise {
namespace {

/// Rates that differ by less than this factor are equal but for rounding errors.
constexpr double rate_tolerance = 1 + 1e-9;

bool is_connected_multigraph(const LinkMultigraph& graph) {
  std::vector<std::pair<std::uint32_t, std::uint32_t>> edges;
  for (const auto [source, neighbours] : std::views::enumerate(graph)) {
    for (const int target : std::views::keys(neighbours)) edges.emplace_back(source, target);
  }
  const CsrGraph<> csr_graph(boost::edges_are_sorted, edges.begin(), edges.end(), graph.size());
  std::vector<std::uint32_t> components(graph.size());
  return boost::connected_components(csr_graph, components.data()) == 1;
}

/// Up to `max_count` link-disjoint directed Hamiltonian cycles.
std::vector<VertexCycle> find_disjoint_cycles(const LinkMultigraph& graph, int max_count) {
  // Directed factors have few short alternating trails, so they merge too slowly in a larger graph.
  constexpr int max_directed_vertices = 128;
  constexpr int single_step_search_count = 4;
  const int min_degree = compute_degree_range(graph).min;
  std::vector<VertexCycle> best_cycles;
  if (std::ssize(graph) <= max_backtracking_vertices) {
    best_cycles = pack_cycles_by_backtracking(graph, 1, std::min(max_count, min_degree));
  }
  int count = std::min(max_count + max_count % 2, min_degree);
  for (int search = 1; std::min(count, max_count) > std::ssize(best_cycles) && count > 1;
       ++search) {
    if (count % 2 == 0 || std::ssize(graph) <= max_directed_vertices) {
      std::vector<VertexCycle> cycles = merge_factor_cycles(graph, count);
      if (cycles.size() > best_cycles.size()) best_cycles = std::move(cycles);
    }
    count -= search < single_step_search_count ? 1 : 1 + count / 8;
  }
  return best_cycles;
}

/// Cycles that each use half of a link. In a large graph they start with link-disjoint cycles in
/// both directions, which a library with few channels can use at their full rate.
std::vector<VertexCycle> find_half_rate_cycles(const LinkMultigraph& graph) {
  const int max_count = 2 * compute_degree_range(graph).min;
  if (std::ssize(graph) <= max_backtracking_vertices) {
    return pack_cycles_by_backtracking(graph, 2, max_count);
  }
  std::vector<VertexCycle> cycles = merge_factor_cycles(graph, max_count / 4 * 2);
  LinkMultigraph residual = graph;
  for (auto& neighbours : residual) {
    for (int& link_count : std::views::values(neighbours)) link_count *= 2;
  }
  for (const VertexCycle& cycle : cycles) {
    for (std::size_t i = 0; i < cycle.size(); ++i)
      --residual[cycle[i]][cycle[(i + 1) % cycle.size()]];
  }
  cycles.append_range(find_disjoint_cycles(residual, max_count - static_cast<int>(cycles.size())));
  return cycles;
}

/// Some regular graphs, such as the cube and the full meshes of 4 and 6 vertices, have no directed
/// Hamiltonian decomposition, so only rings that share links saturate them. NCCL uses such rings on
/// full meshes, but not on the irregular graph of 7 GPUs of a DGX-1.
std::vector<VertexCycle> find_cycles(const LinkMultigraph& graph, int max_count) {
  if (!is_connected_multigraph(graph)) return {};
  std::vector<VertexCycle> disjoint_cycles = find_disjoint_cycles(graph, max_count);
  const auto [min_degree, max_degree] = compute_degree_range(graph);
  const bool is_full_mesh = std::ranges::all_of(
      graph, [&](const auto& neighbours) { return neighbours.size() + 1 == graph.size(); });
  if (disjoint_cycles.empty() || std::ssize(disjoint_cycles) >= std::min(min_degree, max_count) ||
      (min_degree != max_degree && !is_full_mesh)) {
    return disjoint_cycles;
  }
  std::vector<VertexCycle> half_rate_cycles = find_half_rate_cycles(graph);
  return half_rate_cycles.size() > 2 * disjoint_cycles.size() ? half_rate_cycles : disjoint_cycles;
}

/// Merges equal cycles into weighted rings, and sorts those by descending weight.
std::vector<Ring> make_weighted_rings(const std::vector<VertexCycle>& cycles) {
  std::vector<Ring> rings;
  for (const VertexCycle& cycle : cycles) {
    const auto duplicate = std::ranges::find(rings, cycle, &Ring::members);
    if (duplicate == rings.end()) {
      rings.push_back({cycle});
    } else {
      ++duplicate->weight;
    }
  }
  std::ranges::stable_sort(rings, std::greater{}, &Ring::weight);
  return rings;
}

/// The load of the rings added so far.
class RingLoad {
 public:
  explicit RingLoad(const RateGraph& graph) : graph_(graph), weights_(graph.size()) {}

  /// The aggregate rate if `ring` were added.
  double compute_rate_with(const Ring& ring) {
    return (total_weight_ + ring.weight) / compute_utilization_with(ring);
  }

  void add_ring(const Ring& ring) {
    max_utilization_ = compute_utilization_with(ring);
    total_weight_ += ring.weight;
    for (std::size_t i = 0; i < ring.members.size(); ++i) {
      weights_[ring.members[i]][ring.members[(i + 1) % ring.members.size()]] += ring.weight;
    }
  }

 private:
  double compute_utilization_with(const Ring& ring) {
    double utilization = max_utilization_;
    for (std::size_t i = 0; i < ring.members.size(); ++i) {
      const int source = ring.members[i];
      const int target = ring.members[(i + 1) % ring.members.size()];
      utilization = std::max(utilization, (weights_[source][target] + ring.weight) /
                                              graph_[source].at(target).total_rate);
    }
    return utilization;
  }

  const RateGraph& graph_;
  std::vector<std::map<int, int>> weights_;  ///< indexed by source, then target
  double max_utilization_ = 0;               ///< weight per rate
  int total_weight_ = 0;
};

/// Orders `rings` greedily by the aggregate rate of each prefix.
RingSet order_rings(const RateGraph& graph, std::vector<Ring> rings) {
  constexpr int max_lookahead = 12;
  RingSet result;
  RingLoad load(graph);
  for (auto next = rings.begin(); next != rings.end(); ++next) {
    auto best = next;
    double best_rate = 0;
    for (auto ring = next; ring != rings.end() && ring - next < max_lookahead; ++ring) {
      const double rate = load.compute_rate_with(*ring);
      if (rate <= best_rate * rate_tolerance) continue;
      best = ring;
      best_rate = rate;
    }
    std::rotate(next, best, best + 1);
    load.add_ring(*next);
    result.prefix_rates.push_back(best_rate);
  }
  result.rings = std::move(rings);
  return result;
}

/// The link rates of `graph` in descending order, or an evenly spaced sample of them.
std::vector<double> list_unit_rates(const RateGraph& graph) {
  constexpr std::size_t max_count = 4;
  std::set<double, std::greater<>> distinct_rates;
  for (const auto& neighbours : graph) {
    for (const BundleRates& rates : std::views::values(neighbours)) {
      distinct_rates.insert(rates.min_link_rate);
    }
  }
  std::vector<double> rates(std::from_range, distinct_rates);
  if (rates.size() <= max_count) return rates;
  for (std::size_t i = 0; i < max_count; ++i)
    rates[i] = rates[i * (rates.size() - 1) / (max_count - 1)];
  rates.resize(max_count);
  return rates;
}

struct QuantizedGraph {
  LinkMultigraph links;
  double link_rate = 0;
};

/// Replaces each bundle by the links of `unit_rate` that fit into it, and then divides the link
/// counts by their greatest common divisor.
QuantizedGraph quantize_graph(const RateGraph& graph, double unit_rate) {
  LinkMultigraph links(graph.size());
  int divisor = 0;
  for (const auto [source, neighbours] : std::views::enumerate(graph)) {
    for (const auto& [target, rates] : neighbours) {
      const auto link_count = static_cast<int>(rates.total_rate / unit_rate * rate_tolerance);
      if (link_count > 0) links[source].emplace_hint(links[source].end(), target, link_count);
      divisor = std::gcd(divisor, link_count);
    }
  }
  for (auto& neighbours : links) {
    for (int& link_count : std::views::values(neighbours)) link_count /= divisor;
  }
  return {std::move(links), unit_rate * divisor};
}

/// Keeps the shortest prefix of at most `max_count` rings that has the highest rate, where rates
/// above `max_rate` are equal.
void truncate_rings(RingSet& set, std::size_t max_count, double max_rate) {
  std::size_t count = 0;
  for (std::size_t i = 0; i < std::min(max_count, set.rings.size()); ++i) {
    set.prefix_rates[i] = std::min(set.prefix_rates[i], max_rate);
    if (count == 0 || set.prefix_rates[i] > set.prefix_rates[count - 1] * rate_tolerance)
      count = i + 1;
  }
  set.rings.resize(count);
  set.prefix_rates.resize(count);
}

}  // namespace

// A unit rate that is lower than the fastest link's admits the slower links, but needs more rings
// to fill the faster ones. Libraries have few channels, so the ring count is limited.
RingSet find_rings(const RateGraph& graph, double max_rate) {
  constexpr std::size_t min_ring_limit = 8;
  constexpr std::size_t max_cycles_per_neighbour = 16;
  RingSet best_set;
  for (const double unit_rate : list_unit_rates(graph)) {
    const auto [links, link_rate] = quantize_graph(graph, unit_rate);
    const double best_rate = best_set.rings.empty() ? 0 : best_set.prefix_rates.back();
    const double max_count = std::min({std::ceil(max_rate / link_rate / rate_tolerance),
                                       1.0 * compute_degree_range(links).min,
                                       1.0 * max_cycles_per_neighbour * links.front().size()});
    if (std::min(max_rate, max_count * link_rate) <= best_rate * rate_tolerance) continue;
    RingSet set =
        order_rings(graph, make_weighted_rings(find_cycles(links, static_cast<int>(max_count))));
    truncate_rings(
        set,
        best_rate == 0 ? set.rings.size() : std::max(min_ring_limit, 2 * best_set.rings.size()),
        max_rate);
    if (!set.rings.empty() && set.prefix_rates.back() > best_rate * rate_tolerance)
      best_set = std::move(set);
  }
  return best_set;
}

}  // namespace flitwise

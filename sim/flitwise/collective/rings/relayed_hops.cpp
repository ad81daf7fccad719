#include "flitwise/collective/rings/relayed_hops.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <ranges>
#include <utility>
#include <vector>

#include "flitwise/collective/rings/peer_search.hpp"

namespace flitwise {
namespace {

/// The number of ring hops on each arc, by source and target.
using ArcHopCounts = std::map<std::pair<int, int>, int>;

int get_hop_count(const ArcHopCounts& counts, int source, int target) {
  const auto entry = counts.find({source, target});
  return entry == counts.end() ? 0 : entry->second;
}

/// The fabric path of each hop of `ring`, which is empty if there is none. Adds them to `counts`.
std::vector<std::vector<int>> route_ring_hops(const ChassisGraph& graph,
                                              const std::vector<int>& ring, ArcHopCounts& counts) {
  double min_rate = INFINITY;
  for (const ChassisArc& arc : graph.arcs | std::views::join | std::views::values) {
    if (arc.is_fabric()) min_rate = std::min(min_rate, arc.rates.total_rate);
  }
  // Paths compare by link count, then relay count, then load. Reverse hops add only responses.
  const auto get_cost = [&](int source, int target, const ChassisArc& arc) {
    const int load =
        4 + 4 * get_hop_count(counts, source, target) + get_hop_count(counts, target, source);
    return (routing::Cost{1} << 42) + (routing::Cost{graph.is_gpu(target)} << 30) +
           std::llround(1024 * load * min_rate / arc.rates.total_rate);
  };
  PeerSearch search(graph);
  std::vector<std::vector<int>> paths(ring.size());
  for (const bool routes_direct_hops : {true, false}) {
    for (std::size_t i = 0; i < ring.size(); ++i) {
      const int target = ring[(i + 1) % ring.size()];
      if (graph.arcs[ring[i]].contains(target) != routes_direct_hops) continue;
      paths[i] = search.find_path(ring[i], target, PeerPathClass::fabric, get_cost);
      for (const auto [from, to] : std::views::pairwise(paths[i])) ++counts[{from, to}];
    }
  }
  return paths;
}

/// The rate of the ring that takes `paths`, plus that of the reverse ring if `has_reverse_ring`.
double compute_relayed_rate(const ChassisGraph& graph, const std::vector<std::vector<int>>& paths,
                            const ArcHopCounts& counts, bool has_reverse_ring) {
  double max_seconds_per_byte = 0;
  for (const std::vector<int>& path : paths) {
    double seconds_per_byte = 0;
    for (const auto [source, target] : std::views::pairwise(path)) {
      const int hop_count = get_hop_count(counts, source, target) +
                            (has_reverse_ring ? get_hop_count(counts, target, source) : 0);
      if (graph.relay == Relay::forward) seconds_per_byte = 0;
      seconds_per_byte += hop_count / graph.arcs[source].at(target).rates.total_rate;
      max_seconds_per_byte = std::max(max_seconds_per_byte, seconds_per_byte);
    }
  }
  return (has_reverse_ring ? 2 : 1) / max_seconds_per_byte;
}

}  // namespace

void plan_relayed_hops(const ChassisGraph& graph, ChassisRings& rings) {
  constexpr double min_reverse_ring_gain = 1.1;
  RingSet& set = rings.ring_set;
  ArcHopCounts counts;
  const auto paths = route_ring_hops(graph, set.rings.front().members, counts);
  const auto has_only_gpus = [&](const std::vector<int>& path) {
    return !path.empty() &&
           std::ranges::all_of(path, [&](int vertex) { return graph.is_gpu(vertex); });
  };
  const bool has_known_rate = std::ranges::all_of(paths, has_only_gpus);
  if (has_known_rate) set.prefix_rates = {compute_relayed_rate(graph, paths, counts, false)};
  // Under the other policies, the routing tables select the paths.
  if (graph.relay != Relay::store) return;
  const double two_ring_rate =
      has_known_rate ? compute_relayed_rate(graph, paths, counts, true) : 0;
  if (has_known_rate && two_ring_rate > min_reverse_ring_gain * set.prefix_rates.front()) {
    set.rings.push_back(set.rings.front());
    std::ranges::reverse(set.rings.back().members);
    set.prefix_rates.push_back(two_ring_rate);
  }
  for (const std::vector<int>& path : paths) {
    if (path.size() <= 2) continue;
    rings.hop_paths[{path.front(), path.back()}] = path;
    if (set.rings.size() == 2)
      rings.hop_paths[{path.back(), path.front()}].assign(path.rbegin(), path.rend());
  }
}

}  // namespace flitwise

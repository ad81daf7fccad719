#include "flitwise/collective/layout.hpp"

#include <algorithm>
#include <cstddef>
#include <format>
#include <functional>
#include <limits>
#include <mutex>
#include <ranges>

#include "flitwise/collective/rings/chassis_rings.hpp"
#include "flitwise/topology/integer_weights.hpp"

namespace flitwise {
namespace {

/// In ascending order of node id, and without weights.
std::vector<SwitchPlane> find_switch_planes(const Topology& topology,
                                            const LabelledChassis& chassis) {
  const ChassisGraph& graph = chassis.degraded_graph ? *chassis.degraded_graph : chassis.graph;
  std::map<NodeId, double> min_rate_by_switch;
  for (const int vertex : std::views::keys(graph.arcs[graph.members.front()])) {
    if (!topology.get_device(chassis.nodes[vertex]).reduction_rate) continue;
    const auto get_rate = [&](int member) {
      const auto arc = graph.arcs[member].find(vertex);
      return arc != graph.arcs[member].end() && arc->second.is_fabric()
                 ? arc->second.rates.total_rate
                 : 0;
    };
    const double min_rate = std::ranges::min(graph.members | std::views::transform(get_rate));
    if (min_rate > 0) min_rate_by_switch[chassis.nodes[vertex]] = min_rate;
  }
  std::vector<SwitchPlane> planes;
  planes.reserve(min_rate_by_switch.size());
  for (const auto [node, rate] : min_rate_by_switch) planes.push_back({.node = node, .rate = rate});
  return planes;
}

/// All chassis must divide the array identically among their switches. If faults make them differ,
/// the n-th fastest switch of each is limited to the slowest such switch of any chassis.
void assign_plane_weights(std::vector<ChassisLayout>& all_chassis) {
  const auto has_rates_of_first = [&](const ChassisLayout& chassis) {
    return std::ranges::equal(chassis.planes, all_chassis.front().planes, {}, &SwitchPlane::rate,
                              &SwitchPlane::rate);
  };
  const bool is_homogeneous = std::ranges::all_of(all_chassis, has_rates_of_first);
  std::vector<double> rates(all_chassis.front().planes.size(), std::numeric_limits<double>::max());
  for (ChassisLayout& chassis : all_chassis) {
    if (!is_homogeneous)
      std::ranges::stable_sort(chassis.planes, std::greater{}, &SwitchPlane::rate);
    rates.resize(std::min(rates.size(), chassis.planes.size()));
    for (auto&& [rate, plane] : std::views::zip(rates, chassis.planes))
      rate = std::min(rate, plane.rate);
  }
  const std::vector<int> weights = quantize_weights(rates);
  for (ChassisLayout& chassis : all_chassis) {
    chassis.planes.resize(rates.size());
    for (auto&& [plane, weight, rate] : std::views::zip(chassis.planes, weights, rates)) {
      plane = {plane.node, weight, rate};
    }
  }
}

/// Plans the rings of each distinct chassis once.
class ChassisRingCache {
 public:
  const ChassisRings& get_rings(const LabelledChassis& chassis) {
    const ChassisRings& nominal_rings = get_rings(chassis.graph);
    const bool is_intact = !chassis.degraded_graph ||
                           has_intact_hops(nominal_rings, chassis.graph, *chassis.degraded_graph);
    return is_intact ? nominal_rings : get_rings(*chassis.degraded_graph);
  }

 private:
  const ChassisRings& get_rings(const ChassisGraph& graph) {
    const auto [entry, inserted] = rings_by_graph_.try_emplace(graph);
    if (inserted) entry->second = plan_chassis_rings(graph);
    return entry->second;
  }

  std::map<ChassisGraph, ChassisRings> rings_by_graph_;
};

RankLayout plan_rank_layout(const Topology& topology, const std::vector<NodeId>& gpus,
                            std::optional<NodeId> root_gpu, const LinkHealth& health) {
  RankLayout layout{static_cast<int>(gpus.size())};
  const std::vector<int> rank_by_node = map_nodes_to_ranks(topology, gpus);
  ChassisRingCache cache;
  for (const LabelledChassis& chassis : label_chassis(topology, gpus, root_gpu, health)) {
    const ChassisRings& plan = cache.get_rings(chassis);
    const auto get_rank = [&](int vertex) { return rank_by_node[chassis.nodes[vertex]]; };
    ChassisLayout& result = layout.chassis.emplace_back(
        plan.locality_order, plan.ring_set.rings, find_switch_planes(topology, chassis),
        plan.ring_set.prefix_rates, plan.degree_bound, plan.is_direct_network);
    std::ranges::transform(result.ranks, result.ranks.begin(), get_rank);
    for (Ring& ring : result.rings)
      std::ranges::transform(ring.members, ring.members.begin(), get_rank);
    // A user-defined routing table also determines the relays.
    if (topology.routing.algorithm == RoutingAlgorithm::table) continue;
    for (const auto& [hop, path] : plan.hop_paths) {
      std::vector<NodeId>& nodes = layout.relay_paths[{get_rank(hop.first), get_rank(hop.second)}];
      for (const int vertex : path) {
        if (chassis.graph.is_gpu(vertex)) nodes.push_back(chassis.nodes[vertex]);
      }
    }
  }
  assign_plane_weights(layout.chassis);
  return layout;
}

}  // namespace

class RootedLayoutCache {
 public:
  RootedLayoutCache(const Topology& topology, std::vector<NodeId> gpus, LinkHealth health)
      : topology_(topology), gpus_(std::move(gpus)), health_(std::move(health)) {}

  const RankLayout& get_layout(int root) {
    const std::scoped_lock lock(mutex_);
    if (!layout_by_root_.contains(root)) {
      layout_by_root_[root] = plan_rank_layout(topology_, gpus_, gpus_[root], health_);
    }
    return layout_by_root_[root];
  }

 private:
  const Topology& topology_;
  std::vector<NodeId> gpus_;
  LinkHealth health_;
  std::mutex mutex_;
  std::map<int, RankLayout> layout_by_root_;
};

std::vector<int> map_nodes_to_ranks(const Topology& topology, const std::vector<NodeId>& gpus) {
  std::vector<int> rank_by_node(topology.nodes.size(), -1);
  for (int rank = 0; rank < std::ssize(gpus); ++rank) rank_by_node[gpus[rank]] = rank;
  return rank_by_node;
}

RankLayout compute_rank_layout(const Topology& topology, const std::vector<NodeId>& gpus,
                               const LinkHealth& health) {
  RankLayout layout = plan_rank_layout(topology, gpus, std::nullopt, health);
  layout.rooted_layouts = std::make_shared<RootedLayoutCache>(topology, gpus, health);
  return layout;
}

int ChassisLayout::count_usable_rings(int max_rings) const {
  const int count = std::min(max_rings, static_cast<int>(rings.size()));
  if (ring_prefix_rates.empty()) return count;
  const auto rates = ring_prefix_rates | std::views::take(count) | std::views::reverse;
  return static_cast<int>(rates.end() - std::ranges::max_element(rates));
}

double ChassisLayout::compute_degree_bound_fraction() const {
  if (ring_prefix_rates.empty() || degree_bound == 0) return 1;
  return std::min(1.0, std::ranges::max(ring_prefix_rates) / degree_bound);
}

std::optional<std::string> describe_ring_shortfall(const RankLayout& layout) {
  constexpr double min_fraction = 0.995;
  const ChassisLayout& worst =
      *std::ranges::min_element(layout.chassis, {}, &ChassisLayout::compute_degree_bound_fraction);
  const double fraction = worst.compute_degree_bound_fraction();
  if (fraction >= min_fraction) return std::nullopt;
  return std::format("the rings reach {:.0f}% of the degree bound ({:.1f} of {:.1f} GB/s per GPU)",
                     100 * fraction, fraction * worst.degree_bound / 1e9, worst.degree_bound / 1e9);
}

const RankLayout& RankLayout::get_rooted_layout(int root) const {
  return rooted_layouts ? rooted_layouts->get_layout(root) : *this;
}

std::vector<int> RankLayout::make_locality_order() const {
  std::vector<int> order;
  for (const ChassisLayout& current : chassis) {
    const auto first = order.insert_range(order.end(), current.ranks);
    if (current.is_direct_network) std::sort(first, order.end());
  }
  return order;
}

std::vector<Rail> RankLayout::make_rails(int max_rails) const {
  constexpr std::size_t max_rotations = 16;
  const std::vector<Ring>& first_rings = chassis.front().rings;
  const std::size_t rotation_count = std::min(chassis.front().ranks.size(), max_rotations);
  // Only the complete set of rails balances the NIC load, so it is used whenever `max_rails` covers
  // every rotation, even if the rails then have to share channels.
  const auto rail_limit = static_cast<std::size_t>(max_rails);
  std::vector<Rail> rails(rail_limit < rotation_count ? rail_limit
                                                      : first_rings.size() * rotation_count);
  for (std::size_t index = 0; index < rails.size(); ++index) {
    // Consecutive rails differ in both ring and rotation, which also balances a truncated set.
    const std::size_t rotation = index % rotation_count;
    const std::size_t ring_index = (index / rotation_count + rotation) % first_rings.size();
    rails[index].weight = first_rings[ring_index].weight;
    for (const ChassisLayout& current : chassis) {
      std::vector<int> chain = current.rings[ring_index % current.rings.size()].members;
      const int head_rank = current.ranks[rotation * current.ranks.size() / rotation_count];
      std::ranges::rotate(chain, std::ranges::find(chain, head_rank));
      rails[index].chains.push_back(std::move(chain));
    }
  }
  return rails;
}

std::vector<Ring> RankLayout::make_global_rings(int max_rings) const {
  if (chassis.size() == 1) {
    const ChassisLayout& only = chassis.front();
    return {std::from_range, only.rings | std::views::take(only.count_usable_rings(max_rings))};
  }
  std::vector<Ring> rings;
  for (Rail& rail : make_rails(max_rings)) {
    Ring& ring = rings.emplace_back(Ring{{}, rail.weight});
    for (auto [chassis_index, chain] : std::views::enumerate(rail.chains)) {
      // Odd chains are reversed, so that each network hop connects GPUs with the same local index.
      if (chassis_index % 2 == 1) std::ranges::reverse(chain);
      ring.members.append_range(chain);
    }
  }
  return rings;
}

}  // namespace flitwise

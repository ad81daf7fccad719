#include "flitwise/fabric/flow/path_load.hpp"

#include <algorithm>
#include <cstddef>
#include <map>
#include <ranges>
#include <utility>

#include "flitwise/fabric/flow/max_min_solver.hpp"

namespace flitwise::flow {
namespace {

std::vector<LoadedHop> make_loaded_hops(const ChannelModelTable& models,
                                        const std::vector<ChannelShare>& channels,
                                        const PacketShape& shape, NodeId destination,
                                        Time service_latency) {
  const Topology& topology = models.get_topology();
  std::vector<LoadedHop> hops;
  hops.reserve(channels.size());
  for (const auto [channel, share] : channels) {
    LoadedHop hop{channel, topology.get_source(channel), topology.get_target(channel), share,
                  &models.get_model(channel)};
    const bool is_forwarded = hop.target != destination;
    const bool has_previous_cost = !hops.empty() && hops.back().model == hop.model &&
                                   (hops.back().target != destination) == is_forwarded;
    hop.cost = has_previous_cost
                   ? hops.back().cost
                   : &hop.model->get_packet_cost(
                         shape, {is_forwarded, is_forwarded ? Time{} : service_latency});
    hops.push_back(hop);
  }
  return hops;
}

/// The shares of `hops` if each node splits its inflow over its outputs in proportion to `weights`.
std::vector<double> propagate_shares(const std::vector<LoadedHop>& hops,
                                     const std::vector<double>& weights) {
  std::map<NodeId, double> total_weights;
  for (const auto [hop, weight] : std::views::zip(hops, weights))
    total_weights[hop.source] += weight;
  std::map<NodeId, double> inflows{{hops.front().source, 1}};
  std::vector<double> shares;
  for (const auto [hop, weight] : std::views::zip(hops, weights)) {
    shares.push_back(weight > 0 ? inflows[hop.source] * weight / total_weights[hop.source] : 0);
    inflows[hop.target] += shares.back();
  }
  return shares;
}

void apply_weights(const std::vector<double>& weights, std::vector<LoadedHop>& hops) {
  const std::vector<double> shares = propagate_shares(hops, weights);
  for (auto [hop, share] : std::views::zip(hops, shares)) hop.share = share;
  std::erase_if(hops, [](const LoadedHop& hop) { return hop.share == 0; });
}

std::vector<double> get_hop_shares(const std::vector<LoadedHop>& hops) {
  return hops | std::views::transform(&LoadedHop::share) | std::ranges::to<std::vector>();
}

}  // namespace

PathLoad::PathLoad(const ChannelModelTable& models, const TransferPlan& plan, Time service_latency)
    : requests(make_loaded_hops(models, plan.request_channels, plan.request, plan.responder,
                                plan.response ? service_latency : Time{})) {
  if (!plan.response) return;
  responses = make_loaded_hops(models, plan.response_channels, *plan.response, plan.requester, {});
}

double compute_max_load_ps(const std::vector<LoadedHop>& hops) {
  double max_load_ps = 0;
  for (const LoadedHop& hop : hops) max_load_ps = std::max(max_load_ps, hop.get_load_ps());
  return max_load_ps;
}

void avoid_outages(const ChannelModelTable& models, bool is_adaptive, bool can_source_select,
                   std::vector<LoadedHop>& hops) {
  if (std::ranges::none_of(hops,
                           [&](const LoadedHop& hop) { return models.find_outage(hop.channel); }))
    return;
  const NodeId source = hops.front().source;
  std::map<NodeId, bool> is_node_blocked;
  std::vector<double> weights = get_hop_shares(hops);
  for (auto [hop, weight] : std::views::zip(hops, weights) | std::views::reverse) {
    const bool is_blocked =
        models.find_outage(hop.channel) != nullptr || is_node_blocked[hop.target];
    const bool can_select = is_adaptive || (can_source_select && hop.source == source);
    bool& is_source_blocked = is_node_blocked.try_emplace(hop.source, is_blocked).first->second;
    is_source_blocked =
        can_select ? is_source_blocked && is_blocked : is_source_blocked || is_blocked;
    if (is_blocked) weight = 0;
  }
  if (!is_node_blocked[source]) apply_weights(weights, hops);
}

void balance_first_hops(double min_interval_ps, std::vector<LoadedHop>& hops) {
  constexpr double min_speedup = 1.001;
  const auto first_hop_count =
      static_cast<std::size_t>(std::ranges::count(hops, hops.front().source, &LoadedHop::source));
  const double max_load_ps = compute_max_load_ps(hops);
  const auto is_saturated = [&](const LoadedHop& hop) {
    return hop.get_load_ps() * min_speedup >= max_load_ps;
  };
  // A link does not block its senders before it has accepted a window of packets. If those are
  // likely to reach the retry limit, the link goes down before the shares can adapt.
  const auto is_failing = [](const LoadedHop& hop) {
    return hop.cost->failures_per_packet * hop.cost->window_packet_count > 0.5;
  };
  if (first_hop_count == 1 || std::ranges::any_of(hops, is_failing) ||
      max_load_ps <= min_interval_ps ||
      std::ranges::all_of(hops | std::views::take(first_hop_count), is_saturated)) {
    return;
  }

  // Each hop is a resource and each first hop a flow class. Rates are in packets per picosecond.
  MaxMinSolver solver;
  for (std::size_t index = 0; index < hops.size(); ++index) solver.add_resource();
  const ResourceId shared_resource = solver.add_resource();
  std::vector<double> weights = get_hop_shares(hops);
  for (std::size_t first_index = 0; first_index < first_hop_count; ++first_index) {
    std::fill_n(weights.begin(), first_hop_count, 0);
    weights[first_index] = 1;
    std::vector<ResourceUsage> usages;
    for (const auto [index, share] : std::views::enumerate(propagate_shares(hops, weights))) {
      if (share == 0) continue;
      usages.push_back({static_cast<ResourceId>(index), share * hops[index].cost->get_total_ps()});
    }
    if (min_interval_ps > 0) usages.push_back({shared_resource, min_interval_ps});
    solver.set_demand(solver.add_flow_class(1, usages), 1, 1 / usages.front().ps_per_byte);
  }
  while (!solver.solve_next_subproblem().empty()) {
  }
  double total_rate = 0;
  for (FlowClassId id = 0; id < first_hop_count; ++id)
    total_rate += weights[id] = solver.get_rate(id);
  if (total_rate * max_load_ps > min_speedup) apply_weights(weights, hops);
}

}  // namespace flitwise::flow

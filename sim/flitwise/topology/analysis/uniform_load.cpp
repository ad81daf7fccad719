#include "flitwise/topology/analysis/uniform_load.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <utility>

#include "flitwise/topology/routing/flow_propagation.hpp"
#include "flitwise/topology/routing/prior_routes.hpp"

namespace flitwise {
namespace {

/// Accumulates the load of all GPU pairs in three stages, so that the cost grows with the size of
/// the routing tables instead of the pair count: to the core zone once per source domain, across
/// the core zone once per table column, and from the last-hop switches once per GPU. A source
/// domain is one chassis of a cluster, or one GPU in any other topology.
class AllPairsLoadAccumulator {
 public:
  AllPairsLoadAccumulator(const Topology& topology, const Routes& routes)
      : topology_(topology),
        routes_(routes),
        inflows_(topology.nodes.size()),
        domains_(topology.chassis_count > 1 ? topology.chassis_count : topology.nodes.size()) {
    load_.flows.resize(topology.get_channel_count());
    for (const NodeId gpu : topology.gpus) get_domain(gpu).gpus.push_back(gpu);
  }

  UniformLoad compute_load() && {
    for (SourceDomain& domain : domains_) propagate_to_core(domain);
    for (const SourceDomain& domain : domains_) inject_flows(domain.core_ingress, 1);
    total_core_ingress_ = propagate_injected_flows([](NodeId) { return Routes::no_route; }, 0);
    std::map<std::uint32_t, std::vector<NodeId>> gpus_by_column;
    for (const NodeId gpu : topology_.gpus) {
      gpus_by_column[routes_.addresses[gpu].core_entry.column].push_back(gpu);
    }
    for (const auto& [column, members] : gpus_by_column) {
      const NodeFlows core_egress = column == Routes::TableEntry::no_column
                                        ? NodeFlows{}
                                        : propagate_across_core(column, members);
      for (const NodeId gpu : members) propagate_to_destination(gpu, core_egress, members.size());
    }
    const auto gpu_count = static_cast<std::int64_t>(topology_.gpus.size());
    load_.unreachable_pairs = gpu_count * (gpu_count - 1) - std::llround(delivered_flows_);
    return std::move(load_);
  }

 private:
  using NodeFlows = std::vector<std::pair<NodeId, NodeInflow>>;
  struct SourceDomain {
    std::vector<NodeId> gpus;
    NodeFlows core_ingress;  ///< the nodes where one unit flow from each of `gpus` enters the core
  };

  SourceDomain& get_domain(NodeId gpu) {
    return domains_[topology_.chassis_count > 1 ? topology_.nodes[gpu].chassis : gpu];
  }

  void propagate_to_core(SourceDomain& domain) {
    for (const NodeId gpu : domain.gpus) inject_flow(gpu, {.amount = 1});
    const auto remote_gpu_count = static_cast<double>(topology_.gpus.size() - domain.gpus.size());
    domain.core_ingress = propagate_injected_flows(
        [&](NodeId node) { return routes_.locations[node].default_route; }, remote_gpu_count);
  }

  /// Propagates the flows to all `members` of `column` from other domains, up to the nodes where
  /// the routes of the members diverge.
  NodeFlows propagate_across_core(std::uint32_t column, const std::vector<NodeId>& members) {
    inject_flows(total_core_ingress_, static_cast<double>(members.size()));
    for (const NodeId member : members) inject_flows(get_domain(member).core_ingress, -1);
    std::erase_if(sources_, [&](NodeId node) {
      if (inflows_[node].amount > 1e-6) return false;
      inflows_[node] = {};
      return true;
    });
    const auto get_shared_group = [&](NodeId node) {
      const Routes::NodeLocation& location = routes_.locations[node];
      if (location.zone != Routes::NodeLocation::core_zone) return location.default_route;
      const std::uint32_t cell = routes_.cells[column + location.row];
      return cell < Routes::indirect_flag ? cell : Routes::no_route;
    };
    return propagate_injected_flows(get_shared_group, 1);
  }

  /// Delivers to `destination` its equal part of `core_egress` and the flows from its own domain.
  void propagate_to_destination(NodeId destination, const NodeFlows& core_egress,
                                std::size_t member_count) {
    inject_flows(core_egress, 1 / static_cast<double>(member_count));
    for (const NodeId source : get_domain(destination).gpus) {
      if (source != destination) inject_flow(source, {.amount = 1});
    }
    const auto get_group = [&](NodeId node) {
      return routes_.get_next_hop_group(node, destination);
    };
    for (const auto& [node, inflow] : propagate_injected_flows(get_group, 1)) {
      if (node != destination) continue;
      delivered_flows_ += inflow.amount;
      load_.diameter = std::max(load_.diameter, inflow.max_hops);
    }
  }

  void inject_flow(NodeId node, const NodeInflow& inflow, double scale = 1) {
    NodeInflow& total = inflows_[node];
    if (total.amount == 0) sources_.push_back(node);
    total.amount += inflow.amount * scale;
    total.max_hops = std::max(total.max_hops, inflow.max_hops);
  }

  void inject_flows(const NodeFlows& flows, double scale) {
    for (const auto& [node, inflow] : flows) inject_flow(node, inflow, scale);
  }

  /// Propagates the injected flows along `get_group`, and adds them to the channel loads
  /// `multiplicity` times. Returns the flows at the nodes that have no next hop.
  template <typename GetGroup>
  NodeFlows propagate_injected_flows(GetGroup get_group, double multiplicity) {
    const auto record_flow = [&](ChannelId channel, double amount) {
      load_.flows[channel] += amount * multiplicity;
    };
    NodeFlows terminal_flows;
    for (const NodeId node :
         propagate_flow(topology_, routes_, sources_, inflows_, get_group, record_flow)) {
      if (get_group(node) == Routes::no_route) terminal_flows.emplace_back(node, inflows_[node]);
      inflows_[node] = {};
    }
    sources_.clear();
    return terminal_flows;
  }

  const Topology& topology_;
  const Routes& routes_;
  std::vector<NodeInflow> inflows_;  ///< indexed by NodeId
  std::vector<NodeId> sources_;      ///< nodes with injected flow that is not yet propagated
  std::vector<SourceDomain> domains_;
  NodeFlows total_core_ingress_;  ///< the sum of `core_ingress` over `domains_`
  double delivered_flows_ = 0;
  UniformLoad load_;
};

/// The number of node pairs in one row of `length` nodes whose route crosses the link from
/// `position` to `position + 1`, per direction.
double count_pairs_crossing_link(const Grid& grid, std::uint32_t length, std::uint32_t position) {
  if (!grid.has_wraparound(length)) return (position + 1.0) * (length - 1 - position);
  const std::uint32_t max_untied_distance = (length - 1) / 2;
  // On an even ring, `length / 2` antipodal pairs could cross the link. The parity of the source
  // breaks the tie between the directions, so alternate pairs do.
  const std::uint32_t antipodal_pairs = length % 2 == 0 ? length / 2 : 0;
  const std::uint32_t crossing_ties = (antipodal_pairs + (position % 2 == 0 ? 1 : 0)) / 2;
  return max_untied_distance * (max_untied_distance + 1.0) / 2 + crossing_ties;
}

/// The closed-form load of dimension-order routes on `routes.grid`.
UniformLoad compute_grid_load(const Topology& topology, const Routes& routes) {
  const Grid& grid = *routes.grid;
  const auto gpu_count = static_cast<std::int64_t>(topology.gpus.size());
  UniformLoad load;
  if (routes.single_hop_only) load.unreachable_pairs = gpu_count * (gpu_count - 1);
  for (ChannelId channel = 0; channel < topology.get_channel_count(); ++channel) {
    const auto [dimension, position] =
        grid.get_link_coordinate(topology.links[get_link_id(channel)]);
    const std::uint32_t length = grid.lengths[dimension];
    const auto parallel_channels = routes.get_channels(
        routes.get_next_hop_group(topology.get_source(channel), topology.get_target(channel)));
    if (routes.single_hop_only && channel == parallel_channels.front()) --load.unreachable_pairs;
    const double pair_count = routes.single_hop_only
                                  ? 1
                                  : count_pairs_crossing_link(grid, length, position) *
                                        static_cast<double>(gpu_count) / length;
    load.flows.push_back(pair_count / static_cast<double>(parallel_channels.size()));
  }
  for (const std::uint32_t length : grid.lengths) {
    load.diameter += static_cast<int>(grid.has_wraparound(length) ? length / 2 : length - 1);
  }
  if (routes.single_hop_only) load.diameter = 1;
  return load;
}

}  // namespace

UniformLoad compute_uniform_load(const Topology& topology, const Routes& routes,
                                 const LinkHealth& health) {
  const auto gpu_count = static_cast<double>(topology.gpus.size());
  const std::vector<double> zeros(topology.get_channel_count());
  if (gpu_count < 2) return {.flows = zeros, .utilization = zeros};
  UniformLoad load = routes.grid ? compute_grid_load(topology, routes)
                                 : AllPairsLoadAccumulator(topology, routes).compute_load();
  load.utilization = zeros;
  // Each of Valiant's two phases is uniform traffic in which 1 / `gpu_count` stays at its GPU.
  const double load_factor =
      routes.path_selection == PathSelection::valiant ? 2 * (gpu_count - 1) / gpu_count : 1;
  double total_hops = 0;
  double max_utilization = 0;
  for (ChannelId channel = 0; channel < load.flows.size(); ++channel) {
    if (load.flows[channel] == 0) continue;
    total_hops += load.flows[channel];
    load.flows[channel] *= load_factor;
    const LinkId link = get_link_id(channel);
    const double capacity =
        topology.get_protocol(link).get_bytes_per_second() * (health.empty() ? 1 : health[link]);
    load.utilization[channel] = load.flows[channel] / capacity;
    if (load.utilization[channel] > max_utilization * (1 + 1e-9)) {
      max_utilization = load.utilization[channel];
      load.bottleneck_channel = channel;
    }
  }
  for (double& utilization : load.utilization) {
    utilization = utilization > 0 ? std::min(1.0, utilization / max_utilization) : 0;
  }
  // Rounding removes the floating-point error of summing the striped fractions of each flow.
  constexpr double rounding_scale = 1024;
  load.mean_hops =
      std::round(total_hops * rounding_scale) / rounding_scale / (gpu_count * (gpu_count - 1));
  if (load.unreachable_pairs == 0) load.throughput_GBps = (gpu_count - 1) / max_utilization / 1e9;
  return load;
}

UniformLoad compute_uniform_load(const Machine& machine, const LinkHealth& health) {
  const Topology& topology = machine.topology();
  const auto compute_load = [&](Forwarding forwarding) {
    const Routes& routes = machine.routes(forwarding);
    if (health.empty()) return compute_uniform_load(topology, routes);
    const PriorRoutes priors[] = {{&routes}};
    return compute_uniform_load(topology, rebuild_routes(topology, forwarding, health, priors),
                                health);
  };
  if (topology.relay == Relay::none) {
    UniformLoad load = compute_load(Forwarding::around_gpus);
    if (load.unreachable_pairs == 0) return load;
  }
  return compute_load(Forwarding::through_gpus);
}

}  // namespace flitwise

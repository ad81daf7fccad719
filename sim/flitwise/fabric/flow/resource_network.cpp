#include "flitwise/fabric/flow/resource_network.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <optional>

#include "flitwise/fabric/channel_params.hpp"
#include "flitwise/fabric/flow/valiant_load.hpp"

namespace flitwise::flow {
namespace {

/// A channel with a lower rate of reaching its retry limit, per picosecond, is not monitored.
constexpr double min_failure_rate = 1e-20;
/// Requests and acks that can occupy this fraction of a channel lose priority and compete as data.
constexpr double max_priority_utilization = 0.4;

double convert_to_bytes_per_ps(Rate rate) { return rate.to_bytes_per_second() * 1e-12; }

bool is_same_share(double first, double second) {
  return std::abs(first - second) <= 1e-12 * first;
}

double count_mean_hops(const PathLoad& load) {
  double hop_count = 0;
  load.visit_hops([&](const LoadedHop& hop) { hop_count += hop.share; });
  return hop_count;
}

/// The time between two packets, in picoseconds, that the window and the rate limit impose.
double compute_source_interval_ps(const TransferPlan& plan, PacketLatency latency) {
  return std::max(plan.window > 0 ? latency.window_ps / plan.window : 0,
                  plan.rate_limit ? plan.payload / convert_to_bytes_per_ps(*plan.rate_limit) : 0);
}

std::vector<UnreliableHop> find_unreliable_hops(const PathLoad& load, const TransferPlan& plan) {
  std::vector<UnreliableHop> unreliable_hops;
  const auto add_hops = [&](const std::vector<LoadedHop>& hops, const PacketShape& shape) {
    for (const LoadedHop& hop : hops) {
      const PacketCost& cost = *hop.cost;
      if (cost.failures_per_packet / cost.wire_ps + cost.failures_per_ps > min_failure_rate)
        unreliable_hops.push_back({hop, shape});
    }
  };
  add_hops(load.requests, plan.request);
  if (plan.response) add_hops(load.responses, *plan.response);
  return unreliable_hops;
}

/// Arbitration is round-robin per packet, and an endpoint has one packet pending per injection
/// link, so the weight is the payload times the number of injection links.
double compute_flow_weight(const PathLoad& load, const TransferPlan& plan) {
  return static_cast<double>(
      plan.payload *
      std::max(std::ranges::count(load.requests, plan.requester, &LoadedHop::source),
               std::ranges::count(load.responses, plan.responder, &LoadedHop::source)));
}

}  // namespace

ResourceNetwork::ResourceNetwork(const Topology& topology, const LinkStates& links,
                                 const PendingFailures& pending_failures, Time now)
    : topology_(topology),
      models_(topology, links, pending_failures, now),
      latency_calculator_(topology.nodes.size()),
      channels_(topology.get_channel_count()),
      is_link_routed_(topology.links.size()) {
  std::map<const ChannelModel*, ResourceId> resource_ids;
  for (ChannelId channel = 0; channel < channels_.size(); ++channel) {
    const auto [entry, is_new] = resource_ids.try_emplace(&models_.get_model(channel));
    if (is_new) entry->second = add_resource({.model = entry->first});
    channels_[channel].resource = entry->second;
    ++resources_[entry->second].channel_count;
  }
  for (const std::optional<Rate>& limit : resolve_memory_limits(topology)) {
    node_resources_.push_back(
        limit ? NodeResource{add_resource({}), 1 / convert_to_bytes_per_ps(*limit)}
              : NodeResource{});
  }
}

ResourceId ResourceNetwork::add_resource(const Resource& resource) {
  resources_.push_back(resource);
  return solver_.add_resource();
}

void ResourceNetwork::update_unrouted_link(LinkId link, Time now) {
  models_.update_link(link, now);
  for (const ChannelId channel : {2 * link, 2 * link + 1}) {
    ResourceId& resource = channels_[channel].resource;
    const ChannelModel* model = &models_.get_model(channel);
    if (resources_[resource].model == model) continue;
    --resources_[resource].channel_count;
    resource = add_resource({.model = model, .channel_count = 1});
  }
}

FlowPath ResourceNetwork::add_path(const Transfer& transfer, const TransferPlan& plan,
                                   const Routes& routes, double weight_factor) {
  PathLoad load(models_, plan, transfer.service_latency);
  PacketLatency latency = latency_calculator_.compute_latency(load, plan, transfer.service_latency);
  const bool is_valiant = routes.path_selection == PathSelection::valiant;
  if (is_valiant) {
    // The time in the network grows with the mean hop count.
    const double minimal_hop_count = count_mean_hops(load);
    load = {models_, apply_valiant_load(topology_, routes, plan), transfer.service_latency};
    const double service_ps =
        plan.response ? static_cast<double>(transfer.service_latency.count()) : 0;
    const double detour_ps = (latency.min_ps - service_ps) *
                             std::max(count_mean_hops(load) / minimal_hop_count - 1, 0.0);
    latency = {latency.min_ps + detour_ps, latency.full_ps + detour_ps,
               latency.window_ps + detour_ps};
  }
  load.visit_hops([&](const LoadedHop& hop) { is_link_routed_[get_link_id(hop.channel)] = true; });

  const double source_interval_ps = compute_source_interval_ps(plan, latency);
  OutageEffect outage;
  if (models_.has_outages()) {
    const double packet_rate = 1 / std::max({source_interval_ps, compute_max_load_ps(load.requests),
                                             compute_max_load_ps(load.responses)});
    outage = apply_outages(models_, plan, routes.path_selection, packet_rate, load);
  }
  const LoadedHop lossiest_hop =
      std::ranges::max(load.requests, {}, [](const LoadedHop& hop) { return hop.cost->replay_ps; });
  if (routes.path_selection == PathSelection::adaptive && plan.response)
    balance_first_hops(source_interval_ps, load.responses);
  if (!is_valiant) {
    balance_first_hops(std::max(source_interval_ps, compute_max_load_ps(load.responses)),
                       load.requests);
  }

  std::vector<ResourceUsage> usages = refine_channel_resources(load, plan.payload);
  add_memory_usages(transfer, usages);
  const double capacity = 1 / std::ranges::max(usages, {}, &ResourceUsage::ps_per_byte).ps_per_byte;
  for (ResourceUsage& usage : usages) {
    const bool has_payload =
        (usage.request_share > 0 && plan.request.payload > 0) ||
        (usage.response_share > 0 && plan.response && plan.response->payload > 0);
    usage.has_priority = find_channel_model(usage.resource) != nullptr && !has_payload &&
                         usage.ps_per_byte * capacity < max_priority_utilization;
  }
  return {
      .class_id = solver_.add_flow_class(weight_factor * compute_flow_weight(load, plan), usages),
      .capacity = std::min(capacity, outage.max_packet_rate * plan.payload),
      .timing = {load, plan, latency, capacity, lossiest_hop},
      .outage = outage,
      .payload = plan.payload,
      .request = plan.request,
      .response = plan.response,
      .unreliable_hops = find_unreliable_hops(load, plan)};
}

void ResourceNetwork::add_memory_usages(const Transfer& transfer,
                                        std::vector<ResourceUsage>& usages) const {
  // An atomic reads and writes the memory of both endpoints.
  const int access_count = transfer.access == Access::atomic ? 2 : 1;
  for (const NodeId node : {transfer.from, transfer.to}) {
    const bool is_multicast = node == transfer.from && topology_.get_device(node).reduction_rate;
    const NodeResource& memory = node_resources_[node];
    if (memory.resource != no_index && !is_multicast)
      usages.push_back({memory.resource, access_count * memory.ps_per_byte});
  }
}

/// Splits resources until `load` has equal shares on all channels of each resource, and returns its
/// usages.
std::vector<ResourceUsage> ResourceNetwork::refine_channel_resources(const PathLoad& load,
                                                                     int payload) {
  for (const LoadedHop& hop : load.requests) channels_[hop.channel].request_share += hop.share;
  for (const LoadedHop& hop : load.responses) channels_[hop.channel].response_share += hop.share;
  load.visit_hops([&](const LoadedHop& hop) {
    channels_[hop.channel].ps_per_byte += hop.get_load_ps() / payload;
  });
  const auto visit_channels = [&](const auto& visitor) {
    load.visit_hops([&](const LoadedHop& hop) { visitor(channels_[hop.channel]); });
  };

  subsets_.clear();
  visit_channels([&](Channel& channel) {
    if (channel.subset_index == no_index) assign_subset(channel);
  });
  std::vector<ResourceUsage> usages;
  for (ChannelSubset& subset : subsets_) {
    split_resource(subset);
    usages.push_back(subset.usage);
  }
  visit_channels([&](Channel& channel) {
    if (channel.subset_index == no_index) return;
    channel = {.resource = subsets_[channel.subset_index].usage.resource};
  });
  return usages;
}

void ResourceNetwork::assign_subset(Channel& channel) {
  const auto has_same_shares = [&](const ResourceUsage& usage) {
    return is_same_share(usage.request_share, channel.request_share) &&
           is_same_share(usage.response_share, channel.response_share);
  };
  std::uint32_t& first_index = resources_[channel.resource].first_subset_index;
  std::uint32_t index = first_index;
  while (index != no_index && !has_same_shares(subsets_[index].usage)) {
    index = subsets_[index].next_index;
  }
  if (index == no_index) {
    subsets_.push_back({.usage = {.resource = channel.resource,
                                  .request_share = channel.request_share,
                                  .response_share = channel.response_share},
                        .next_index = first_index});
    index = first_index = static_cast<std::uint32_t>(subsets_.size() - 1);
  }
  ChannelSubset& subset = subsets_[index];
  ++subset.channel_count;
  subset.usage.ps_per_byte = std::max(subset.usage.ps_per_byte, channel.ps_per_byte);
  channel.subset_index = index;
}

/// Moves `subset` to a new resource, unless it contains all channels of its current resource.
void ResourceNetwork::split_resource(ChannelSubset& subset) {
  Resource& original = resources_[subset.usage.resource];
  original.first_subset_index = no_index;
  if (subset.channel_count == original.channel_count) return;
  original.channel_count -= subset.channel_count;
  resources_.push_back({original.model, subset.channel_count});
  subset.usage.resource = solver_.clone_resource(subset.usage.resource);
}

}  // namespace flitwise::flow

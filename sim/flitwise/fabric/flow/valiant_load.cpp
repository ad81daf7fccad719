#include "flitwise/fabric/flow/valiant_load.hpp"

#include <map>
#include <vector>

namespace flitwise::flow {
namespace {

std::vector<ChannelShare> compute_valiant_shares(const Topology& topology, const Routes& routes,
                                                 NodeId from, NodeId to) {
  std::map<ChannelId, double> shares;
  const auto add_leg = [&](NodeId start, NodeId end) {
    for (const ChannelShare& hop : compute_channel_shares(topology, routes, start, end)) {
      shares[hop.channel] += hop.share / static_cast<double>(topology.gpus.size());
    }
  };
  for (const NodeId intermediate : topology.gpus) {
    const bool is_usable = intermediate != from && intermediate != to &&
                           routes.get_next_hop_group(from, intermediate) != Routes::no_route &&
                           routes.get_next_hop_group(intermediate, to) != Routes::no_route;
    if (is_usable) add_leg(from, intermediate);
    add_leg(is_usable ? intermediate : from, to);
  }
  std::vector<ChannelShare> hops;
  hops.reserve(shares.size());
  for (const auto& [channel, share] : shares) hops.push_back({channel, share});
  return hops;
}

}  // namespace

TransferPlan apply_valiant_load(const Topology& topology, const Routes& routes, TransferPlan plan) {
  plan.request_channels = compute_valiant_shares(topology, routes, plan.requester, plan.responder);
  if (plan.response) {
    plan.response_channels =
        compute_valiant_shares(topology, routes, plan.responder, plan.requester);
  }
  return plan;
}

}  // namespace flitwise::flow

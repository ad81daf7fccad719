#include "flitwise/fabric/flow/outage_effect.hpp"

#include <algorithm>
#include <map>
#include <vector>

namespace flitwise::flow {
namespace {

/// The number of packets that fit in the input buffers of `node` on `hops`.
double count_bufferable_packets(const std::vector<LoadedHop>& hops, NodeId node) {
  int packet_count = 0;
  for (const LoadedHop& hop : hops) {
    if (hop.target == node)
      packet_count += hop.model->get_params().get_receive_buffer_flits() / hop.cost->packet_flits;
  }
  return packet_count;
}

/// The share of the packets that each node of `hops` routes into an outage.
std::map<NodeId, double> compute_blocked_shares(const ChannelModelTable& models,
                                                const std::vector<LoadedHop>& hops) {
  std::map<NodeId, double> shares;
  for (const LoadedHop& hop : hops) {
    if (models.find_outage(hop.channel) != nullptr) shares[hop.source] += hop.share;
  }
  return shares;
}

}  // namespace

OutageEffect apply_outages(const ChannelModelTable& models, const TransferPlan& plan,
                           PathSelection path_selection, double packet_rate, PathLoad& load) {
  OutageEffect effect;
  double outage_ps = 0;
  load.visit_hops([&](const LoadedHop& hop) {
    const LinkOutage* outage = models.find_outage(hop.channel);
    if (outage == nullptr) return;
    effect.end = std::max(effect.end, outage->end);
    effect.share += hop.share;
    outage_ps = std::max(outage_ps, static_cast<double>((outage->end - outage->start).count()));
  });
  if (effect.share == 0) return effect;

  // Packets that wait for an avoided link still occupy the window.
  double blocked_packet_count = 0;
  for (const auto [node, share] : compute_blocked_shares(models, load.requests)) {
    blocked_packet_count += node == plan.requester ? share / load.requests.front().share
                                                   : count_bufferable_packets(load.requests, node);
  }
  if (path_selection != PathSelection::valiant &&
      (plan.window == 0 || plan.window > blocked_packet_count)) {
    const bool is_adaptive = path_selection == PathSelection::adaptive;
    avoid_outages(models, is_adaptive, /*can_source_select=*/true, load.requests);
    avoid_outages(models, is_adaptive, /*can_source_select=*/false, load.responses);
  }

  // The source continues until the buffers before a blocked link are full. That gains time only to
  // the extent that the link has spare capacity to drain them afterwards, or that another route
  // replaces a link that goes down.
  const auto apply_buffer_limit = [&](const std::vector<LoadedHop>& hops,
                                      double extra_packet_count) {
    const std::map<NodeId, double> blocked_shares = compute_blocked_shares(models, hops);
    for (const LoadedHop& hop : hops) {
      const LinkOutage* outage = models.find_outage(hop.channel);
      if (outage == nullptr) continue;
      double packet_count = count_bufferable_packets(hops, hop.source) + extra_packet_count;
      if (plan.window > 0) packet_count = std::min<double>(packet_count, plan.window - 1);
      const double spare_capacity = outage->is_fatal
                                        ? static_cast<double>(hop.share < 1)
                                        : std::max(1 - hop.get_load_ps() * packet_rate, 0.0);
      effect.max_packet_rate =
          std::min(effect.max_packet_rate,
                   packet_count / blocked_shares.at(hop.source) * spare_capacity / outage_ps);
    }
  };
  apply_buffer_limit(load.requests, 0);
  // A request holds its input buffer at the responder until its response departs.
  apply_buffer_limit(load.responses, count_bufferable_packets(load.requests, plan.responder));
  return effect;
}

}  // namespace flitwise::flow

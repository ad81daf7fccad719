#include "flitwise/fabric/packet/switch/path_selector.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <utility>

#include "flitwise/core/state_visitor.hpp"

namespace flitwise {

const Routes& PathSelector::load_routes(Forwarding forwarding) {
  ForwardingTable& table = tables_[std::to_underlying(forwarding)];
  if (table.routes != nullptr) return *table.routes;

  const Routes& routes = link_states_.get_routes(forwarding);
  table.routes = &routes;
  const Routes& fault_free_routes = link_states_.get_fault_free_routes(forwarding);
  table.channel_ranks = fault_free_routes.channel_ranks.data();
  table.is_adaptive = routes.path_selection == PathSelection::adaptive;
  table.groups.assign(routes.get_next_hop_group_count(), {});
  table.next_hops = {invalid_id};
  for (Routes::NextHopGroupId id = 0; id < table.groups.size(); ++id) {
    const std::span<const ChannelId> next_hops = routes.get_channels(id);
    if (next_hops.empty()) continue;
    table.groups[id] = {static_cast<std::uint32_t>(table.next_hops.size()),
                        static_cast<std::uint32_t>(next_hops.size())};
    table.groups[id].is_sprayed_per_transfer = !table.is_adaptive && is_network_branch(next_hops);
    table.next_hops.append_range(next_hops);
  }
  is_valiant_ |= routes.path_selection == PathSelection::valiant;

  // A loopback packet makes a U-turn at a switch, which no route does, so it needs an extra level.
  if (!try_reserve_vc_level(fault_free_routes.vc_level_count * vcs_per_level)) {
    throw InputError(std::format(
        "the routes need {} levels of virtual channels, which exceeds the packet engine's limit of "
        "{}; set `routing: dimension-order` or `fidelity: flow`",
        fault_free_routes.vc_level_count, max_vc_count / vcs_per_level - 1));
  }
  return routes;
}

bool PathSelector::is_network_branch(std::span<const ChannelId> next_hops) const {
  const NodeId first_target = topology_.get_target(next_hops.front());
  const bool enters_network =
      topology_.get_protocol(get_link_id(next_hops.front())).role == LinkRole::network ||
      topology_.get_kind(first_target) == NodeKind::nic;
  return enters_network && std::ranges::any_of(next_hops, [&](ChannelId channel) {
           return topology_.get_target(channel) != first_target;
         });
}

void PathSelector::reset_transfer_pointers(JobId job, Forwarding forwarding,
                                           const TransferPlan& plan) {
  transfer_pointers_.resize(std::max<std::size_t>(transfer_pointers_.size(), job + 1));
  std::vector<TransferPointer>& pointers = transfer_pointers_[job];
  pointers.clear();
  const ForwardingTable& table = tables_[std::to_underlying(forwarding)];
  for (const bool is_response : {false, true}) {
    const NodeId destination = is_response ? plan.requester : plan.responder;
    NodeId previous_node = invalid_id;
    for (const ChannelShare& hop : is_response ? plan.response_channels : plan.request_channels) {
      const NodeId node = topology_.get_source(hop.channel);
      if (std::exchange(previous_node, node) != node &&
          table.groups[table.routes->get_next_hop_group(node, destination)]
              .is_sprayed_per_transfer) {
        pointers.push_back({node, is_response});
      }
    }
  }
}

[[gnu::noinline]] std::uint32_t PathSelector::advance_transfer_pointer(NextHopGroup& group,
                                                                       const Packet& packet,
                                                                       NodeId node) {
  if (packet.generator != invalid_id) return advance_round_robin_pointer(group, packet);
  for (TransferPointer& pointer : transfer_pointers_[packet.job]) {
    if (pointer.node != node || pointer.is_response != packet.is_response()) continue;
    // The shared pointer staggers the first packets of the transfers.
    const std::uint32_t index = pointer.next_index < group.size
                                    ? pointer.next_index
                                    : advance_round_robin_pointer(group, packet);
    pointer.next_index = index + 1 == group.size ? 0 : index + 1;
    return index;
  }
  return advance_round_robin_pointer(group, packet);
}

bool PathSelector::try_reserve_vc_level(int vc) {
  const int vc_count = (vc / vcs_per_level + 1) * vcs_per_level;
  if (vc_count > max_vc_count) return false;
  reserved_vc_count_ = std::max(reserved_vc_count_, vc_count);
  flow_control_.reserve_vcs(vc_count);
  return true;
}

void PathSelector::reload_routes() {
  for (const Forwarding forwarding : {Forwarding::through_gpus, Forwarding::around_gpus}) {
    ForwardingTable& table = tables_[std::to_underlying(forwarding)];
    if (table.routes == nullptr) continue;
    const ForwardingTable old_table = std::exchange(table, {});
    load_routes(forwarding);
    copy_round_robin_pointers(old_table, table);
  }
}

void PathSelector::copy_round_robin_pointers(const ForwardingTable& old_table,
                                             ForwardingTable& new_table) {
  const auto is_less = [](std::span<const ChannelId> first, std::span<const ChannelId> second) {
    return std::ranges::lexicographical_compare(first, second);
  };
  std::map<std::span<const ChannelId>, const NextHopGroup*, decltype(is_less)> old_groups;
  for (const NextHopGroup& group : old_table.groups) {
    if (group.size > 1) old_groups.emplace(old_table.get_next_hops(group), &group);
  }
  for (NextHopGroup& group : new_table.groups) {
    const auto entry = old_groups.find(new_table.get_next_hops(group));
    if (entry != old_groups.end()) group.round_robin_pointers = entry->second->round_robin_pointers;
  }
}

const std::uint32_t& PathSelector::get_round_robin_pointer(Forwarding forwarding, NodeId node,
                                                           NodeId destination, bool is_response) {
  const Routes::NextHopGroupId id = load_routes(forwarding).get_next_hop_group(node, destination);
  FLITWISE_BIND_MEMBERS(*this, topology_, link_states_, channels_, flow_control_, tables_,
                        transfer_pointers_, random_, reserved_vc_count_, is_valiant_);
  // Only Valiant routing draws from `random_`, and it disables fast-forward.
  StateVisitor::skip_constant_members(topology_, link_states_, channels_, flow_control_, random_,
                                      is_valiant_);
  // `IndependentPartition` visits the transfer pointers of its own jobs.
  StateVisitor::skip_derived_members(reserved_vc_count_, transfer_pointers_);
  const ForwardingTable& table = tables_[std::to_underlying(forwarding)];
  FLITWISE_BIND_MEMBERS(table, routes, channel_ranks, is_adaptive, groups, next_hops);
  StateVisitor::skip_constant_members(routes, channel_ranks, is_adaptive, next_hops);
  FLITWISE_BIND_MEMBERS(groups[id], first_index, size, round_robin_pointers,
                        is_sprayed_per_transfer);
  StateVisitor::skip_constant_members(first_index, size, is_sprayed_per_transfer);
  return round_robin_pointers[is_response];
}

[[gnu::noinline]] ChannelId PathSelector::select_channel(Packet& packet, NodeId node, Time now) {
  ForwardingTable& table = tables_[packet.has_flag(Packet::around_gpus)];
  if (!table.is_adaptive) return select_lookahead_channel(packet, node);
  NextHopGroup& group = find_next_hop_group(table, packet, node);
  if (group.size == 1) return table.next_hops[group.first_index];
  return find_least_loaded_channel(table.get_next_hops(group),
                                   advance_round_robin_pointer(group, packet), now);
}

[[gnu::noinline]] void PathSelector::select_intermediate_node(Packet& packet, NodeId source_node) {
  const Routes& routes = *get_table(packet).routes;
  packet.intermediate_node = invalid_id;
  if (routes.path_selection != PathSelection::valiant) return;
  const std::vector<NodeId>& gpus = topology_.gpus;
  const NodeId candidate = gpus[random_.below(gpus.size())];
  if (candidate != source_node && candidate != packet.get_destination() &&
      routes.get_next_hop_group(source_node, candidate) != Routes::no_route &&
      routes.get_next_hop_group(candidate, packet.get_destination()) != Routes::no_route) {
    packet.intermediate_node = candidate;
  }
}

ChannelId PathSelector::find_least_loaded_channel(std::span<const ChannelId> candidates,
                                                  std::uint32_t start_index, Time now) const {
  ChannelId best_channel = invalid_id;
  Time min_delay = Time::max();
  for (std::size_t i = 0; i < candidates.size(); ++i) {
    const ChannelId id = candidates[(start_index + i) % candidates.size()];
    const Channel& channel = channels_[id];
    const FlitClock& clock = channel.profile->clock;
    const Slot busy_slots =
        std::max<Slot>(channel.link.get_next_free_slot() - clock.convert_to_slot(now), 0);
    const Time delay = clock.get_duration(busy_slots + channel.queued_flits);
    if (delay < min_delay) {
      min_delay = delay;
      best_channel = id;
    }
  }
  return best_channel;
}

}  // namespace flitwise

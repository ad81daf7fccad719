#include "flitwise/collective/peer_path.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <ranges>
#include <tuple>
#include <utility>

#include "flitwise/fabric/channel_params.hpp"
#include "flitwise/fabric/flow/channel_model.hpp"
#include "flitwise/fabric/transfer_plan.hpp"

namespace flitwise {
namespace {

/// The time per payload byte of `plan` on its slowest request channel. It includes the stalls of a
/// channel whose buffers are below the bandwidth-delay product.
double compute_window_limited_seconds_per_byte(const Topology& topology, const TransferPlan& plan) {
  std::map<std::tuple<std::uint32_t, Time, std::uint32_t>, double> packet_ps_by_channel_class;
  double max_packet_ps = 0;
  for (const ChannelShare& hop : plan.request_channels) {
    const Link& link = topology.links[get_link_id(hop.channel)];
    const auto [entry, is_new] = packet_ps_by_channel_class.try_emplace(
        {link.type, link.latency, topology.nodes[topology.get_target(hop.channel)].device});
    if (is_new) {
      const flow::ChannelModel model({topology, hop.channel}, {}, {});
      entry->second = model.get_packet_cost(plan.request).get_total_ps();
    }
    max_packet_ps = std::max(max_packet_ps, hop.share * entry->second);
  }
  return 1e-12 * max_packet_ps / plan.payload;
}

}  // namespace

RelayPath find_connection_path(const Communicator& communicator, const Schedule& schedule,
                               const PeerConnection& connection) {
  const auto get_node = [&](int participant) {
    return schedule.is_switch(participant) ? schedule.switches[participant - schedule.rank_count]
                                           : communicator.gpus[participant];
  };
  const auto [sender, receiver] = connection;
  if (schedule.is_switch(sender) || schedule.is_switch(receiver)) {
    return {Forwarding::around_gpus, {get_node(sender), get_node(receiver)}};
  }
  RelayPath path =
      communicator.machine.find_relay_path(get_node(sender), get_node(receiver), Relay::store);
  // The ring search distributes its relayed hops over the available paths.
  const auto planned_path = schedule.relay_paths.find({sender, receiver});
  if (planned_path != schedule.relay_paths.end()) {
    path.nodes = planned_path->second;
  }
  return path;
}

bool requires_write_acks(const Communicator& communicator, const RelayPath& path) {
  if (!communicator.library.switch_acks || path.nodes.empty()) return false;
  const Machine& machine = communicator.machine;
  const Topology& topology = machine.topology();
  const NodeId source = path.nodes.front();
  const NodeId destination = path.nodes.back();
  if (topology.get_kind(source) != NodeKind::gpu ||
      topology.get_kind(destination) != NodeKind::gpu ||
      topology.nodes[source].chassis != topology.nodes[destination].chassis) {
    return false;
  }
  const auto channels =
      find_first_path(topology, machine.routes(path.forwarding), path.nodes[0], path.nodes[1]);
  return std::ranges::any_of(channels, [&](ChannelId channel) {
    return topology.get_protocol(get_link_id(channel)).role == LinkRole::fabric &&
           topology.get_kind(topology.get_target(channel)) == NodeKind::network_switch;
  });
}

double compute_uncontended_rate(const Communicator& communicator, const RelayPath& path) {
  const Machine& machine = communicator.machine;
  const Topology& topology = machine.topology();
  double seconds_per_byte = 0;
  for (const auto [source, destination] : std::views::pairwise(path.nodes)) {
    const Transfer transfer{
        .from = source, .to = destination, .payload = communicator.library.payload_bytes};
    const auto plan = plan_transfer(topology, machine.routes(path.forwarding), transfer);
    if (!plan) continue;
    seconds_per_byte += std::max(1 / compute_wire_limit(topology, *plan).to_bytes_per_second(),
                                 compute_window_limited_seconds_per_byte(topology, *plan));
  }
  return 1 / seconds_per_byte;
}

Time compute_write_completion_latency(const Machine& machine, const RelayPath& path,
                                      bool requires_response) {
  const Topology& topology = machine.topology();
  Time total_latency{};
  for (const auto [source, destination] : std::views::pairwise(path.nodes)) {
    Time one_way_latency{};
    bool is_posted = !requires_response;
    for (const ChannelId channel :
         find_first_path(topology, machine.routes(path.forwarding), source, destination)) {
      const ChannelParams params(topology, channel);
      one_way_latency += params.get_hop_latency(topology.get_target(channel) != destination);
      // The header flit is serialized and checked on every link.
      const Protocol& protocol = params.link.protocol;
      one_way_latency += from_seconds(params.get_crc_check_flits(1) * protocol.flit_bytes /
                                      protocol.get_bytes_per_second());
      is_posted = is_posted && protocol.posted_writes;
    }
    total_latency += is_posted ? one_way_latency : 2 * one_way_latency;
  }
  return total_latency;
}

double compute_serialization_seconds_per_byte(const Machine& machine, const RelayPath& path) {
  const Topology& topology = machine.topology();
  double total_seconds = 0;
  for (const auto [source, destination] : std::views::pairwise(path.nodes)) {
    double cut_through_seconds = 0;  // That of the slowest link since the packet was last stored.
    for (const ChannelId channel :
         find_first_path(topology, machine.routes(path.forwarding), source, destination)) {
      const ChannelParams params(topology, channel);
      cut_through_seconds =
          std::max(cut_through_seconds, 1 / params.link.protocol.get_bytes_per_second());
      if (!params.is_cut_through) total_seconds += std::exchange(cut_through_seconds, 0);
    }
    total_seconds += cut_through_seconds;
  }
  return total_seconds;
}

}  // namespace flitwise

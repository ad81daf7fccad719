#include "flitwise/collective/bound.hpp"

#include <algorithm>
#include <cstdint>
#include <functional>
#include <limits>
#include <map>
#include <ranges>
#include <set>
#include <vector>

namespace flitwise {
namespace {

/// A partition of the ranks. Both vectors are indexed by part.
struct RankPartition {
  std::vector<int> rank_counts;
  std::vector<double> egress_capacities;  ///< bytes per second
};

/// `has_switch_reduction` is true if the fabric between the parts can reduce and multicast.
double compute_cut_bound(const RankPartition& partition, Collective kind, int rank_count,
                         bool has_switch_reduction) {
  double bound = std::numeric_limits<double>::infinity();
  const int part_count = static_cast<int>(partition.rank_counts.size());
  if (part_count < 2) return bound;
  for (const auto [part_rank_count, capacity] :
       std::views::zip(partition.rank_counts, partition.egress_capacities)) {
    const double remote_fraction = static_cast<double>(rank_count - part_rank_count) / rank_count;
    double traffic_factor = 1;
    if (kind == Collective::all_gather || kind == Collective::reduce_scatter) {
      traffic_factor = remote_fraction;
    }
    if (kind == Collective::all_to_all) traffic_factor = remote_fraction * part_rank_count;
    bound = std::min(bound, capacity / traffic_factor);
  }
  if (kind != Collective::all_reduce || has_switch_reduction) return bound;
  // An all-reduce transfers each byte between parts at least 2 * (`part_count` - 1) times.
  const double total_capacity =
      std::ranges::fold_left(partition.egress_capacities, 0.0, std::plus{});
  return std::min(bound, total_capacity / (2 * (part_count - 1)));
}

/// True if the routes between consecutive ranks use only links whose role is `fabric`.
bool has_fabric_only_routes(const Communicator& communicator) {
  const Machine& machine = communicator.machine;
  const Topology& topology = machine.topology();
  if (topology.relay == Relay::none) return false;
  for (const auto [source, destination] : std::views::pairwise(communicator.gpus)) {
    const RelayPath path = machine.find_relay_path(source, destination, Relay::store);
    for (const ChannelId channel :
         find_first_path(topology, machine.routes(path.forwarding), path.nodes[0], path.nodes[1])) {
      if (topology.get_protocol(get_link_id(channel)).role != LinkRole::fabric) return false;
    }
  }
  return true;
}

/// One part per rank. The capacities include only links that routes between ranks can use.
RankPartition partition_ranks_by_gpu(const Communicator& communicator) {
  const Topology& topology = communicator.machine.topology();
  const int rank_count = communicator.get_rank_count();
  const std::vector<int> rank_by_node = map_nodes_to_ranks(topology, communicator.gpus);
  std::vector<double> total_capacities(rank_count);
  std::vector<double> fabric_capacities(rank_count);
  std::vector<double> peer_capacities(rank_count);  // Fabric links to other ranks or to switches.
  std::vector<std::set<int>> adjacent_ranks(rank_count);
  for (ChannelId channel = 0; channel < topology.get_channel_count(); ++channel) {
    const int rank = rank_by_node[topology.get_source(channel)];
    if (rank < 0) continue;
    const Protocol& protocol = topology.get_protocol(get_link_id(channel));
    total_capacities[rank] += protocol.get_bytes_per_second();
    if (protocol.role != LinkRole::fabric) continue;
    fabric_capacities[rank] += protocol.get_bytes_per_second();
    const NodeId target = topology.get_target(channel);
    if (rank_by_node[target] >= 0) adjacent_ranks[rank].insert(rank_by_node[target]);
    if (rank_by_node[target] >= 0 || topology.get_device(target).kind == NodeKind::network_switch) {
      peer_capacities[rank] += protocol.get_bytes_per_second();
    }
  }
  const bool is_full_mesh = std::ranges::all_of(
      adjacent_ranks, [&](const auto& peers) { return std::ssize(peers) == rank_count - 1; });
  const std::vector<int> rank_counts(rank_count, 1);
  if (is_full_mesh) return {rank_counts, peer_capacities};
  return {rank_counts, has_fabric_only_routes(communicator) ? fabric_capacities : total_capacities};
}

RankPartition partition_ranks_by_chassis(const Communicator& communicator) {
  const Topology& topology = communicator.machine.topology();
  std::map<std::uint32_t, double> capacity_by_chassis;
  for (ChannelId channel = 0; channel < topology.get_channel_count(); ++channel) {
    const NodeId source = topology.get_source(channel);
    const Protocol& protocol = topology.get_protocol(get_link_id(channel));
    const bool is_egress = protocol.role == LinkRole::network
                               ? topology.get_device(source).kind == NodeKind::nic
                               : topology.nodes[source].chassis !=
                                     topology.nodes[topology.get_target(channel)].chassis;
    if (is_egress) {
      capacity_by_chassis[topology.nodes[source].chassis] += protocol.get_bytes_per_second();
    }
  }
  RankPartition partition;
  for (const ChassisLayout& chassis : communicator.layout.chassis) {
    const auto entry =
        capacity_by_chassis.find(topology.nodes[communicator.gpus[chassis.ranks.front()]].chassis);
    partition.rank_counts.push_back(static_cast<int>(chassis.ranks.size()));
    partition.egress_capacities.push_back(entry == capacity_by_chassis.end()
                                              ? std::numeric_limits<double>::infinity()
                                              : entry->second);
  }
  return partition;
}

}  // namespace

double compute_collective_bound(const Communicator& communicator, Collective kind) {
  const int rank_count = communicator.get_rank_count();
  const bool has_switch_reduction = !communicator.layout.chassis.front().planes.empty();
  return std::min(
      compute_cut_bound(partition_ranks_by_gpu(communicator), kind, rank_count,
                        has_switch_reduction),
      compute_cut_bound(partition_ranks_by_chassis(communicator), kind, rank_count, false));
}

}  // namespace flitwise

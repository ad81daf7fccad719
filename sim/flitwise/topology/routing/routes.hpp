#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "flitwise/topology/topology.hpp"

namespace flitwise {

/// The node kinds that may forward packets.
enum class Forwarding : std::uint8_t {
  through_gpus,  ///< every node kind, as under Relay::forward
  around_gpus,   ///< only switches, NICs and CPUs, as on real machines
};

/// The policy that selects a packet's output channel from a next-hop group.
enum class PathSelection {
  stripe,    ///< round-robin packet spraying
  adaptive,  ///< the channel with the shortest output queue
  valiant,   ///< `stripe` in two phases: to a random intermediate GPU, then to the destination
};

/// Capacity of each link as a fraction of its nominal rate, indexed by LinkId; 0 is a failed link.
/// An empty vector means that every link runs at its nominal rate.
using LinkHealth = std::vector<double>;

/// Deadlock-free, destination-based forwarding tables. Immutable and thread-safe.
///
/// Every channel has a rank. A packet starts on VC level 0 of its traffic class and makes a VC
/// transition to the next level whenever the rank of its output channel does not exceed the rank of
/// its input channel. Ranks strictly increase within a level, so the channel dependency graph is
/// acyclic.
struct Routes {
  /// Identifies a list of output channels of one node. Equal lists have equal ids.
  using NextHopGroupId = std::uint32_t;
  static constexpr NextHopGroupId no_route = 0;

  /// Returns `no_route` if `destination` is unreachable from `node` or equals `node`.
  NextHopGroupId get_next_hop_group(NodeId node, NodeId destination) const {
    if (node == destination) return no_route;
    const NodeLocation& location = locations[node];
    const DestinationAddress& address = addresses[destination];
    if (location.zone == address.zone) return read_table_cell(address.local_entry, location.row);
    if (address.core_entry.column == TableEntry::no_column) {
      return grid ? compute_grid_next_hop_group(node, destination) : no_route;
    }
    return location.zone == NodeLocation::core_zone
               ? read_table_cell(address.core_entry, location.row)
               : location.default_route;
  }
  /// The channels of `group`, each repeated in proportion to its weight. Empty for `no_route`.
  std::span<const ChannelId> get_channels(NextHopGroupId group) const {
    return {group_channels.data() + group_offsets[group],
            group_channels.data() + group_offsets[group + 1]};
  }
  std::size_t get_next_hop_group_count() const { return group_offsets.size() - 1; }

  PathSelection path_selection = PathSelection::stripe;
  int vc_level_count = 1;  ///< upper bound on a route's VC levels, over both Valiant phases
  std::vector<std::uint32_t> channel_ranks;  ///< indexed by ChannelId

  // The remaining members are the table layout. Outside routing and analysis, access them only
  // through `get_next_hop_group` and `get_channels`.

  /// Offsets into `group_channels`, indexed by NextHopGroupId.
  std::vector<std::uint32_t> group_offsets;
  std::vector<ChannelId> group_channels;

  /// The zone and table row of a node. A zone is either one chassis of a cluster or the core zone:
  /// a cluster's network, or all of any other topology.
  struct NodeLocation {
    static constexpr std::uint32_t core_zone = ~0U;
    /// The zone of a node that has no table row and uses `default_route` for every destination.
    static constexpr std::uint32_t stub_zone = ~1U;
    std::uint32_t zone = stub_zone;
    std::uint32_t row = 0;
    /// Outside the core zone, the next-hop group for all destinations in other zones.
    NextHopGroupId default_route = no_route;
  };
  /// The table column of a destination. Destinations attached to the same switches share a column,
  /// and only those last-hop switches use `member` to distinguish the destinations.
  struct TableEntry {
    static constexpr std::uint32_t no_column = ~0U;
    std::uint32_t column = no_column;  ///< offset of the column's first row in `cells`
    std::uint32_t member = 0;
  };
  struct DestinationAddress {
    static constexpr std::uint32_t no_zone = ~2U;
    std::uint32_t zone = no_zone;
    TableEntry local_entry;  ///< table entry for lookups within `zone`
    TableEntry core_entry;   ///< table entry for lookups in the core zone
  };
  /// Marks a cell whose lower bits are the offset in `cells` of one next-hop group per member.
  static constexpr std::uint32_t indirect_flag = 1U << 31;

  NextHopGroupId read_table_cell(TableEntry entry, std::uint32_t row) const {
    const std::uint32_t cell = cells[entry.column + row];
    return cell < indirect_flag ? cell : cells[cell - indirect_flag + entry.member];
  }

  std::vector<NodeLocation> locations;        ///< indexed by NodeId
  std::vector<DestinationAddress> addresses;  ///< indexed by NodeId
  std::vector<std::uint32_t> cells;

  /// Algorithmic dimension-order routing, which replaces the tables if `grid` is set.
  NextHopGroupId compute_grid_next_hop_group(NodeId node, NodeId destination) const;
  std::optional<Grid> grid;
  bool single_hop_only = false;  ///< GPUs of `grid` do not forward, so only adjacent pairs connect
};

/// Computes routes from every node to every reachable GPU, CPU and reduction-capable switch. A
/// route to a switch crosses no GPU and stays within the switch's chassis. Throws InputError if a
/// user-defined routing table can deadlock.
Routes build_routes(const Topology& topology, Forwarding forwarding, const LinkHealth& health = {});

struct ChannelShare {
  ChannelId channel;
  double share;  ///< fraction of the source's bytes that cross `channel`
};

/// The channels that carry striped traffic from `source` to `destination`, in topological order.
/// Empty if there is no route.
std::vector<ChannelShare> compute_channel_shares(const Topology& topology, const Routes& routes,
                                                 NodeId source, NodeId destination);

/// The path from `source` to `destination` that takes the first channel of every next-hop group.
/// Empty if there is no route.
std::vector<ChannelId> find_first_path(const Topology& topology, const Routes& routes,
                                       NodeId source, NodeId destination);

/// Formats the result of `find_first_path` for display: "gpu0 > gpu1 > gpu5 (nvlink1)".
std::string describe_path(const Topology& topology, const Routes& routes, NodeId source,
                          NodeId destination);

}  // namespace flitwise

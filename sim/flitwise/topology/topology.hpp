#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "flitwise/config/value.hpp"
#include "flitwise/core/units.hpp"
#include "flitwise/topology/devices/device.hpp"

namespace flitwise {

/// Index into `Topology::nodes`.
using NodeId = std::uint32_t;
/// Index into `Topology::links`.
using LinkId = std::uint32_t;
/// One direction of a link. Channel `2 * link` runs from `ends[0]` to `ends[1]`, and channel
/// `2 * link + 1` from `ends[1]` to `ends[0]`.
using ChannelId = std::uint32_t;

constexpr ChannelId get_reverse_channel(ChannelId channel) { return channel ^ 1U; }
constexpr LinkId get_link_id(ChannelId channel) { return channel / 2; }

struct Node {
  std::string name;
  std::uint32_t device = 0;   ///< Index into `Topology::devices`.
  std::uint32_t chassis = 0;  ///< Index of the cluster machine that contains the node.
  bool is_inter_chassis_switch =
      false;  ///< True for a cluster's inter-chassis switch; `chassis` is unused.
};

/// One physical full-duplex link. Each of several parallel links is a separate `Link`.
struct Link {
  NodeId ends[2] = {0, 0};
  std::uint32_t type = 0;  ///< Index into `Topology::link_types`.
  Time latency{};
};

/// Transfer policy for a pair of GPUs that have no direct link.
enum class Relay {
  forward,  ///< Intermediate GPUs forward packets.
  store,    ///< Intermediate GPUs store the data in memory and then send it on.
  none,     ///< Only switches, NICs and CPUs forward packets.
};

enum class RoutingAlgorithm { minimal, dimension_order, adaptive, valiant, table };

/// One entry of a user-defined routing table: `node` stripes packets for `destination` over
/// `next_hops`.
struct RouteRule {
  NodeId node = 0;
  NodeId destination = 0;
  std::vector<NodeId> next_hops;
  InputOrigin origin;
};

struct Routing {
  RoutingAlgorithm algorithm = RoutingAlgorithm::minimal;
  std::vector<RouteRule>
      table;               ///< Sorted by `destination`. Pairs with no entry use minimal routes.
  int table_vc_count = 1;  ///< Virtual channels available to break dependency cycles in `table`.
};

/// The shape of a mesh or torus that contains only GPUs. Dimension 0 varies fastest in node ids,
/// and each link's `ends[1]` is one step in the positive direction from its `ends[0]`.
struct Grid {
  std::vector<std::uint32_t> lengths;
  bool torus = false;

  struct Coordinate {
    std::uint32_t dimension = 0;
    std::uint32_t position = 0;
  };

  /// Returns the dimension that `link` runs along, and the position of `link.ends[0]` in it.
  Coordinate get_link_coordinate(const Link& link) const {
    NodeId source = link.ends[0];
    NodeId target = link.ends[1];
    std::uint32_t dimension = 0;
    for (; source % lengths[dimension] == target % lengths[dimension]; ++dimension) {
      source /= lengths[dimension];
      target /= lengths[dimension];
    }
    return {dimension, source % lengths[dimension]};
  }

  bool has_wraparound(std::uint32_t length) const { return torus && length > 2; }

  /// True if the shortest path from position `from` to position `to`, in a dimension of `length`
  /// nodes, runs in the positive direction. On a tie in a ring, true if `from` is even.
  bool is_forward_shorter(std::uint32_t length, std::uint32_t from, std::uint32_t to) const {
    if (!has_wraparound(length)) return from < to;
    const std::uint32_t forward_distance = (to + length - from) % length;
    return 2 * forward_distance == length ? from % 2 == 0 : 2 * forward_distance < length;
  }
};

/// An undirected multigraph of nodes and links, with the device and link models that they index.
struct Topology {
  std::string name;
  std::vector<Device> devices;
  std::vector<LinkType> link_types;
  std::vector<Node> nodes;
  std::vector<Link> links;
  std::vector<NodeId> gpus;  ///< GPU node ids in rank order.
  std::vector<NodeId> cpus;
  std::optional<Relay> relay;  ///< `routing.relay`. If unset, each operation uses its own default.
  Routing routing;
  std::uint32_t chassis_count = 1;
  /// Set only for a large mesh or torus, whose routes are computed on demand, without tables.
  std::optional<Grid> grid;
  InputOrigin origin;

  std::size_t get_channel_count() const { return 2 * links.size(); }
  NodeId get_source(ChannelId channel) const {
    return links[get_link_id(channel)].ends[channel & 1U];
  }
  NodeId get_target(ChannelId channel) const { return get_source(get_reverse_channel(channel)); }
  const Device& get_device(NodeId node) const { return devices[nodes[node].device]; }
  NodeKind get_kind(NodeId node) const { return get_device(node).kind; }
  const Protocol& get_protocol(LinkId link) const { return link_types[links[link].type].protocol; }
};

/// The resolved input of a topology, for parameter listings and for merging the `library` overrides
/// of an operation. The simulation engines do not read it.
struct TopologyDefinitions {
  Value topology;
  std::vector<Value> devices;     ///< Parallel to `Topology::devices`.
  std::vector<Value> link_types;  ///< Parallel to `Topology::link_types`.
};

struct ResolvedTopology {
  Topology topology;
  TopologyDefinitions definitions;
};

/// Builds the topology that `reference` (a built-in name, a file path or an inline map) defines.
/// Throws InputError if the definition is invalid.
ResolvedTopology resolve_topology(const Value& reference);
inline Topology read_topology(const Value& reference) {
  return resolve_topology(reference).topology;
}

}  // namespace flitwise

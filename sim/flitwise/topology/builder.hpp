#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <string>
#include <vector>

#include "flitwise/config/value.hpp"
#include "flitwise/core/units.hpp"
#include "flitwise/link/protocol.hpp"
#include "flitwise/topology/devices/device_registry.hpp"
#include "flitwise/topology/topology.hpp"

namespace flitwise {

/// The parameters of `count` identical parallel links between two nodes.
struct LinkBundle {
  std::uint32_t type = 0;  ///< Index into `Topology::link_types`.
  int count = 1;
  Time latency{};
  Value definition;  ///< Provides the source location for error messages.
};

/// Builds a `Topology` incrementally, for the graph reader and the generators. The methods throw
/// InputError if a node, link or port limit is exceeded.
class TopologyBuilder {
 public:
  explicit TopologyBuilder(const Value& definition) : definitions{definition} {
    topology.origin = definition.get_origin();
  }
  TopologyBuilder(const TopologyBuilder&) = delete;
  TopologyBuilder& operator=(const TopologyBuilder&) = delete;

  /// Adds the nodes, links and routing of the resolved `definition`, which either lists them or
  /// names a generator.
  void add_definition(const Value& definition);

  NodeId add_node(Node node);
  /// Adds `count` nodes, each named `prefix` followed by a zero-based index.
  std::vector<NodeId> add_nodes(const std::string& prefix, std::size_t count,
                                std::uint32_t device_index);

  /// Reads the keys `protocol`, `count`, `latency` and `lanes` of `definition`.
  LinkBundle read_link_bundle(const Value& definition);
  /// Adds the links of `bundle` between `first` and `second`. Throws InputError if either node has
  /// too few ports, or an input buffer smaller than the protocol's maximum packet size.
  void connect_nodes(NodeId first, NodeId second, const LinkBundle& bundle);
  /// Connects every pair of `nodes`, which forms a complete graph.
  void connect_all_pairs(std::span<const NodeId> nodes, const LinkBundle& bundle);
  /// Connects every node in `left` to every node in `right`: a complete bipartite graph.
  void connect_bipartite(std::span<const NodeId> left, std::span<const NodeId> right,
                         const LinkBundle& bundle);

  Topology topology;
  TopologyDefinitions definitions;
  DeviceRegistry registry{topology, definitions};
  bool enforce_gpu_port_limit = true;

 private:
  void allocate_ports(NodeId node, const LinkBundle& bundle);

  std::vector<int> used_port_counts_;  ///< Indexed by `NodeId`.
};

/// True if a link that uses `protocol` counts toward `device.ports`. A GPU's host links do not.
bool occupies_port(const Device& device, const Protocol& protocol);

}  // namespace flitwise

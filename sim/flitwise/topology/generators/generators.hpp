#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <vector>

#include "flitwise/config/value.hpp"
#include "flitwise/topology/builder.hpp"
#include "flitwise/topology/topology.hpp"

namespace flitwise {

/// Runs the generator selected by the `generate` key of `definition`, and adds the generated
/// nodes and links to `builder`.
void run_topology_generator(const Value& definition, TopologyBuilder& builder);

/// A generator's input and builder, with readers for the keys that all generators share: `gpu`,
/// `switch`, `uplink` and the link keys.
struct GeneratorContext {
  /// Reads the integer at `key`, which must be in the range [`min_count`, `max_nodes`].
  std::size_t read_count(const char* key, int min_count) const;
  /// Adds `count` GPUs. A generated topology may exceed the GPU model's port count.
  std::vector<NodeId> add_gpus(std::size_t count);
  std::vector<NodeId> add_switches(const std::string& prefix, std::size_t count);
  /// Reads the parameters of links that terminate at a GPU or a NIC.
  LinkBundle read_endpoint_bundle() { return builder.read_link_bundle(spec); }
  /// Reads the parameters of switch-to-switch links: the link keys, overridden by the `uplink` map.
  LinkBundle read_uplink_bundle();

  Value spec;
  TopologyBuilder& builder;
};

void generate_ring(GeneratorContext& context);
void generate_full_mesh(GeneratorContext& context);
void generate_mesh(GeneratorContext& context);
void generate_torus(GeneratorContext& context);
void generate_hypercube(GeneratorContext& context);
void generate_hybrid_cube_mesh(GeneratorContext& context);
void generate_multi_plane(GeneratorContext& context);
void generate_fat_tree(GeneratorContext& context);
void generate_dragonfly(GeneratorContext& context);
void generate_cluster(GeneratorContext& context);

/// Attaches each of `endpoint_groups` to a new leaf switch, and connects the leaves with a folded
/// Clos network. An intermediate switch has `arity` downlinks, and a spine switch at most
/// `spine_port_count`. Reads the `oversubscription` key.
void add_clos_network(GeneratorContext& context,
                      const std::vector<std::vector<NodeId>>& endpoint_groups, std::size_t arity,
                      std::size_t spine_port_count);

/// Splits `nodes` into consecutive groups of `group_size` nodes. The last group may be smaller.
std::vector<std::vector<NodeId>> split_into_node_groups(std::span<const NodeId> nodes,
                                                        std::size_t group_size);

}  // namespace flitwise

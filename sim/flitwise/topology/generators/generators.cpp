#include "flitwise/topology/generators/generators.hpp"

#include <format>
#include <ranges>

#include "flitwise/config/named_rows.hpp"
#include "flitwise/topology/node_names.hpp"

namespace flitwise {
namespace {

struct GeneratorRow {
  const char* name;
  void (*generate_topology)(GeneratorContext&);
  std::vector<std::string> keys;  ///< Accepted in addition to the keys that all generators share.
};

const GeneratorRow& get_generator(const Value& name) {
  static const GeneratorRow rows[] = {
      {"ring", generate_ring, {"gpu", "size"}},
      {"full-mesh", generate_full_mesh, {"gpu", "size"}},
      {"mesh", generate_mesh, {"gpu", "dims"}},
      {"torus", generate_torus, {"gpu", "dims"}},
      {"hypercube", generate_hypercube, {"gpu", "size"}},
      {"hybrid-cube-mesh", generate_hybrid_cube_mesh, {"gpu", "size"}},
      {"star", generate_multi_plane, {"gpu", "size"}},
      {"multi-plane", generate_multi_plane, {"gpu", "size", "planes"}},
      {"fat-tree", generate_fat_tree, {"gpu", "arity", "levels", "size", "oversubscription"}},
      {"dragonfly",
       generate_dragonfly,
       {"gpu", "gpus_per_switch", "switches_per_group", "global_links", "groups"}},
      {"cluster", generate_cluster, {"node", "nodes", "network", "arity", "oversubscription"}}};
  return get_row_by_name(name, rows);
}

}  // namespace

void run_topology_generator(const Value& definition, TopologyBuilder& builder) {
  const GeneratorRow& generator = get_generator(definition.at("generate"));
  std::vector<std::string> keys = generator.keys;
  keys.insert(keys.end(),
              {"generate", "name", "description", "protocol", "count", "latency", "lanes", "switch",
               "uplink", "routing", "protocols", "devices", "library"});
  GeneratorContext context{definition.allow(keys), builder};
  generator.generate_topology(context);
  builder.topology.name = std::format("{}-{}", generator.name, builder.topology.gpus.size());
}

std::size_t GeneratorContext::read_count(const char* key, int min_count) const {
  return spec.at(key).integer(min_count, max_nodes);
}

std::vector<NodeId> GeneratorContext::add_gpus(std::size_t count) {
  builder.enforce_gpu_port_limit = false;
  return builder.add_nodes("gpu", count,
                           builder.registry.register_device(NodeKind::gpu, spec.at("gpu")));
}

std::vector<NodeId> GeneratorContext::add_switches(const std::string& prefix, std::size_t count) {
  const Value model = spec.find("switch").value_or(Value::of_text("generic"));
  return builder.add_nodes(prefix, count,
                           builder.registry.register_device(NodeKind::network_switch, model));
}

LinkBundle GeneratorContext::read_uplink_bundle() {
  Value uplink_spec = spec;
  if (const auto overrides = spec.find("uplink")) {
    for (const auto& [key, value] :
         overrides->allow({"protocol", "count", "latency", "lanes"}).entries()) {
      uplink_spec = uplink_spec.with(key, value);
    }
  }
  return builder.read_link_bundle(uplink_spec);
}

std::vector<std::vector<NodeId>> split_into_node_groups(std::span<const NodeId> nodes,
                                                        std::size_t group_size) {
  return nodes | std::views::chunk(group_size) |
         std::ranges::to<std::vector<std::vector<NodeId>>>();
}

}  // namespace flitwise

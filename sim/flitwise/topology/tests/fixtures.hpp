#pragma once

#include <cstdint>
#include <format>
#include <memory>
#include <string>

#include "flitwise/config/value.hpp"
#include "flitwise/core/random_stream.hpp"
#include "flitwise/topology/machine.hpp"
#include "support/input_errors.hpp"

namespace flitwise {

inline std::shared_ptr<const Machine> parse_machine(const std::string& yaml) {
  return read_machine(Value::parse(yaml));
}

/// Generates a machine with P100 GPUs and NVLink 1 links. `generator_spec` is the generator's name
/// followed by its keys, such as "ring, size: 4".
inline std::shared_ptr<const Machine> generate_machine(const std::string& generator_spec) {
  return parse_machine(
      std::format("{{gpu: p100, protocol: nvlink1, generate: {}}}", generator_spec));
}

inline NodeId find_node(const Machine& machine, const std::string& name) {
  return machine.node(Value::of_text(name));
}

/// Returns the message of the InputError that parsing `yaml` throws, or "no error".
inline std::string get_topology_error(const std::string& yaml) {
  return get_input_error([&] { parse_machine(yaml); });
}

/// Returns the YAML of a connected random multigraph with 2 to 10 GPUs and 0 to 3 switches: a
/// spanning tree plus at most one extra edge per node. Each edge has 1 or 2 parallel links.
inline std::string make_random_topology(std::uint64_t seed,
                                        const std::string& routing = "minimal") {
  RandomStream random(seed, "topology");
  const auto gpu_count = 2 + random.below(9);
  const auto switch_count = random.below(4);
  const auto node_count = gpu_count + switch_count;
  const auto get_node_name = [&](std::uint64_t node) {
    return node < gpu_count ? std::format("gpu{}", node)
                            : std::format("switch{}", node - gpu_count);
  };
  std::string yaml = std::format("routing: {}\nnodes:\n", routing);
  yaml += std::format("- {{name: 'gpu[0-{}]', gpu: {{extend: p100, ports: 0}}}}\n", gpu_count - 1);
  for (auto node = gpu_count; node < node_count; ++node) {
    yaml += std::format("- {{name: {}, switch: {{queueing: {}}}}}\n", get_node_name(node),
                        random.below(2) == 0 ? "fifo" : "voq");
  }
  yaml += "links:\n";
  const auto edge_count = node_count - 1 + random.below(node_count + 1);
  for (std::uint64_t edge = 1; edge <= edge_count; ++edge) {
    const auto first = edge < node_count ? edge : 1 + random.below(node_count - 1);
    const auto second = random.below(first);
    yaml += std::format("- {{between: [{}, {}], protocol: nvlink1, count: {}}}\n",
                        get_node_name(first), get_node_name(second), 1 + random.below(2));
  }
  return yaml;
}

/// Arguments for `generate_machine`: small instances of every generator except `cluster`.
inline constexpr const char* small_generator_specs[] = {
    "ring, size: 9",
    "full-mesh, size: 5",
    "mesh, dims: [4, 3]",
    "mesh, dims: [3, 3], switch: {queueing: fifo}",
    "torus, dims: [4, 5]",
    "hypercube, size: 16",
    "hybrid-cube-mesh",
    "star, size: 6",
    "multi-plane, size: 5, planes: 3",
    "fat-tree, arity: 2, levels: 3",
    "fat-tree, arity: 4, size: 14, oversubscription: 2",
    "dragonfly, gpus_per_switch: 2, switches_per_group: 2, global_links: 2"};

}  // namespace flitwise

// Generators of direct networks: ring, mesh, torus, hypercube, full mesh and hybrid cube mesh.

#include <bit>
#include <format>
#include <ranges>
#include <vector>

#include "flitwise/topology/generators/generators.hpp"
#include "flitwise/topology/node_names.hpp"

namespace flitwise {
namespace {

/// A GPU-only grid with more nodes than this computes its routes on demand, without tables.
constexpr std::size_t max_table_routed_grid_nodes = 512;
constexpr std::size_t max_grid_dimensions = 20;

/// The routing nodes of a direct network, and the parameters of the links between them.
struct DirectNetworkRouters {
  std::vector<NodeId> nodes;
  LinkBundle bundle;
};

/// Adds `gpu_count` GPUs. If the `switch` key is set, each GPU attaches to its own router;
/// otherwise the GPUs are the routers.
DirectNetworkRouters add_gpus_and_routers(GeneratorContext& context, std::size_t gpu_count) {
  const std::vector<NodeId> gpus = context.add_gpus(gpu_count);
  const LinkBundle bundle = context.read_endpoint_bundle();
  if (!context.spec.find("switch")) {
    if (const auto uplink = context.spec.find("uplink")) {
      uplink->fail("applies only to switch-to-switch links; set `switch`, or remove `uplink`");
    }
    return {gpus, bundle};
  }
  const std::vector<NodeId> routers = context.add_switches("switch", gpu_count);
  for (const auto [gpu, router] : std::views::zip(gpus, routers)) {
    context.builder.connect_nodes(gpu, router, bundle);
  }
  return {routers, context.read_uplink_bundle()};
}

/// Adds a mesh or torus whose dimensions have the sizes in `lengths`; dimension 0 varies fastest.
/// Links are ordered by dimension, because dimension-order routing follows link order. Within a
/// dimension, links from even positions come first, so that equal-distance ties in a ring
/// alternate between the two directions.
void add_grid_network(GeneratorContext& context, const std::vector<std::size_t>& lengths,
                      bool is_torus) {
  std::size_t gpu_count = 1;
  for (const std::size_t length : lengths) {
    gpu_count *= length;
    if (gpu_count > max_nodes) {
      context.spec.fail(std::format(
          "the product of `dims` {} exceeds the limit of {} nodes; use smaller dimensions", lengths,
          max_nodes));
    }
  }
  const DirectNetworkRouters routers = add_gpus_and_routers(context, gpu_count);
  std::size_t stride = 1;
  for (const std::size_t length : lengths) {
    const std::size_t links_per_row = is_torus && length > 2 ? length : length - 1;
    for (const std::size_t parity : {0, 1}) {
      for (std::size_t index = 0; index < gpu_count; ++index) {
        const std::size_t position = index / stride % length;
        if (position % 2 != parity || position >= links_per_row) continue;
        const std::size_t next_index = index - position * stride + (position + 1) % length * stride;
        context.builder.connect_nodes(routers.nodes[index], routers.nodes[next_index],
                                      routers.bundle);
      }
    }
    stride *= length;
  }
  Topology& topology = context.builder.topology;
  topology.routing.algorithm = RoutingAlgorithm::dimension_order;
  if (gpu_count > max_table_routed_grid_nodes && !context.spec.find("switch")) {
    topology.grid = Grid{{lengths.begin(), lengths.end()}, is_torus};
  }
}

std::vector<std::size_t> read_grid_lengths(const Value& dims) {
  std::vector<std::size_t> lengths;
  for (const Value& length : dims.items()) lengths.push_back(length.integer(1, max_nodes));
  if (lengths.empty() || lengths.size() > max_grid_dimensions) {
    dims.fail(std::format("requires 1 to {} dimension lengths, such as [8, 8], got {}",
                          max_grid_dimensions, lengths.size()));
  }
  return lengths;
}

}  // namespace

void generate_ring(GeneratorContext& context) {
  add_grid_network(context, {context.read_count("size", 2)}, /*is_torus=*/true);
}

void generate_mesh(GeneratorContext& context) {
  add_grid_network(context, read_grid_lengths(context.spec.at("dims")), /*is_torus=*/false);
}

void generate_torus(GeneratorContext& context) {
  add_grid_network(context, read_grid_lengths(context.spec.at("dims")), /*is_torus=*/true);
}

void generate_hypercube(GeneratorContext& context) {
  const std::size_t gpu_count = context.read_count("size", 2);
  if (!std::has_single_bit(gpu_count)) {
    context.spec.at("size").fail(std::format("must be a power of two, got {}; use {} or {}",
                                             gpu_count, std::bit_floor(gpu_count),
                                             std::bit_ceil(gpu_count)));
  }
  add_grid_network(context, std::vector<std::size_t>(std::countr_zero(gpu_count), 2),
                   /*is_torus=*/false);
}

void generate_full_mesh(GeneratorContext& context) {
  const DirectNetworkRouters routers = add_gpus_and_routers(context, context.read_count("size", 1));
  context.builder.connect_all_pairs(routers.nodes, routers.bundle);
}

void generate_hybrid_cube_mesh(GeneratorContext& context) {
  const std::size_t gpu_count = context.spec.find("size") ? context.read_count("size", 2) : 8;
  if (gpu_count % 2 != 0) {
    context.spec.at("size").fail(
        std::format("must be even to form two equal full meshes, got {}", gpu_count));
  }
  const DirectNetworkRouters routers = add_gpus_and_routers(context, gpu_count);
  const auto halves = split_into_node_groups(routers.nodes, gpu_count / 2);
  for (const auto& half : halves) context.builder.connect_all_pairs(half, routers.bundle);
  for (const auto [first, second] : std::views::zip(halves[0], halves[1])) {
    context.builder.connect_nodes(first, second, routers.bundle);
  }
}

}  // namespace flitwise

// Generators of indirect networks: star, multi-plane, fat tree (folded Clos) and dragonfly.

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <format>
#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "flitwise/topology/generators/generators.hpp"
#include "flitwise/topology/node_names.hpp"

namespace flitwise {
namespace {

/// The top-level switches of one subtree of a Clos network.
using ClosPod = std::vector<NodeId>;

/// Adds one switch per group in `endpoint_groups`, and connects each group to its switch.
std::vector<NodeId> add_access_switches(GeneratorContext& context, const std::string& prefix,
                                        const std::vector<std::vector<NodeId>>& endpoint_groups) {
  std::vector<NodeId> switches = context.add_switches(prefix, endpoint_groups.size());
  const LinkBundle bundle = context.read_endpoint_bundle();
  for (const auto& [endpoints, access_switch] : std::views::zip(endpoint_groups, switches)) {
    context.builder.connect_bipartite(endpoints, std::span(&access_switch, 1), bundle);
  }
  return switches;
}

/// Returns `downlink_count` / `oversubscription`, which must be within 1% of an integer.
std::size_t compute_leaf_uplink_count(const Value& spec, std::size_t downlink_count) {
  const auto ratio = spec.find("oversubscription");
  if (!ratio) return downlink_count;
  const double uplink_count = static_cast<double>(downlink_count) / ratio->number(1, max_nodes);
  if (std::abs(uplink_count - std::round(uplink_count)) > 0.01 * uplink_count) {
    ratio->fail(
        std::format("yields {:.3g} uplinks for a leaf switch with {} downlinks; use a ratio that "
                    "yields an integer",
                    uplink_count, downlink_count));
  }
  return std::lround(uplink_count);
}

/// Adds one Clos level that merges each `arity` consecutive `pods` into a parent pod, and returns
/// the parent pods. Each switch in `pods` has `uplink_count` uplinks, of which
/// `parallel_link_count` go to each of its parent switches.
std::vector<ClosPod> add_clos_level(GeneratorContext& context, const std::vector<ClosPod>& pods,
                                    const std::string& prefix, std::size_t arity,
                                    std::size_t uplink_count, std::size_t parallel_link_count) {
  const std::size_t parents_per_switch = uplink_count / parallel_link_count;
  const std::size_t parent_pod_size = pods.front().size() * parents_per_switch;
  const std::size_t parent_pod_count = (pods.size() + arity - 1) / arity;
  std::vector<ClosPod> parent_pods = split_into_node_groups(
      context.add_switches(prefix, parent_pod_count * parent_pod_size), parent_pod_size);
  LinkBundle bundle = context.read_uplink_bundle();
  bundle.count *= static_cast<int>(parallel_link_count);
  for (std::size_t pod = 0; pod < pods.size(); ++pod) {
    for (std::size_t i = 0; i < parent_pod_size; ++i) {
      context.builder.connect_nodes(pods[pod][i / parents_per_switch], parent_pods[pod / arity][i],
                                    bundle);
    }
  }
  return parent_pods;
}

}  // namespace

void add_clos_network(GeneratorContext& context,
                      const std::vector<std::vector<NodeId>>& endpoint_groups, std::size_t arity,
                      std::size_t spine_port_count) {
  const std::vector<NodeId> leaves = add_access_switches(context, "leaf", endpoint_groups);
  std::vector<ClosPod> pods = split_into_node_groups(leaves, 1);
  std::size_t uplink_count =
      compute_leaf_uplink_count(context.spec, endpoint_groups.front().size());
  for (int level = 1; pods.size() > spine_port_count; ++level) {
    pods = add_clos_level(context, pods, std::format("tier{}-", level), arity, uplink_count, 1);
    uplink_count = arity;
  }
  if (pods.size() == 1) return;
  // With fewer pods than `spine_port_count`, parallel links reduce the number of spine switches.
  std::size_t parallel_link_count = spine_port_count / pods.size();
  while (uplink_count % parallel_link_count != 0) --parallel_link_count;
  add_clos_level(context, pods, "spine", pods.size(), uplink_count, parallel_link_count);
}

void generate_fat_tree(GeneratorContext& context) {
  const std::size_t arity = context.read_count("arity", 2);
  const bool has_size = context.spec.find("size").has_value();
  std::size_t gpu_count = has_size ? context.read_count("size", 1) : 0;
  if (!has_size || context.spec.find("levels")) {
    const Value levels = context.spec.at("levels");
    const double capacity = std::pow(arity, levels.integer(1, 20));
    if (!has_size) gpu_count = static_cast<std::size_t>(std::min<double>(capacity, max_nodes + 1));
    const auto size = static_cast<double>(gpu_count);
    if (has_size && (size > capacity || size * static_cast<double>(arity) <= capacity)) {
      levels.fail(std::format("{} is inconsistent with `size` {} and `arity` {}; omit `levels`",
                              levels.text(), gpu_count, arity));
    }
  }
  add_clos_network(context, split_into_node_groups(context.add_gpus(gpu_count), arity), arity,
                   arity);
}

void generate_multi_plane(GeneratorContext& context) {
  if (const auto uplink = context.spec.find("uplink")) {
    uplink->fail("this generator creates no switch-to-switch links; remove `uplink`");
  }
  const std::vector<NodeId> gpus = context.add_gpus(context.read_count("size", 1));
  const std::size_t plane_count = context.spec.find("planes") ? context.read_count("planes", 1) : 1;
  const std::vector<NodeId> switches = context.add_switches("switch", plane_count);
  context.builder.connect_bipartite(gpus, switches, context.read_endpoint_bundle());
}

void generate_dragonfly(GeneratorContext& context) {
  const std::size_t gpus_per_switch = context.read_count("gpus_per_switch", 1);
  const std::size_t switches_per_group = context.read_count("switches_per_group", 1);
  const std::size_t global_links_per_switch = context.read_count("global_links", 1);
  const std::size_t max_group_count = switches_per_group * global_links_per_switch + 1;
  const auto groups_value = context.spec.find("groups");
  const std::size_t group_count = std::min<std::size_t>(
      groups_value ? groups_value->integer(2, static_cast<std::int64_t>(max_group_count))
                   : max_group_count,
      max_nodes);

  const std::vector<NodeId> gpus =
      context.add_gpus(group_count * switches_per_group * gpus_per_switch);
  const std::vector<NodeId> switches =
      add_access_switches(context, "switch", split_into_node_groups(gpus, gpus_per_switch));
  const auto groups = split_into_node_groups(switches, switches_per_group);
  const LinkBundle bundle = context.read_uplink_bundle();
  for (const auto& group : groups) context.builder.connect_all_pairs(group, bundle);
  // Each iteration connects every pair of groups once, using `group_count - 1` global ports of each
  // group, starting at `first_port`.
  for (std::size_t first_port = 0; first_port + group_count <= max_group_count;
       first_port += group_count - 1) {
    const auto get_gateway_switch = [&](std::size_t from, std::size_t to) {
      const std::size_t port = first_port + (to + group_count - from - 1) % group_count;
      return groups[from][port / global_links_per_switch];
    };
    for (std::size_t first = 0; first < group_count; ++first) {
      for (std::size_t second = first + 1; second < group_count; ++second) {
        context.builder.connect_nodes(get_gateway_switch(first, second),
                                      get_gateway_switch(second, first), bundle);
      }
    }
  }
}

}  // namespace flitwise

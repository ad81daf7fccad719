#include "flitwise/topology/canonical/colored_graph.hpp"

#include <cstddef>
#include <cstdint>
#include <optional>
#include <ranges>
#include <string_view>
#include <tuple>
#include <utility>

#include "flitwise/core/random_stream.hpp"

namespace flitwise {
namespace {

auto make_device_key(const Device& device) {
  const auto convert_rate = [](const std::optional<Rate>& rate) {
    return rate ? rate->to_bytes_per_second() : 0;
  };
  return std::tuple(device.kind, std::string_view(device.name), device.forward_latency,
                    device.cut_through, device.queueing, device.input_buffer,
                    convert_rate(device.memory_bandwidth), convert_rate(device.reduction_rate));
}

/// The name precedes the rate, so that a change to one protocol's rate keeps the colours.
auto make_link_type_key(const LinkType& type) {
  const Protocol& protocol = type.protocol;
  return std::tuple(protocol.role, std::string_view(protocol.name), protocol.get_bytes_per_second(),
                    protocol.flit_bytes, protocol.write_header_bytes, protocol.max_payload,
                    protocol.posted_writes, protocol.receive_buffer_flits,
                    protocol.replay_buffer_flits, protocol.fec.has_value());
}

template <typename Items, typename MakeKey>
std::vector<int> assign_colors(const Items& items, const MakeKey& make_key) {
  return convert_keys_to_colors(items | std::views::transform(make_key) |
                                std::ranges::to<std::vector>());
}

}  // namespace

ColoredGraph make_colored_graph(const Topology& topology, std::span<const NodeId> nodes,
                                std::span<const LinkId> links) {
  const std::vector<int> device_colors = assign_colors(topology.devices, make_device_key);
  const std::vector<int> type_colors = assign_colors(topology.link_types, make_link_type_key);
  const std::vector<int> link_colors = assign_colors(links, [&](LinkId link) {
    return std::pair(type_colors[topology.links[link].type], topology.links[link].latency);
  });
  ColoredGraph graph{.edges = std::vector<std::vector<ColoredGraph::Edge>>(nodes.size())};
  for (const NodeId node : nodes) {
    graph.vertex_colors.push_back(device_colors[topology.nodes[node].device]);
  }

  const auto find_vertex = [&](NodeId node) {
    return static_cast<int>(std::ranges::lower_bound(nodes, node) - nodes.begin());
  };
  std::vector<std::pair<std::pair<int, int>, int>> colored_links;
  for (const auto [link, color] : std::views::zip(links, link_colors)) {
    const auto [first, second] =
        std::minmax(topology.links[link].ends[0], topology.links[link].ends[1]);
    colored_links.push_back({{find_vertex(first), find_vertex(second)}, color});
  }
  std::ranges::sort(colored_links);
  // The key of a set of parallel links is their minimum colour, their count and a multiset hash.
  std::vector<std::tuple<int, std::size_t, std::uint64_t>> bundle_keys;
  std::vector<std::pair<int, int>> bundle_ends;
  const auto has_same_ends = [](const auto& first, const auto& second) {
    return first.first == second.first;
  };
  for (const auto bundle : colored_links | std::views::chunk_by(has_same_ends)) {
    std::uint64_t hash = 0;
    for (const int color : std::views::values(bundle)) hash += RandomStream::hash_bits(color + 1);
    bundle_keys.emplace_back(bundle.front().second, bundle.size(), hash);
    bundle_ends.push_back(bundle.front().first);
  }
  for (const auto [ends, color] :
       std::views::zip(bundle_ends, convert_keys_to_colors(bundle_keys))) {
    graph.edges[ends.first].push_back({ends.second, color});
    graph.edges[ends.second].push_back({ends.first, color});
  }
  return graph;
}

}  // namespace flitwise

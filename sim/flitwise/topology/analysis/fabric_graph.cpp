#include "flitwise/topology/analysis/fabric_graph.hpp"

#include <algorithm>
#include <cmath>
#include <map>

namespace flitwise {

FabricGraph::FabricGraph(const Topology& topology, const UniformLoad& load)
    : gpus(topology.gpus), edges(topology.nodes.size()) {
  for (ChannelId channel = 0; channel < topology.get_channel_count(); ++channel) {
    const NodeId source = topology.get_source(channel);
    const NodeId target = topology.get_target(channel);
    const Protocol& protocol = topology.get_protocol(get_link_id(channel));
    const bool has_traffic =
        load.flows[channel] > 0 || load.flows[get_reverse_channel(channel)] > 0;
    const bool connects_cpu =
        topology.get_kind(source) == NodeKind::cpu || topology.get_kind(target) == NodeKind::cpu;
    if (!has_traffic && (protocol.role != LinkRole::fabric || connects_cpu)) continue;
    edges[source].push_back({target, 1, std::llround(protocol.get_bytes_per_second())});
    has_non_gpu_nodes |= topology.get_kind(source) != NodeKind::gpu;
  }
  for (std::vector<Edge>& out_edges : edges) {
    std::ranges::sort(out_edges);
    std::vector<Edge> merged;
    for (const Edge& edge : out_edges) {
      if (merged.empty() || merged.back().to != edge.to) merged.push_back({edge.to});
      merged.back().link_count += edge.link_count;
      merged.back().bytes_per_second += edge.bytes_per_second;
    }
    out_edges = std::move(merged);
    edge_count += out_edges.size();
  }
}

std::vector<std::vector<NodeId>> FabricGraph::find_twin_classes() const {
  std::vector<std::vector<NodeId>> classes;
  std::map<std::vector<Edge>, std::size_t> class_indices;
  for (const NodeId gpu : gpus) {
    const auto [entry, inserted] = class_indices.try_emplace(edges[gpu], classes.size());
    if (inserted) classes.emplace_back();
    classes[entry->second].push_back(gpu);
  }
  return classes;
}

std::vector<std::pair<NodeId, NodeId>> FabricGraph::make_edge_list() const {
  std::vector<std::pair<NodeId, NodeId>> edge_list;
  edge_list.reserve(edge_count);
  for (NodeId source = 0; source < edges.size(); ++source) {
    for (const Edge& edge : edges[source]) edge_list.emplace_back(source, edge.to);
  }
  return edge_list;
}

}  // namespace flitwise

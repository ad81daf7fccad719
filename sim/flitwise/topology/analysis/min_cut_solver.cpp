#include "flitwise/topology/analysis/min_cut_solver.hpp"

#include <boost/graph/boykov_kolmogorov_max_flow.hpp>

#include <algorithm>
#include <utility>
#include <vector>

#include "flitwise/topology/routing/csr_graph.hpp"

namespace flitwise {

/// The fabric plus a super-source and a super-sink, each with a zero-capacity edge per GPU.
struct MinCutSolver::FlowNetwork {
  using EdgeDescriptor = CsrGraph<>::edge_descriptor;

  EdgeDescriptor find_edge(NodeId from, NodeId to) const {
    const auto edge = std::ranges::lower_bound(edge_list, std::pair{from, to});
    return {from, static_cast<std::uint32_t>(edge - edge_list.begin())};
  }
  void set_capacity(NodeId from, NodeId to, std::int64_t capacity) {
    capacities[find_edge(from, to).idx] = capacity;
  }

  NodeId source = 0;
  NodeId sink = 0;
  std::vector<std::pair<NodeId, NodeId>> edge_list;  ///< sorted, so in the edge order of `graph`
  CsrGraph<> graph;
  std::vector<std::int64_t> capacities;
  std::vector<std::int64_t> residual_capacities;
  std::vector<EdgeDescriptor> reverse_edges;
  std::vector<boost::default_color_type> colors;
};

MinCutSolver::MinCutSolver(const FabricGraph& fabric, std::int64_t FabricGraph::Edge::* capacity)
    : network_(std::make_unique<FlowNetwork>()) {
  FlowNetwork& network = *network_;
  network.source = fabric.edges.size();
  network.sink = network.source + 1;
  auto& edge_list = network.edge_list;
  edge_list = fabric.make_edge_list();
  for (const NodeId gpu : fabric.gpus) {
    for (const NodeId terminal : {network.source, network.sink}) {
      edge_list.insert(edge_list.end(), {{gpu, terminal}, {terminal, gpu}});
    }
  }
  std::ranges::sort(edge_list);
  network.graph =
      CsrGraph<>(boost::edges_are_sorted, edge_list.begin(), edge_list.end(), network.sink + 1);
  network.capacities.resize(edge_list.size());
  network.residual_capacities.resize(edge_list.size());
  network.colors.resize(network.sink + 1);
  for (const auto& [from, to] : edge_list) {
    network.reverse_edges.push_back(network.find_edge(to, from));
  }
  for (NodeId from = 0; from < fabric.edges.size(); ++from) {
    for (const auto& edge : fabric.edges[from]) network.set_capacity(from, edge.to, edge.*capacity);
  }
}

MinCutSolver::~MinCutSolver() = default;

std::int64_t MinCutSolver::compute_min_cut(std::span<const NodeId> left_gpus,
                                           std::span<const NodeId> right_gpus) {
  constexpr std::int64_t infinite_capacity = std::int64_t{1} << 62;
  FlowNetwork& network = *network_;
  const auto set_terminal_capacities = [&](std::int64_t capacity) {
    for (const NodeId gpu : left_gpus) network.set_capacity(network.source, gpu, capacity);
    for (const NodeId gpu : right_gpus) network.set_capacity(gpu, network.sink, capacity);
  };
  const auto make_edge_map = [&](auto& values) {
    return boost::make_iterator_property_map(values.begin(), get(boost::edge_index, network.graph));
  };
  set_terminal_capacities(infinite_capacity);
  const std::int64_t max_flow = boost::boykov_kolmogorov_max_flow(
      network.graph, make_edge_map(network.capacities), make_edge_map(network.residual_capacities),
      make_edge_map(network.reverse_edges), network.colors.data(),
      get(boost::vertex_index, network.graph), network.source, network.sink);
  set_terminal_capacities(0);
  return max_flow;
}

bool MinCutSolver::is_on_left_side(NodeId node) const {
  return network_->colors[node] == boost::black_color;
}

}  // namespace flitwise

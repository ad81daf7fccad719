#include "flitwise/study/search/baselines.hpp"

#include <algorithm>
#include <array>
#include <format>
#include <utility>

#include "flitwise/config/catalog.hpp"
#include "flitwise/topology/topology.hpp"

namespace flitwise {
namespace {

struct TorusDimension {
  int size;
  int link_count;  ///< parallel links between adjacent nodes

  int get_port_count() const { return size == 2 ? link_count : 2 * link_count; }
};

NamedGraph make_torus_graph(int gpu_count, const std::vector<TorusDimension>& dimensions) {
  NamedGraph torus{
      "torus ", {.gpu_count = gpu_count, .node_count = gpu_count, .is_sorted_by_dimension = true}};
  std::string link_counts_text;
  int stride = 1;
  for (const auto [size, link_count] : dimensions) {
    torus.name += std::format("{}{}", stride > 1 ? "x" : "", size);
    link_counts_text += std::format("{}{}", stride > 1 ? "," : "", link_count);
    // The link order matches the torus generator's, so that routes to the antipodal node of a ring
    // alternate between the two directions.
    for (const int parity : {0, 1}) {
      for (int gpu = 0; gpu < gpu_count; ++gpu) {
        const int coordinate = gpu / stride % size;
        const bool is_wraparound = coordinate == size - 1;
        if (coordinate % 2 != parity || (is_wraparound && size == 2)) continue;
        const int neighbour = is_wraparound ? gpu - coordinate * stride : gpu + stride;
        torus.graph.links.insert(torus.graph.links.end(), link_count, {gpu, neighbour});
      }
    }
    stride *= size;
  }
  if (std::ranges::max(dimensions, {}, &TorusDimension::link_count).link_count > 1) {
    torus.name += " (links " + link_counts_text + ")";
  }
  return torus;
}

/// Recursively extends `dimensions`, in non-increasing (size, link count) order, until the product
/// of the sizes is `gpu_count`. Appends to `tori` each result whose last dimension has no ports
/// left for another parallel link.
void enumerate_tori(int gpu_count, int remaining_factor, int remaining_ports,
                    std::vector<TorusDimension>& dimensions, std::vector<NamedGraph>& tori) {
  if (remaining_factor == 1) {
    const bool is_maximal = remaining_ports < (dimensions.back().size == 2 ? 1 : 2);
    if (is_maximal) tori.push_back(make_torus_graph(gpu_count, dimensions));
    return;
  }
  const TorusDimension previous =
      dimensions.empty() ? TorusDimension{gpu_count, remaining_ports} : dimensions.back();
  for (int size = std::min(previous.size, remaining_factor); size >= 2; --size) {
    if (remaining_factor % size != 0) continue;
    for (TorusDimension next{size, 1};
         next.get_port_count() <= remaining_ports &&
         (size < previous.size || next.link_count <= previous.link_count);
         ++next.link_count) {
      dimensions.push_back(next);
      enumerate_tori(gpu_count, remaining_factor / size, remaining_ports - next.get_port_count(),
                     dimensions, tori);
      dimensions.pop_back();
    }
  }
}

CandidateGraph extract_gpu_subgraph(const Topology& topology) {
  const auto gpu_count = static_cast<int>(topology.gpus.size());
  // Returns `gpu_count` if `node` is not a GPU.
  const auto find_gpu_index = [&](NodeId node) {
    return static_cast<int>(std::ranges::find(topology.gpus, node) - topology.gpus.begin());
  };
  CandidateGraph graph{gpu_count, gpu_count};
  for (const Link& link : topology.links) {
    const std::array endpoints{find_gpu_index(link.ends[0]), find_gpu_index(link.ends[1])};
    if (std::ranges::max(endpoints) < gpu_count) graph.links.push_back(endpoints);
  }
  return graph;
}

}  // namespace

std::vector<NamedGraph> list_torus_baselines(int gpu_count, int port_count) {
  std::vector<TorusDimension> dimensions;
  std::vector<NamedGraph> tori;
  enumerate_tori(gpu_count, gpu_count, port_count, dimensions, tori);
  return tori;
}

std::vector<NamedGraph> list_machine_baselines(int gpu_count, int port_count) {
  std::vector<NamedGraph> baselines;
  for (const std::string& name : list_built_in_names(CatalogKind::machine)) {
    CandidateGraph graph = extract_gpu_subgraph(read_topology(Value::of_text(name)));
    if (graph.gpu_count == gpu_count && std::ranges::max(graph.compute_degrees()) <= port_count) {
      baselines.push_back({name + " wiring", std::move(graph)});
    }
  }
  return baselines;
}

}  // namespace flitwise

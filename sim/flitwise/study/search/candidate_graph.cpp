#include "flitwise/study/search/candidate_graph.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <utility>

#include "flitwise/config/catalog.hpp"

namespace flitwise {
namespace {

/// Returns a built-in name unchanged, and any other `reference` as its resolved map.
Value make_portable_reference(CatalogKind kind, const Value& reference) {
  const bool is_built_in_name =
      reference.is_scalar() && std::ranges::contains(list_built_in_names(kind), reference.text());
  return is_built_in_name ? reference : resolve_reference(kind, reference);
}

/// Returns a `nodes` entry with one node per element of `degrees`. Raises the device's `ports` to
/// the maximum degree if necessary.
Value make_node_entry(const std::string& kind_key, CatalogKind kind, const Value& reference,
                      const std::vector<int>& degrees) {
  Value device = make_portable_reference(kind, reference);
  const int max_degree = std::ranges::max(degrees);
  const auto ports = resolve_reference(kind, reference).find("ports");
  if (ports && ports->integer(0, 1 << 20) < max_degree) {
    device = device.with("ports", Value::of_text(std::to_string(max_degree)));
  }
  const std::string name_range = std::format("{}[0-{}]", kind_key, degrees.size() - 1);
  return Value::of_map({{"name", Value::of_text(name_range)}, {kind_key, device}});
}

}  // namespace

void CandidateGraph::swap_nodes(int first, int second) {
  for (auto& link : links) {
    for (int& node : link) node = node == first ? second : node == second ? first : node;
  }
}

std::vector<int> CandidateGraph::compute_degrees() const {
  std::vector<int> degrees(node_count);
  for (const auto& link : links) {
    for (const int node : link) ++degrees[node];
  }
  return degrees;
}

Value make_topology_definition(const CandidateGraph& graph, const CandidateHardware& hardware,
                               const std::string& name, const std::string& routing) {
  const std::vector<int> degrees = graph.compute_degrees();
  const auto first_switch = degrees.begin() + graph.gpu_count;
  std::vector<Value> nodes{
      make_node_entry("gpu", CatalogKind::gpu, hardware.gpu, {degrees.begin(), first_switch})};
  if (first_switch != degrees.end()) {
    nodes.push_back(make_node_entry("switch", CatalogKind::network_switch, hardware.network_switch,
                                    {first_switch, degrees.end()}));
  }

  std::map<std::pair<int, int>, int> multiplicities;
  std::vector<std::pair<int, int>> node_pairs;
  for (const auto& link : graph.links) {
    const std::pair<int, int> node_pair = std::minmax(link[0], link[1]);
    if (++multiplicities[node_pair] == 1) node_pairs.push_back(node_pair);
  }
  if (!graph.is_sorted_by_dimension) std::ranges::sort(node_pairs);
  const auto make_node_name = [&](int node) {
    return Value::of_text(node < graph.gpu_count ? std::format("gpu{}", node)
                                                 : std::format("switch{}", node - graph.gpu_count));
  };
  const Value protocol = make_portable_reference(CatalogKind::protocol, hardware.protocol);
  std::vector<Value> links;
  for (const auto& [first, second] : node_pairs) {
    const int multiplicity = multiplicities[{first, second}];
    Value::Entries link{
        {"between", Value::of_list({make_node_name(first), make_node_name(second)})},
        {"protocol", protocol}};
    if (multiplicity > 1) link.emplace_back("count", Value::of_text(std::to_string(multiplicity)));
    links.push_back(Value::of_map(std::move(link)));
  }
  return Value::of_map({{"name", Value::of_text(name)},
                        {"nodes", Value::of_list(std::move(nodes))},
                        {"links", Value::of_list(std::move(links))},
                        {"routing", Value::of_map({{"algorithm", Value::of_text(routing)}})}});
}

}  // namespace flitwise

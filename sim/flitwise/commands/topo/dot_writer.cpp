#include "flitwise/commands/topo/dot_writer.hpp"

#include <array>
#include <format>
#include <utility>

#include "flitwise/topology/analysis/inventory.hpp"

namespace flitwise {
namespace {

/// Also escapes backslashes and ampersands, which Graphviz interprets even in quoted labels.
std::string quote_dot_string(const std::string& text) {
  std::string quoted = "\"";
  for (const char character : text) {
    if (character == '"' || character == '\\') quoted += '\\';
    quoted += character;
    if (character == '&') quoted += "amp;";
  }
  return quoted + '"';
}

}  // namespace

std::string format_dot(const Topology& topology) {
  constexpr std::array shapes{"box", "box3d", "ellipse", "hexagon"};  // indexed by NodeKind
  const auto format_node_id = [&](NodeId node) {
    return quote_dot_string(topology.nodes[node].name);
  };
  std::string dot = std::format("graph {} {{\n  overlap=false;\n", quote_dot_string(topology.name));
  for (NodeId node = 0; node < topology.nodes.size(); ++node) {
    dot += std::format("  {0} [label={0}, shape={1}];\n", format_node_id(node),
                       shapes[std::to_underlying(topology.get_kind(node))]);
  }
  for (const auto& parallel_links : find_gangs(topology)) {
    const Link& link = topology.links[parallel_links.front()];
    const Protocol& protocol = topology.get_protocol(parallel_links.front());
    const std::string count_prefix =
        parallel_links.size() > 1 ? std::format("{} x ", parallel_links.size()) : "";
    dot += std::format("  {} -- {} [label={}, style={}];\n", format_node_id(link.ends[0]),
                       format_node_id(link.ends[1]), quote_dot_string(count_prefix + protocol.name),
                       protocol.role == LinkRole::fabric ? "bold" : "dashed");
  }
  return dot + "}\n";
}

}  // namespace flitwise

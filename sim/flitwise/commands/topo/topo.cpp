#include <algorithm>
#include <cstddef>
#include <format>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/commands/commands.hpp"
#include "flitwise/commands/recorded_inputs.hpp"
#include "flitwise/commands/topo/dot_writer.hpp"
#include "flitwise/commands/topology_chart/topology_chart.hpp"
#include "flitwise/study/inspect/topology_profile.hpp"
#include "flitwise/topology/analysis/inventory.hpp"

namespace flitwise {
namespace {

std::string format_link_endpoints(const Topology& topology, LinkId link) {
  const auto& ends = topology.links[link].ends;
  return std::format("{} - {}", topology.nodes[ends[0]].name, topology.nodes[ends[1]].name);
}

std::string format_single_failure(const Topology& topology, const SingleFailure& failure) {
  if (failure.link) return "link " + format_link_endpoints(topology, *failure.link);
  return "switch " + topology.nodes[failure.node.value_or(0)].name;
}

void add_graph_metric_fields(Document& document, const TopologyProfile& profile) {
  const Topology& topology = profile.machine->topology();
  const UniformLoad& load = profile.load;
  const Bisection& bisection = profile.bisection;
  document.add_field({"name"}, topology.name);
  document.add_field({"gpus", "GPUs"}, topology.gpus.size());
  document.add_field({"diameter", "diameter", "links"}, load.diameter);
  document.add_field({"mean_hops", "mean hops", "", 3}, load.mean_hops);
  document.add_field(
      {"bisection_GBps", bisection.is_exact() ? "bisection" : "bisection, upper bound", "GB/s", 1},
      bisection.upper_bound_GBps);
  document.add_field(
      {"bisection_lower_GBps", bisection.is_exact() ? "" : "bisection, lower bound", "GB/s", 1},
      bisection.lower_bound_GBps);
  document.add_field({"bisection_exact"}, bisection.is_exact());
  document.add_field(
      {"edge_connectivity",
       profile.connectivity.is_exact ? "edge connectivity" : "edge connectivity, upper bound",
       "links"},
      profile.connectivity.link_count);
  document.add_field({"edge_connectivity_exact"}, profile.connectivity.is_exact);
  document.add_field({"uniform_throughput_GBps", "uniform traffic bound", "GB/s per GPU", 1},
                     load.throughput_GBps);
  if (topology.gpus.size() > 1) {
    document.add_field({"busiest_link", "busiest link"},
                       format_link_endpoints(topology, get_link_id(load.bottleneck_channel)));
  }
  // Route construction rejects any routing that is not deadlock-free.
  document.add_field({"deadlock_free", "deadlock-free"}, true);
  document.add_field({"virtual_channel_levels", "virtual channel levels"},
                     profile.machine->routes(Forwarding::through_gpus).vc_level_count);
}

Table make_topology_link_table(const TopologyProfile& profile) {
  const Topology& topology = profile.machine->topology();
  Table table{.key = "links",
              .title = "Links",
              .columns = {{"between", "between"},
                          {"protocol", "protocol"},
                          {"count", "count"},
                          {"bandwidth_GBps", "total", "GB/s", 1},
                          {"latency_ns", "latency"},
                          make_percent_column("uniform_load", "uniform load")},
              .caption =
                  "Uniform load is the maximum utilization of the two directions at the uniform "
                  "traffic bound.",
              .max_displayed_rows = 40};
  for (const auto& parallel_links : find_gangs(topology)) {
    const Link& link = topology.links[parallel_links.front()];
    const Protocol& protocol = topology.get_protocol(parallel_links.front());
    const ChannelId channel = 2 * parallel_links.front();
    const auto& utilization = profile.load.utilization;
    table.rows.push_back(
        {std::vector{topology.nodes[link.ends[0]].name, topology.nodes[link.ends[1]].name},
         protocol.name, parallel_links.size(),
         static_cast<double>(parallel_links.size()) * protocol.get_bytes_per_second() / 1e9,
         link.latency, std::max(utilization[channel], utilization[get_reverse_channel(channel)])});
  }
  return table;
}

Table make_topology_protocol_table(const Topology& topology) {
  std::vector<std::size_t> link_counts(topology.link_types.size());
  for (const Link& link : topology.links) ++link_counts[link.type];
  Table table{.key = "protocols",
              .title = "Protocols",
              .columns = {{"protocol", "protocol"},
                          {"links", "links"},
                          {"lanes", "lanes"},
                          {"bandwidth_GBps", "per link", "GB/s", 1}}};
  for (std::size_t type = 0; type < link_counts.size(); ++type) {
    const Protocol& protocol = topology.link_types[type].protocol;
    table.rows.push_back(
        {protocol.name, link_counts[type], protocol.lanes, protocol.get_bytes_per_second() / 1e9});
  }
  return table;
}

Table make_port_usage_table(const Topology& topology) {
  Table table{.key = "ports",
              .title = "Ports",
              .columns = {{"device", "device"},
                          {"nodes", "nodes"},
                          {"used", "ports used"},
                          {"available", "available"}},
              .max_displayed_rows = 20};
  for (const PortUsage& usage : count_port_usage(topology)) {
    const Device& device = topology.devices[usage.device];
    table.rows.push_back({device.name, usage.node_count, usage.used_port_count,
                          device.ports > 0 ? Cell(device.ports) : Cell()});
  }
  return table;
}

void add_failure_analysis(Document& document, const TopologyProfile& profile) {
  const FailureAnalysis& analysis = profile.failures;
  Table table{.key = "failures",
              .title = "Single failures, by decreasing severity",
              .columns = {{"lost", "failure"},
                          {"unreachable_pairs", "unreachable pairs"},
                          {"uniform_throughput_GBps", "uniform bound", "GB/s", 1},
                          make_percent_column("throughput_share", "retained"),
                          {"diameter", "diameter"}},
              .max_displayed_rows = 5};
  for (const SingleFailure& failure : analysis.evaluated) {
    table.rows.push_back({format_single_failure(profile.machine->topology(), failure),
                          failure.unreachable_pairs, failure.throughput_GBps,
                          failure.throughput_GBps / profile.load.throughput_GBps,
                          failure.diameter});
  }
  if (!table.rows.empty()) {
    document.add_field({"worst_failure",
                        analysis.is_exhaustive() ? "worst single failure" : "worst failure found"},
                       table.rows.front().front());
  }
  document.add_field({"failures_exact"}, analysis.is_exhaustive());
  if (!analysis.is_exhaustive()) {
    document.notes.push_back(
        std::format("{} of {} single failures were evaluated; --failures N raises the limit.",
                    analysis.evaluated.size(), analysis.candidate_count));
  }
  document.tables.push_back(std::move(table));
}

Document handle_topo_command(const Invocation& invocation) {
  std::optional<std::size_t> max_failures;
  if (const auto limit = invocation.find_value("failures")) {
    max_failures = limit->integer(0, 1 << 30);
  }
  const auto machine = read_machine(invocation.apply_overrides(invocation.get_value("topology")));
  const Topology& topology = machine->topology();
  if (invocation.has_value("dot")) {
    return {.title = topology.name, .verbatim_text = format_dot(topology)};
  }

  const TopologyProfile profile = profile_topology(machine, max_failures);
  Document document{.title = topology.name};
  add_graph_metric_fields(document, profile);
  document.tables.push_back(make_topology_link_table(profile));
  document.tables.push_back(make_topology_protocol_table(topology));
  document.tables.push_back(make_port_usage_table(topology));
  add_failure_analysis(document, profile);
  document.notes.emplace_back("Bandwidths are per direction, before packet overheads.");
  if (invocation.charts_requested) {
    document.charts = {{"Wiring", make_topology_plot({machine})},
                       {"Uniform load", make_topology_plot({machine, profile.load.utilization})}};
  }
  record_topology(document, *machine);
  return document;
}

}  // namespace

Command make_topo_command() {
  return {
      .name = "topo",
      .summary = "Analyze a topology: hop counts, bisection, link load, ports and single failures",
      .examples = {"flitwise topo dgx1-p100", "flitwise topo examples/topologies/torus.yaml",
                   "flitwise topo examples/topologies/torus.yaml --set routing=valiant",
                   "flitwise topo dgx2 --dot"},
      .arguments = {{"topology", "TOPOLOGY", "Built-in machine or YAML file", "", true},
                    {"--dot", "", "Print the graph in Graphviz DOT format instead"},
                    {"--failures", "N",
                     "Number of single failures to evaluate (default: about 1 s of work)"}},
      .handler = handle_topo_command,
  };
}

}  // namespace flitwise

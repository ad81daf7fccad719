#include "flitwise/study/p2p/p2p.hpp"

#include <cmath>
#include <cstddef>
#include <iterator>
#include <map>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/commands/commands.hpp"
#include "flitwise/commands/fidelity_option.hpp"
#include "flitwise/commands/protocol_notes.hpp"
#include "flitwise/commands/recorded_inputs.hpp"
#include "flitwise/workload/transfer/copy.hpp"

namespace flitwise {
namespace {

constexpr std::size_t max_p2p_matrix_columns = 12;
constexpr std::size_t max_p2p_chart_nodes = 108;

Table make_p2p_pair_table(const Topology& topology, const P2pResult& result) {
  Table table{.key = "rows",
              .title = "Pairs",
              .columns = {{"from", "from"},
                          {"to", "to"},
                          {"one_way_GBps", "one way", "GB/s"},
                          {"two_way_GBps", "two way", "GB/s"},
                          {"latency_ns", "latency"},
                          {"wire_latency_ns", "wire latency"},
                          {"path", "path"}},
              .caption =
                  "Latency is the time of a 4 B copy, including the launch overhead; wire latency "
                  "excludes it.",
              .max_displayed_rows = 40};
  for (const auto& [from, to, path, metrics] : result.rows) {
    table.rows.push_back({topology.nodes[from].name, topology.nodes[to].name, metrics.one_way_GBps,
                          metrics.two_way_GBps, metrics.latency, metrics.wire_latency, path});
  }
  return table;
}

/// Returns a table without rows if there are more than `max_p2p_matrix_columns` destinations.
Table make_p2p_matrix_table(const Topology& topology, const P2pResult& result) {
  Table table{.title = "One way, in GB/s", .columns = {{"", "from \\ to"}}};
  std::map<NodeId, std::size_t> column_indices;
  for (const P2pRow& row : result.rows) column_indices[row.to] = 0;
  if (column_indices.size() > max_p2p_matrix_columns) return table;
  for (auto& [node, column_index] : column_indices) {
    column_index = table.columns.size();
    table.columns.push_back({"", topology.nodes[node].name, "", 1});
  }
  std::map<NodeId, std::vector<Cell>> cells_by_source;
  for (const P2pRow& row : result.rows) {
    std::vector<Cell>& cells = cells_by_source[row.from];
    cells.resize(table.columns.size());
    cells[0] = topology.nodes[row.from].name;
    cells[column_indices[row.to]] = row.metrics.one_way_GBps;
  }
  table.rows.append_range(std::views::values(cells_by_source));
  return table;
}

/// Shows the first `max_p2p_chart_nodes` sources and destinations.
Chart make_p2p_chart(const Topology& topology, const P2pResult& result) {
  HeatMap heat_map{"from", "to", {"one way", "GB/s"}};
  const auto assign_indices = [&](NodeId P2pRow::* endpoint, std::vector<std::string>& labels) {
    std::map<NodeId, std::size_t> indices;
    for (const P2pRow& row : result.rows) indices[row.*endpoint] = 0;
    while (indices.size() > max_p2p_chart_nodes) indices.erase(std::prev(indices.end()));
    for (auto& [node, index] : indices) {
      index = labels.size();
      labels.push_back(topology.nodes[node].name);
    }
    return indices;
  };
  const auto row_indices = assign_indices(&P2pRow::from, heat_map.row_labels);
  const auto column_indices = assign_indices(&P2pRow::to, heat_map.column_labels);
  heat_map.values.assign(row_indices.size() * column_indices.size(), std::nan(""));
  for (const P2pRow& row : result.rows) {
    if (!row_indices.contains(row.from) || !column_indices.contains(row.to)) continue;
    heat_map.values[row_indices.at(row.from) * column_indices.size() + column_indices.at(row.to)] =
        row.metrics.one_way_GBps;
  }
  return {"Copy bandwidth", std::move(heat_map)};
}

P2pSettings read_p2p_settings(const Invocation& invocation, const Machine& machine) {
  const Value size = invocation.get_value("size");
  P2pSettings settings{.size = size.size(),
                       .copy_method = read_copy_method(invocation.get_value("engine"))};
  if (settings.size == 0) size.fail("size \"" + size.text() + "\" must be at least 1 B");
  settings.fidelity = read_fidelity(invocation.get_value("fidelity"));
  if (const auto names = invocation.find_value("from")) settings.from = machine.nodes(*names);
  if (const auto names = invocation.find_value("to")) settings.to = machine.nodes(*names);
  return settings;
}

Document handle_p2p_command(const Invocation& invocation) {
  const Value topology_argument = invocation.get_value("topology");
  const auto machine = read_machine(invocation.apply_overrides(topology_argument));
  const Topology& topology = machine->topology();
  const P2pSettings settings = read_p2p_settings(invocation, *machine);
  const P2pResult result = measure_p2p(machine, settings, [&](const Progress& progress) {
    invocation.report_progress(progress.ops_done, progress.ops,
                               progress.stage.empty() ? "copies" : "copies; " + progress.stage);
  });
  if (result.rows.empty()) {
    topology_argument.fail(
        "no pair to copy between; p2p requires a GPU with a route to another GPU or a CPU");
  }

  Document document{.title = "Copies on " + topology.name, .failure = result.failure};
  document.add_field({"topology", ""}, topology.name);
  document.add_field(make_size_column("size_bytes", "size"), settings.size);
  add_fidelity_fields(document, result.fidelity, result.fidelity_choice);
  document.add_field({"distinct_pairs", "distinct pairs"}, result.simulated_pair_count);
  document.tables = {make_p2p_matrix_table(topology, result),
                     make_p2p_pair_table(topology, result)};
  if (result.sampled) {
    document.notes.emplace_back(
        "Only a subset of the pairs is shown for a machine of this size. Select other pairs with "
        "--from and --to.");
  }
  if (invocation.charts_requested) document.charts = {make_p2p_chart(topology, result)};
  add_assumed_format_note(document, topology.link_types);
  record_topology(document, *machine);
  return document;
}

}  // namespace

Command make_p2p_command() {
  return {
      .name = "p2p",
      .summary = "Simulate the bandwidth and latency of GPU-to-GPU and CPU-GPU copies",
      .examples = {"flitwise p2p dgx1-p100", "flitwise p2p dgx-h100 --size 1MiB --from gpu0",
                   "flitwise p2p dgx1-p100 --set routing.relay=store"},
      .arguments = {{"topology", "TOPOLOGY", "Built-in machine or YAML file", "", true},
                    {"--size", "SIZE", "Size of each copy", "256MiB"},
                    {"--from", "NODES", "Source nodes, such as gpu0 or gpu[0-3]"},
                    {"--to", "NODES", "Destination nodes"},
                    {"--engine", "copy-engine|kernel", "Copy method", "copy-engine"},
                    make_fidelity_option("auto")},
      .handler = handle_p2p_command,
  };
}

}  // namespace flitwise

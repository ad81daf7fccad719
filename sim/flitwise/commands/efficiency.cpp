#include "flitwise/study/efficiency/efficiency.hpp"

#include <cstddef>
#include <format>
#include <map>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/commands/commands.hpp"
#include "flitwise/commands/jobs_option.hpp"
#include "flitwise/commands/protocol_notes.hpp"

namespace flitwise {
namespace {

using EfficiencyResults = std::vector<ProtocolEfficiency>;

Table make_efficiency_table(const EfficiencyResults& results) {
  Table table{.key = "rows",
              .title = results.size() == 1 ? "Payload efficiency" : "",
              .columns = {{"protocol"},
                          {"op", "op"},
                          make_size_column("payload_bytes", "payload"),
                          make_percent_column("one_way", "one way"),
                          make_percent_column("two_way", "two way"),
                          {"one_way_GBps", "one way", "GB/s"},
                          {"two_way_GBps", "two way, per direction", "GB/s"}}};
  for (const auto& [link, definition, rows] : results) {
    const double link_GBps = link.protocol.get_bytes_per_second() / 1e9;
    for (const EfficiencyRow& row : rows) {
      table.rows.push_back({link.protocol.name, row.op, row.payload_bytes, row.one_way, row.two_way,
                            row.one_way * link_GBps, row.two_way * link_GBps});
    }
  }
  return table;
}

/// Tabulates the member `efficiency` with a row per (op, payload) and a column per protocol.
Table make_efficiency_pivot_table(const EfficiencyResults& results, const char* title,
                                  double EfficiencyRow::* efficiency) {
  Table table{.title = title, .columns = {{"", "op"}, make_size_column("", "payload")}};
  std::map<std::pair<std::string, int>, std::vector<Cell>> rows;
  for (std::size_t index = 0; index < results.size(); ++index) {
    table.columns.push_back(make_percent_column("", results[index].link.protocol.name));
    for (const EfficiencyRow& row : results[index].rows) {
      std::vector<Cell>& cells = rows.try_emplace({row.op, row.payload_bytes},
                                                  std::vector<Cell>{row.op, row.payload_bytes})
                                     .first->second;
      cells.resize(2 + results.size());
      cells[2 + index] = row.*efficiency;
    }
  }
  table.rows.append_range(std::views::values(rows));
  return table;
}

Table make_link_rate_table(const EfficiencyResults& results) {
  Table table{
      .key = "protocols",
      .title = "Link rate per direction",
      .columns = {{"name", "protocol"},
                  {"raw_GBps", "raw", "GB/s"},
                  {"link_GBps", "after coding", "GB/s"}},
      .caption = "Efficiency is relative to the rate after coding, simulated without bit errors."};
  for (const ProtocolEfficiency& result : results) {
    const Protocol& protocol = result.link.protocol;
    const double link_GBps = protocol.get_bytes_per_second() / 1e9;
    table.rows.push_back({protocol.name, link_GBps / protocol.coding.to_double(), link_GBps});
  }
  return table;
}

Chart make_efficiency_chart(const EfficiencyResults& results, const std::string& op) {
  XyPlot plot{{"payload", "B", Axis::Scale::log}, {"payload efficiency", "%"}};
  for (const auto& [link, definition, rows] : results) {
    Series one_way{link.protocol.name + ", one way"};
    Series two_way{link.protocol.name + ", two way", {}, Series::Style::dashed};
    for (const EfficiencyRow& row : rows) {
      if (row.op != op) continue;
      one_way.points.push_back({static_cast<double>(row.payload_bytes), row.one_way});
      two_way.points.push_back({static_cast<double>(row.payload_bytes), row.two_way});
    }
    plot.series.push_back(std::move(one_way));
    if (results.size() <= 3) plot.series.push_back(std::move(two_way));
  }
  return {std::format("Efficiency of {}s", op), std::move(plot)};
}

Document handle_efficiency_command(const Invocation& invocation) {
  Runner runner = make_command_runner(invocation);
  EfficiencyResults results;
  std::vector<LinkType> link_types;
  Document document{.title = "Protocol efficiency"};
  for (const Value& protocol : invocation.get_values("protocol")) {
    results.push_back(measure_efficiency(invocation.apply_overrides(protocol),
                                         invocation.get_values("payload"), runner));
    const LinkType& link = link_types.emplace_back(results.back().link);
    document.inputs.push_back({"Protocol " + link.protocol.name, results.back().definition});
  }
  document.tables = {make_efficiency_table(results)};
  if (results.size() > 1) {
    document.tables.push_back(
        make_efficiency_pivot_table(results, "One way", &EfficiencyRow::one_way));
    document.tables.push_back(
        make_efficiency_pivot_table(results, "Two way", &EfficiencyRow::two_way));
  }
  document.tables.push_back(make_link_rate_table(results));
  document.charts = {make_efficiency_chart(results, "read"),
                     make_efficiency_chart(results, "write")};
  add_assumed_format_note(document, link_types);
  return document;
}

}  // namespace

Command make_efficiency_command() {
  return {
      .name = "efficiency",
      .summary = "Simulate the protocol efficiency of reads and writes, by payload size",
      .examples = {"flitwise efficiency nvlink1", "flitwise efficiency nvlink1 pcie3 ualink200",
                   "flitwise efficiency nvlink1 --payload 256B --set latency=1us"},
      .arguments = {{"protocol", "PROTOCOL", "Built-in protocols or YAML files to compare", "",
                     true, true},
                    {"--payload", "SIZE", "Payload size; repeatable (default: powers of two)", "",
                     false, true},
                    make_jobs_option()},
      .handler = handle_efficiency_command,
  };
}

}  // namespace flitwise

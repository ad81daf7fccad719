#include "flitwise/commands/run/operation_tables.hpp"

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <string>
#include <utility>
#include <variant>

namespace flitwise {
namespace {

constexpr std::size_t max_displayed_operations = 40;

Column make_sparse_column(Column column) {
  column.is_sparse = true;
  return column;
}

Cell make_detail_cell(const Detail& detail) {
  return std::visit([](const auto& value) { return Cell(value); }, detail.value);
}

Cell make_bandwidth_cell(const OpResult& op) {
  if (op.bandwidth_GBps) return op.bandwidth_GBps;
  return op.start && op.end ? Cell(compute_GBps(op.bytes, *op.end - *op.start)) : Cell();
}

std::vector<Cell> make_operation_row(const OpResult& op) {
  std::vector<Cell> row{op.name,
                        op.op,
                        op.start,
                        op.end,
                        op.bytes,
                        make_bandwidth_cell(op),
                        op.path.empty() ? Cell() : Cell(op.path)};
  if (const Histogram& latency = op.latency; latency.count() > 0) {
    row.insert(row.end(),
               {latency.mean(), latency.quantile(0.5), latency.quantile(0.99), latency.max()});
  }
  return row;
}

/// Joins the path and the scalar details of `op` with semicolons. Each list follows on its own
/// lines.
std::vector<std::string> format_detail_lines(const OpResult& op) {
  constexpr std::size_t max_line_length = 80;
  std::vector<std::string> lines;
  const auto append_item = [&](const std::string& text) {
    if (!lines.empty() && lines.back().size() + text.size() < max_line_length) {
      lines.back() += "; " + text;
    } else {
      lines.push_back(text);
    }
  };
  if (!op.path.empty()) append_item(op.path);
  for (const Detail& detail : op.details) {
    if (std::holds_alternative<std::vector<std::string>>(detail.value)) continue;
    const Column column = make_column_for_key(detail.key);
    append_item(column.title + ": " + format_cell_with_unit(make_detail_cell(detail), column));
  }
  for (const Detail& detail : op.details) {
    if (const auto* items = std::get_if<std::vector<std::string>>(&detail.value)) {
      lines.push_back(make_column_for_key(detail.key).title + ":");
      for (const std::string& item : *items) lines.push_back("  " + item);
    }
  }
  return lines;
}

}  // namespace

Table make_operation_table(const std::vector<OpResult>& ops) {
  Table table{.key = "ops",
              .title = "Operations",
              .columns = {{"name", "name"},
                          {"op", "op"},
                          {"start_ns", "start"},
                          {"end_ns", "end"},
                          make_size_column("bytes", "data"),
                          {"bandwidth_GBps", "bandwidth", "GB/s"},
                          make_sparse_column({"path"}),
                          make_sparse_column({"latency_ns.mean", "latency", "mean"}),
                          make_sparse_column({"latency_ns.p50"}),
                          make_sparse_column({"latency_ns.p99", "latency", "p99"}),
                          make_sparse_column({"latency_ns.max", "latency", "max"})},
              .max_displayed_rows = max_displayed_operations};
  for (const OpResult& op : ops) {
    std::vector<Cell>& row = table.rows.emplace_back(make_operation_row(op));
    for (const Detail& detail : op.details) {
      const std::size_t index =
          std::ranges::find(table.columns, detail.key, &Column::key) - table.columns.begin();
      if (index == table.columns.size()) table.columns.push_back(make_sparse_column({detail.key}));
      row.resize(table.columns.size());
      row[index] = make_detail_cell(detail);
    }
  }
  for (std::vector<Cell>& row : table.rows) row.resize(table.columns.size());
  return table;
}

Table make_operation_detail_table(const std::vector<OpResult>& ops) {
  Table table{.title = "Details", .columns = {{"", "name"}, {"", "path and metrics"}}};
  for (const OpResult& op : ops | std::views::take(max_displayed_operations)) {
    std::string name = op.name;
    for (const std::string& line : format_detail_lines(op)) {
      table.rows.push_back({std::exchange(name, ""), line});
    }
  }
  return table;
}

Table make_incomplete_operation_table(const std::vector<OpResult>& ops) {
  Table table{
      .title = "Incomplete operations",
      .columns = {{"", "name"}, {"", "op"}, {"", "state"}, make_size_column("", "delivered")},
      .max_displayed_rows = max_displayed_operations};
  for (const OpResult& op : ops) {
    if (op.end) continue;
    table.rows.push_back({op.name, op.op, op.start ? "interrupted" : "not started", op.bytes});
  }
  return table;
}

}  // namespace flitwise

#include "flitwise/report/writers/display_table.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <ranges>
#include <span>
#include <variant>

#include "flitwise/report/writers/plain_text.hpp"

namespace flitwise {
namespace {

bool is_numeric_cell(const Cell& cell) {
  return std::holds_alternative<std::int64_t>(cell.value) ||
         std::holds_alternative<double>(cell.value) || std::holds_alternative<Time>(cell.value);
}

DisplayTable make_display_table(const Table& table) {
  const std::span rows(table.rows.data(), std::min(table.rows.size(), table.max_displayed_rows));
  DisplayTable display{.title = escape_unprintable(table.title)};
  display.rows.resize(rows.size());
  for (std::size_t index = 0; index < table.columns.size(); ++index) {
    const Column& column = table.columns[index];
    const auto nonempty_row =
        std::ranges::find_if(rows, [&](const auto& row) { return !row.at(index).empty(); });
    if (column.title.empty() || nonempty_row == rows.end()) continue;
    display.headings.push_back({escape_unprintable(column.title), escape_unprintable(column.unit),
                                is_numeric_cell((*nonempty_row)[index])});
    for (auto&& [display_row, row] : std::views::zip(display.rows, rows)) {
      display_row.push_back(escape_unprintable(format_cell(row.at(index), column)));
    }
  }
  if (const std::size_t omitted_count = table.rows.size() - rows.size(); omitted_count > 0) {
    display.footnotes.push_back("... and " + format_count(omitted_count, "more row") +
                                (table.key.empty() ? "." : ", in JSON and CSV."));
  }
  if (!table.caption.empty()) display.footnotes.push_back(escape_unprintable(table.caption));
  return display;
}

}  // namespace

std::vector<DisplayTable> make_display_tables(const Document& document) {
  std::vector<DisplayTable> tables;
  for (const Table& table : document.tables) {
    if (!table.title.empty() && !table.rows.empty()) tables.push_back(make_display_table(table));
  }
  return tables;
}

std::vector<DisplayField> make_display_fields(const Document& document) {
  std::vector<DisplayField> fields;
  for (const auto& [column, cell] : document.fields) {
    if (column.title.empty() || cell.empty()) continue;
    fields.push_back({escape_unprintable(column.title),
                      escape_unprintable(format_cell_with_unit(cell, column))});
  }
  return fields;
}

}  // namespace flitwise

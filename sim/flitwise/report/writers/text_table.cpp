#include "flitwise/report/writers/text_table.hpp"

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <span>
#include <vector>

#include "flitwise/report/writers/plain_text.hpp"

namespace flitwise {
namespace {

struct TextColumn {
  std::size_t index = 0;
  std::size_t width = 0;
  std::size_t min_width = 0;  ///< the width when the cells are word-wrapped
};

std::vector<std::string> wrap_cell(const std::string& cell, std::size_t width) {
  if (compute_display_width(cell) <= width) return {cell};
  const std::size_t indent = std::min(cell.find_first_not_of(' '), cell.size());
  return split_text_lines(wrap_text(cell.substr(0, indent), cell.substr(indent), width));
}

TextColumn measure_column(const DisplayTable& table, std::size_t index) {
  constexpr std::size_t min_wrap_width = 24;
  const DisplayTable::Heading& heading = table.headings[index];
  const std::size_t heading_width =
      std::max(compute_display_width(heading.title), compute_display_width(heading.unit));
  TextColumn column{index, heading_width, heading_width};
  for (const auto& row : table.rows) {
    column.width = std::max(column.width, compute_display_width(row[index]));
    for (const std::string& line : wrap_cell(row[index], min_wrap_width)) {
      column.min_width = std::max(column.min_width, compute_display_width(line));
    }
  }
  return column;
}

/// Sums the member `width` over `columns`, plus the two spaces that precede each column.
std::size_t compute_line_width(std::span<const TextColumn> columns,
                               std::size_t TextColumn::* width) {
  std::size_t line_width = 0;
  for (const TextColumn& column : columns) line_width += 2 + column.*width;
  return line_width;
}

std::string format_column_block(const DisplayTable& table, std::vector<TextColumn> columns) {
  const auto get_slack = [](const TextColumn& column) { return column.width - column.min_width; };
  const std::size_t max_line_width =
      std::max(terminal_width, compute_line_width(columns, &TextColumn::min_width));
  while (compute_line_width(columns, &TextColumn::width) > max_line_width) {
    --std::ranges::max_element(columns, {}, get_slack)->width;
  }
  std::string text;
  const auto append_row = [&](const auto& get_cell) {
    std::vector<std::vector<std::string>> wrapped_cells;
    std::size_t line_count = 0;
    for (const TextColumn& column : columns) {
      wrapped_cells.push_back(wrap_cell(get_cell(column), column.width));
      line_count = std::max(line_count, wrapped_cells.back().size());
    }
    for (std::vector<std::string>& cell_lines : wrapped_cells) cell_lines.resize(line_count);
    for (std::size_t line_index = 0; line_index < line_count; ++line_index) {
      std::string line;
      for (const auto& [column, cell_lines] : std::views::zip(columns, wrapped_cells)) {
        line += "  " + pad_text(cell_lines[line_index], column.width,
                                table.headings[column.index].is_numeric);
      }
      line.erase(line.find_last_not_of(' ') + 1);
      if (!line.empty()) text += line + "\n";
    }
  };
  append_row([&](const TextColumn& column) { return table.headings[column.index].title; });
  append_row([&](const TextColumn& column) { return table.headings[column.index].unit; });
  append_row([](const TextColumn& column) { return std::string(column.width, '-'); });
  for (const auto& row : table.rows) {
    append_row([&](const TextColumn& column) { return row[column.index]; });
  }
  return text;
}

}  // namespace

std::string format_text_table(const DisplayTable& table) {
  const std::size_t column_count = table.headings.size();
  std::vector<TextColumn> label_columns;
  std::size_t index = 0;
  while (index < column_count && (index == 0 || !table.headings[index].is_numeric)) {
    label_columns.push_back(measure_column(table, index++));
  }
  std::string text = table.title + "\n";
  std::vector<TextColumn> block = label_columns;
  while (index < column_count) {
    // A confidence interval column stays in the same block as the column of its mean.
    std::vector<TextColumn> group{measure_column(table, index++)};
    if (index < column_count && table.headings[index].title == "±") {
      group.push_back(measure_column(table, index++));
    }
    const std::size_t line_width = compute_line_width(block, &TextColumn::min_width) +
                                   compute_line_width(group, &TextColumn::min_width);
    if (line_width > terminal_width && block.size() > label_columns.size()) {
      text += format_column_block(table, block) + "\n";
      block = label_columns;
    }
    block.append_range(group);
  }
  text += format_column_block(table, block);
  for (const std::string& footnote : table.footnotes) text += wrap_text("  ", footnote);
  return text;
}

}  // namespace flitwise

#include <cstddef>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "flitwise/config/input_error.hpp"
#include "flitwise/report/writers/json_text.hpp"
#include "flitwise/report/writers/writers.hpp"

namespace flitwise {
namespace {

/// Quotes `text` as RFC 4180 specifies, and prevents formula injection with a leading apostrophe.
std::string escape_csv_text(std::string text) {
  const std::size_t first_nonspace = text.find_first_not_of(' ');
  if (first_nonspace != std::string::npos && first_nonspace == text.find_first_of("=+-@\t\r\n")) {
    text.insert(0, "'");
  }
  // Some spreadsheet programs also treat semicolons and tabs as delimiters.
  if (text.find_first_of(",;\t\"\r\n") == std::string::npos) return text;
  std::string quoted = "\"";
  for (const char character : text) quoted.append(character == '"' ? 2 : 1, character);
  return quoted + '"';
}

std::string format_unescaped_csv_field(const Cell& cell) {
  if (const auto* text = std::get_if<std::string>(&cell.value)) return *text;
  if (const auto* items = std::get_if<Cell::List>(&cell.value)) {
    std::string text;
    for (const Cell& item : *items) {
      text += (text.empty() ? "" : " ") + format_unescaped_csv_field(item);
    }
    return text;
  }
  const std::string json = format_json_value(cell);
  return json == "null" ? "" : json;
}

std::string format_csv_field(const Cell& cell) {
  const bool is_text = std::holds_alternative<std::string>(cell.value) ||
                       std::holds_alternative<Cell::List>(cell.value);
  std::string field = format_unescaped_csv_field(cell);
  return is_text ? escape_csv_text(std::move(field)) : field;
}

}  // namespace

std::string format_csv(const Table& table) {
  std::string csv;
  const auto append_row = [&](const std::vector<Cell>& row) {
    const char* separator = "";
    for (std::size_t index = 0; index < table.columns.size(); ++index) {
      if (table.columns[index].key.empty()) continue;
      csv.append(std::exchange(separator, ",")).append(format_csv_field(row.at(index)));
    }
    csv += '\n';
  };
  std::vector<Cell> header;
  header.reserve(table.columns.size());
  for (const Column& column : table.columns) header.emplace_back(column.key);
  append_row(header);
  table.visit_rows(append_row);
  return csv;
}

std::string format_csv(const Document& document, const std::string& table_key) {
  std::vector<std::string> known_keys;
  for (const Table& table : document.tables) {
    if (table.key.empty()) continue;
    if (table_key.empty() || table.key == table_key) return format_csv(table);
    known_keys.push_back(table.key);
  }
  const Table summary = document.make_summary_table();
  if (table_key.empty() || table_key == summary.key) return format_csv(summary);
  known_keys.push_back(summary.key);
  throw InputError({"--table"}, "unknown table key \"" + table_key + "\"" +
                                    format_suggestion(table_key, known_keys));
}

}  // namespace flitwise

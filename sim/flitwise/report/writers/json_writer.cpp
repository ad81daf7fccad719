#include <algorithm>
#include <cstddef>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/report/writers/json_text.hpp"
#include "flitwise/report/writers/writers.hpp"

namespace flitwise {
namespace {

/// A node of the object tree that a table's dotted keys define. The tree is built once per table.
struct JsonMember {
  std::string prefix;            ///< the quoted name, followed by a colon
  std::size_t column_index = 0;  ///< valid only for a leaf
  bool is_sparse = false;
  std::vector<JsonMember> children;  ///< empty for a leaf; otherwise the member is an object
};

std::vector<JsonMember> build_member_tree(const std::vector<Column>& columns) {
  const auto format_prefix = [](const std::string& name) { return format_json_value(name) + ": "; };
  std::vector<JsonMember> root_members;
  for (std::size_t index = 0; index < columns.size(); ++index) {
    const std::string& key = columns[index].key;
    if (key.empty()) continue;
    std::vector<JsonMember>* siblings = &root_members;
    std::size_t start = 0;
    for (std::size_t dot = key.find('.'); dot != std::string::npos; dot = key.find('.', start)) {
      // "a.b" cannot be nested in an object "a" if another column has the key "a".
      if (std::ranges::contains(columns, key.substr(0, dot), &Column::key)) break;
      if (columns[index].has_literal_key) break;
      const std::string prefix = format_prefix(key.substr(start, dot - start));
      auto parent = std::ranges::find(*siblings, prefix, &JsonMember::prefix);
      if (parent == siblings->end()) parent = siblings->insert(parent, JsonMember{prefix});
      siblings = &parent->children;
      start = dot + 1;
    }
    siblings->push_back({format_prefix(key.substr(start)), index, columns[index].is_sparse});
  }
  return root_members;
}

/// False for a sparse leaf whose cell is empty, and for an object that has only such leaves.
bool is_member_present(const JsonMember& member, const std::vector<Cell>& row) {
  if (member.children.empty()) return !member.is_sparse || !row.at(member.column_index).empty();
  return std::ranges::any_of(
      member.children, [&](const JsonMember& child) { return is_member_present(child, row); });
}

void append_json_members(std::string& json, const std::vector<JsonMember>& members,
                         const std::vector<Cell>& row, const char* separator = ", ") {
  const char* next_separator = "";
  for (const JsonMember& member : members) {
    if (!is_member_present(member, row)) continue;
    json.append(std::exchange(next_separator, separator)).append(member.prefix);
    if (member.children.empty()) {
      json += format_json_value(row.at(member.column_index));
    } else {
      json += '{';
      append_json_members(json, member.children, row);
      json += '}';
    }
  }
}

void append_json_table(std::string& json, const Table& table) {
  const std::vector<JsonMember> members = build_member_tree(table.columns);
  const char* row_prefix = "\n    {";
  json += format_json_value(table.key) + ": [";
  table.visit_rows([&](const std::vector<Cell>& row) {
    json += std::exchange(row_prefix, ",\n    {");
    append_json_members(json, members, row);
    json += '}';
  });
  json += json.ends_with('[') ? "]" : "\n  ]";
}

}  // namespace

std::string format_json(const Document& document) {
  const char* const separator = ",\n  ";
  const Table summary = document.make_summary_table();
  std::string json = "{\n  ";
  const std::size_t prefix_length = json.size();
  append_json_members(json, build_member_tree(summary.columns), summary.rows.front(), separator);
  if (json.size() > prefix_length) json += separator;
  for (const Table& table : document.tables) {
    if (table.key.empty()) continue;
    append_json_table(json, table);
    json += separator;
  }
  json += "\"notes\": " + format_json_value(document.notes);
  if (!document.failure.empty()) {
    json += separator + ("\"failure\": " + format_json_value(document.failure));
  }
  json += "\n}\n";
  return json;
}

}  // namespace flitwise

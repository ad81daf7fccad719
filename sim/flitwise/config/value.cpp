#include "flitwise/config/value.hpp"

#include <algorithm>
#include <format>

#include "flitwise/config/text.hpp"
#include "flitwise/config/value_node.hpp"

namespace flitwise {
namespace {

const std::vector<Value::Node::Entry>& get_map_entries(const Value& value) {
  if (value.is_list()) value.fail("expected a map, but found a list");
  if (value.is_scalar()) value.fail("expected a map, but found " + quote_text(value.text()));
  return value.node().entries;
}

/// YAML null is represented as an empty map.
bool is_empty_value(const Value& value) { return value.is_map() && value.node().entries.empty(); }

auto find_name(const std::vector<std::string>& names, std::string_view query) {
  return std::ranges::find_if(names, [&](const auto& name) { return is_same_name(name, query); });
}

}  // namespace

void Value::Node::throw_input_error(const SourceLocation& error_location,
                                    const std::string& message) const {
  InputOrigin{error_location, error_location.file == location.file ? key_path : ""}.throw_error(
      message);
}

Value::Value() {
  static const auto empty_map = std::make_shared<const Node>();
  node_ = empty_map;
}

Value::Value(Node node) : node_(std::make_shared<const Node>(std::move(node))) {}

Value Value::of_text(std::string text, SourceLocation location) {
  return Value(
      {.kind = Node::Kind::scalar, .location = std::move(location), .text = std::move(text)});
}

Value Value::of_list(std::vector<Value> items, SourceLocation location) {
  return Value(
      {.kind = Node::Kind::list, .location = std::move(location), .items = std::move(items)});
}

Value Value::of_map(Entries entries, SourceLocation location) {
  Node node{.location = std::move(location)};
  for (auto& [key, value] : entries) {
    node.entries.push_back({std::move(key), value.get_location(), std::move(value)});
  }
  return Value(std::move(node));
}

bool Value::is_scalar() const { return node_->kind == Node::Kind::scalar; }
bool Value::is_list() const { return node_->kind == Node::Kind::list; }
bool Value::is_map() const { return node_->kind == Node::Kind::map; }

const std::string& Value::text() const {
  if (is_empty_value(*this)) fail("expected a scalar, but the value is empty");
  if (is_list()) fail("expected a scalar, but found a list");
  if (is_map()) {
    fail("expected a scalar, but found a map with the key " +
         quote_text(node_->entries.back().key));
  }
  return node_->text;
}

bool Value::boolean() const {
  return choice<bool>({{"true", true},
                       {"false", false},
                       {"yes", true},
                       {"no", false},
                       {"on", true},
                       {"off", false}});
}

std::filesystem::path Value::file_path() const {
  if (text().empty()) fail("expected a file path, but found an empty string");
  if (get_location().line == 0) return text();
  return std::filesystem::path(get_location().file).parent_path() / text();
}

std::size_t Value::keyword(const std::vector<std::string>& names) const {
  const auto match = find_name(names, trim_whitespace(text()));
  if (match == names.end())
    fail("unknown value " + quote_text(text()) + format_suggestion(text(), names));
  return match - names.begin();
}

std::vector<Value> Value::items() const {
  if (is_list() || is_empty_value(*this)) return node_->items;
  // A key path such as faults.0.at that refers to an absent list creates a map keyed by index.
  if (node_->merge_mode != Node::MergeMode::path_segment || !find("0")) return {*this};
  std::vector<Value> items;
  for (const auto& entry : node_->entries) {
    if (entry.key != std::to_string(items.size())) {
      throw InputError(entry.key_location,
                       std::format("list index {} is not consecutive; set index {} first",
                                   quote_text(entry.key), items.size()));
    }
    items.push_back(entry.value);
  }
  return items;
}

Value::Entries Value::entries() const {
  Entries entries;
  for (const auto& entry : get_map_entries(*this)) entries.emplace_back(entry.key, entry.value);
  return entries;
}

const Value& Value::allow(const std::vector<std::string>& keys) const {
  for (const auto& entry : get_map_entries(*this)) {
    if (find_name(keys, entry.key) != keys.end()) continue;
    std::vector<std::string> valid_keys = keys;
    valid_keys.append_range(node_->excluded_keys);
    const std::string remedy = entry.key.contains(':') ? "; add a space after the colon"
                                                       : format_suggestion(entry.key, valid_keys);
    node_->throw_input_error(entry.key_location, "unknown key " + quote_text(entry.key) + remedy);
  }
  return *this;
}

std::optional<Value> Value::find(std::string_view key) const {
  for (const auto& entry : get_map_entries(*this)) {
    if (is_same_name(entry.key, key)) return entry.value;
  }
  return std::nullopt;
}

Value Value::at(std::string_view key) const {
  if (auto value = find(key)) return *std::move(value);
  fail(std::format("the required key \"{}\" is missing", key));
}

Value Value::without(const std::vector<std::string>& keys) const {
  Node filtered_map = *node_;
  filtered_map.entries.clear();
  filtered_map.excluded_keys.append_range(keys);
  for (const auto& entry : get_map_entries(*this)) {
    if (find_name(keys, entry.key) == keys.end()) filtered_map.entries.push_back(entry);
  }
  return Value(std::move(filtered_map));
}

const SourceLocation& Value::get_location() const { return node_->location; }

Provenance Value::provenance() const {
  return node_->provenance ? *node_->provenance : Provenance{};
}

InputOrigin Value::get_origin() const { return {get_location(), node_->key_path}; }

void Value::fail(const std::string& message) const {
  node_->throw_input_error(get_location(), message);
}

}  // namespace flitwise

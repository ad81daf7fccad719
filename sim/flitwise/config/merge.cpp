// Implements the merge for `extend` and --set. A --set key path is converted to a patch with one
// key per nesting level, so both features use `merge_values`.

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <format>
#include <map>
#include <optional>
#include <ranges>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "flitwise/config/catalog.hpp"
#include "flitwise/config/text.hpp"
#include "flitwise/config/value_node.hpp"
#include "flitwise/config/yaml_reader.hpp"

namespace flitwise {
namespace {

using MergeMode = Value::Node::MergeMode;

std::optional<std::size_t> parse_list_index(std::string_view key) {
  std::size_t index = 0;
  const auto [end, error] = std::from_chars(key.data(), key.data() + key.size(), index);
  if (error != std::errc{} || end != key.data() + key.size()) return std::nullopt;
  return index;
}

bool is_keyed_by_index(const Value& value) {
  return !value.node().entries.empty() && parse_list_index(value.node().entries.front().key);
}

/// The index of the item that `entry.key` selects, either as an index or as the item's `name`.
std::size_t find_item_index(const std::vector<Value>& items, const Value::Node::Entry& entry) {
  if (const auto index = parse_list_index(entry.key); index && *index < items.size()) return *index;
  for (const auto& [index, item] : std::views::enumerate(items)) {
    const auto name = item.is_map() ? item.find("name") : std::nullopt;
    if (name && name->is_scalar() && is_same_name(name->text(), entry.key)) return index;
  }
  throw InputError(entry.key_location,
                   std::format("{} matches no item in a list of length {}; use a 0-based index or "
                               "the `name` of an item",
                               quote_text(entry.key), items.size()));
}

/// Patches the items of `base`. A `base` that is not a list is treated as a one-item list.
Value merge_list_items(const Value& base, const Value& patch) {
  Value::Node list =
      base.is_list() ? base.node() : Value::of_list({base}, base.get_location()).node();
  for (const auto& entry : patch.node().entries) {
    Value& item = list.items[find_item_index(list.items, entry)];
    item = merge_values(item, entry.value);
  }
  return base.is_list() ? Value(std::move(list)) : list.items.front();
}

Value merge_map_entries(const Value& base, const Value& patch) {
  Value::Node map = base.node();
  std::map<std::string, std::size_t> index_by_key;
  for (const auto& entry : map.entries)
    index_by_key.emplace(normalize_name(entry.key), index_by_key.size());
  for (const auto& entry : patch.node().entries) {
    const auto match = index_by_key.find(normalize_name(entry.key));
    if (match == index_by_key.end()) {
      map.entries.push_back(entry);
    } else {
      Value& base_value = map.entries[match->second].value;
      base_value = merge_values(base_value, entry.value);
    }
  }
  return Value(std::move(map));
}

/// Nests `value` in one map per segment of `path`. If the remaining path equals a key of `base`,
/// it is one segment even if it contains dots.
Value make_path_patch(const Value& base, std::string_view path, const Value& value) {
  const bool is_single_key = base.is_map() && base.find(path);
  const std::size_t dot_offset = is_single_key ? std::string_view::npos : path.find('.');
  const std::string key(trim_whitespace(path.substr(0, dot_offset)));
  if (key.empty()) {
    throw InputError(value.get_location(),
                     "the key path has an empty segment; use the form workload.0.payload");
  }
  const Value child_patch =
      dot_offset == std::string_view::npos
          ? value
          : make_path_patch(base.is_map() ? base.find(key).value_or(Value()) : Value(),
                            path.substr(dot_offset + 1), value);
  return Value({.merge_mode = MergeMode::path_segment,
                .location = value.get_location(),
                .entries = {{key, value.get_location(), child_patch}}});
}

}  // namespace

Value merge_values(const Value& base, const Value& patch) {
  const MergeMode merge_mode = patch.node().merge_mode;
  if (!patch.is_map() || merge_mode == MergeMode::replace) return patch;
  if (merge_mode == MergeMode::by_key && patch.find("extend")) return patch;
  const bool is_implicit_list =
      is_keyed_by_index(patch) && !is_keyed_by_index(base) && !base.items().empty();
  if (is_implicit_list || (base.is_list() && !patch.node().entries.empty())) {
    return merge_list_items(base, patch);
  }
  if (base.is_map()) return merge_map_entries(base, patch);
  if (merge_mode == MergeMode::by_key) return patch;
  return merge_map_entries(Value::of_map({{"extend", base}}, patch.get_location()), patch);
}

Value Value::with(std::string_view path, const Value& value) const {
  const std::size_t segment_count = std::ranges::count(path, '.') + 1;
  if (segment_count > max_value_depth) {
    throw InputError(value.get_location(),
                     std::format("the key path has {} segments; the limit is {}", segment_count,
                                 max_value_depth));
  }
  Node leaf = value.node();
  leaf.merge_mode = MergeMode::replace;
  return merge_values(*this, make_path_patch(*this, path, Value(std::move(leaf))));
}

Value Value::with_override(std::string_view assignment) const {
  const std::string option = std::format("--set {}", assignment);
  const std::size_t equals_offset = assignment.find('=');
  if (equals_offset == std::string_view::npos ||
      trim_whitespace(assignment.substr(equals_offset + 1)).empty()) {
    throw InputError({option}, "expected PATH=VALUE, such as errors.ber=1e-9");
  }
  std::string path(assignment.substr(0, equals_offset));
  std::ranges::replace(path, '[', '.');
  std::erase(path, ']');
  return with(path, parse_inline_yaml(assignment.substr(equals_offset + 1), option));
}

}  // namespace flitwise

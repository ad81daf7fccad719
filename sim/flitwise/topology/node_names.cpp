#include "flitwise/topology/node_names.hpp"

#include <algorithm>
#include <charconv>
#include <cstddef>
#include <cstdint>
#include <format>
#include <optional>
#include <utility>

#include "flitwise/config/input_error.hpp"
#include "flitwise/config/text.hpp"

namespace flitwise {
namespace {

constexpr std::size_t max_node_name_bytes = 256;

[[noreturn]] void throw_name_count_error(const Value& names) {
  names.fail(std::format("the expanded node count exceeds the limit of {}; use smaller ranges",
                         max_nodes));
}

void check_node_name_length(const std::string& name, const Value& pattern) {
  if (name.size() <= max_node_name_bytes) return;
  pattern.fail(
      std::format("node name length ({} bytes) exceeds the limit of {} bytes; use a shorter name",
                  name.size(), max_node_name_bytes));
}

/// Expands a `list` such as "0-2, 7" to decimal strings, preserving zero padding. Returns nullopt
/// if `list` has any other syntax. Errors are reported at the location of `pattern`.
std::optional<std::vector<std::string>> expand_number_list(std::string list, const Value& pattern) {
  std::erase(list, ' ');
  std::vector<std::string> numbers;
  const char* const end = list.data() + list.size();
  for (const char* item = list.data();;) {
    std::uint64_t first = 0;
    auto result = std::from_chars(item, end, first);
    const auto width = *item == '0' ? std::clamp<std::ptrdiff_t>(result.ptr - item, 1, 20) : 1;
    std::uint64_t last = first;
    if (result.ec == std::errc{} && *result.ptr == '-') {
      result = std::from_chars(result.ptr + 1, end, last);
    }
    if (result.ec == std::errc::invalid_argument || (result.ptr != end && *result.ptr != ',')) {
      return std::nullopt;
    }
    if (last < first) {
      pattern.fail(std::format("range [{0}-{1}] is descending; use [{1}-{0}]", first, last));
    }
    if (result.ec != std::errc{} || last - first >= max_nodes - numbers.size()) {
      throw_name_count_error(pattern);
    }
    for (std::uint64_t offset = 0; offset <= last - first; ++offset) {
      numbers.push_back(std::format("{:0{}}", first + offset, width));
    }
    if (result.ptr == end) return numbers;
    item = result.ptr + 1;
  }
}

}  // namespace

std::vector<std::string> expand_name_ranges(const Value& pattern) {
  const std::string& text = pattern.text();
  std::vector<std::string> names{""};
  std::size_t literal_start = 0;
  for (auto open = text.find('['); open != std::string::npos; open = text.find('[', open + 1)) {
    const auto close = text.find_first_of("[]", open + 1);
    if (close == std::string::npos || text[close] != ']') continue;
    const auto numbers = expand_number_list(text.substr(open + 1, close - open - 1), pattern);
    if (!numbers) continue;
    if (names.size() * numbers->size() > max_nodes) throw_name_count_error(pattern);
    std::vector<std::string> expanded_names;
    for (std::string& name : names) {
      name.append(text, literal_start, open - literal_start);
      for (const std::string& number : *numbers) {
        check_node_name_length(expanded_names.emplace_back(name + number), pattern);
      }
    }
    names = std::move(expanded_names);
    literal_start = close + 1;
  }
  for (std::string& name : names) check_node_name_length(name.append(text, literal_start), pattern);
  return names;
}

NodeNames::NodeNames(const std::vector<Node>& nodes) {
  for (const Node& node : nodes) add_name(node.name);
}

bool NodeNames::add_name(const std::string& name) {
  return id_by_name_.try_emplace(name, id_by_name_.size()).second;
}

NodeId NodeNames::resolve_node(const Value& name) const { return get_node_id(name.text(), name); }

std::vector<NodeId> NodeNames::resolve_nodes(const Value& names) const {
  std::vector<NodeId> ids;
  for (const Value& item : names.items()) {
    for (const std::string& name : expand_name_ranges(item)) ids.push_back(get_node_id(name, item));
    if (ids.size() > max_nodes) throw_name_count_error(names);
  }
  if (ids.empty()) names.fail("the node list is empty; specify at least one node");
  return ids;
}

NodeId NodeNames::get_node_id(const std::string& name, const Value& source) const {
  if (const auto entry = id_by_name_.find(name); entry != id_by_name_.end()) return entry->second;
  const std::string lower_case_name = to_lower_case(name);
  if (const auto entry = id_by_name_.find(lower_case_name); entry != id_by_name_.end()) {
    return entry->second;
  }
  std::vector<NodeId> matches;
  for (const auto& [node_name, id] : id_by_name_) {
    if (to_lower_case(node_name) == lower_case_name) matches.push_back(id);
  }
  if (matches.size() == 1) return matches.front();
  std::vector<std::string> node_names(id_by_name_.size());
  for (const auto& [node_name, id] : id_by_name_) node_names[id] = node_name;
  source.fail(
      std::format("unknown node {}{}", quote_text(name), format_suggestion(name, node_names)));
}

}  // namespace flitwise

#include "flitwise/config/input_error.hpp"

#include <algorithm>
#include <cstddef>
#include <format>
#include <numeric>
#include <ranges>
#include <vector>

#include "flitwise/config/text.hpp"

namespace flitwise {
namespace {

std::string format_location_prefix(const SourceLocation& location) {
  if (location.file.empty()) return "";
  if (location.line == 0) return location.file + ": ";
  return std::format("{}:{}:{}: ", location.file, location.line, location.column);
}

/// The restricted Damerau-Levenshtein distance, which counts insertions, deletions, substitutions
/// and transpositions of adjacent characters.
std::size_t compute_edit_distance(std::string_view source, std::string_view target) {
  std::vector<std::size_t> row(target.size() + 1);
  std::ranges::iota(row, 0);
  std::vector<std::size_t> previous_row = row;
  std::vector<std::size_t> second_previous_row = row;
  for (std::size_t i = 1; i <= source.size(); ++i) {
    second_previous_row.swap(previous_row);
    previous_row.swap(row);
    row[0] = i;
    for (std::size_t j = 1; j <= target.size(); ++j) {
      const std::size_t substitution_cost =
          previous_row[j - 1] + (source[i - 1] == target[j - 1] ? 0 : 1);
      row[j] = std::min({previous_row[j] + 1, row[j - 1] + 1, substitution_cost});
      if (i > 1 && j > 1 && source[i - 1] == target[j - 2] && source[i - 2] == target[j - 1]) {
        row[j] = std::min(row[j], second_previous_row[j - 2] + 1);
      }
    }
  }
  return row.back();
}

/// Returns null if no name is within the distance threshold, or if more than two names tie, as
/// "gpu0" to "gpu7" do for an `unknown_name` of "gpu8".
const std::string* find_nearest_name(std::string_view unknown_name,
                                     std::span<const std::string> valid_names) {
  const std::string query = normalize_name(unknown_name.substr(0, 64));
  std::size_t min_distance = std::clamp<std::size_t>((query.size() + 1) / 3, 1, 3) + 1;
  const std::string* nearest_name = nullptr;
  int tie_count = 0;
  for (const std::string& name : valid_names) {
    // A prefix that ends at a hyphen, such as "dgx1" of "dgx1-p100", outranks any misspelling.
    const std::string candidate = normalize_name(name);
    const bool is_prefix =
        candidate.starts_with(query) && candidate.find('-', query.size()) == query.size();
    const std::size_t distance = is_prefix ? 0 : compute_edit_distance(query, candidate);
    if (distance < min_distance) {
      min_distance = distance;
      nearest_name = &name;
      tie_count = 0;
    }
    if (distance == min_distance) ++tie_count;
  }
  return tie_count > 2 ? nullptr : nearest_name;
}

}  // namespace

InputError::InputError(const SourceLocation& location, const std::string& message)
    : std::runtime_error(format_location_prefix(location) + message) {}

void InputOrigin::throw_error(const std::string& message) const {
  throw InputError(location, key_path.empty() ? message : key_path + ": " + message);
}

std::string format_suggestion(std::string_view unknown_name,
                              std::span<const std::string> valid_names) {
  if (valid_names.empty()) return "";
  if (const std::string* nearest_name = find_nearest_name(unknown_name, valid_names)) {
    return std::format("; did you mean {}?", quote_text(*nearest_name));
  }
  constexpr std::size_t max_listed_names = 24;
  std::string suggestion = "; choose from ";
  suggestion.append_range(valid_names | std::views::take(max_listed_names) |
                          std::views::join_with(std::string_view(", ")));
  if (valid_names.size() > max_listed_names)
    suggestion += std::format(" and {} more", valid_names.size() - max_listed_names);
  return suggestion;
}

}  // namespace flitwise

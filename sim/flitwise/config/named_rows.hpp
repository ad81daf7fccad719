#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "flitwise/config/value.hpp"

namespace flitwise {

/// Returns the element of `rows` whose `name` matches `keyword`. Throws InputError with a
/// suggestion if no row matches.
template <typename Row, std::size_t row_count>
const Row& get_row_by_name(const Value& keyword, const Row (&rows)[row_count]) {
  std::vector<std::string> names;
  for (const Row& row : rows) names.emplace_back(row.name);
  return rows[keyword.keyword(names)];
}

}  // namespace flitwise

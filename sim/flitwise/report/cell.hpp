#pragma once

#include <concepts>
#include <cstdint>
#include <optional>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "flitwise/core/units.hpp"

namespace flitwise {

/// One value of a result. An empty cell and a non-finite number are both null in JSON. A `Time` is
/// a number of nanoseconds in JSON and CSV, and has a unit ("3.57 ms") in text and HTML.
struct Cell {
  using List = std::vector<Cell>;
  std::variant<std::monostate, bool, std::int64_t, double, Time, std::string, List> value;

  Cell() = default;
  Cell(bool flag) : value(flag) {}
  template <std::integral Integer>
  Cell(Integer integer) : value(static_cast<std::int64_t>(integer)) {}
  Cell(double number) : value(number) {}
  Cell(Time time) : value(time) {}
  Cell(std::string text) : value(std::move(text)) {}
  Cell(const char* text) : value(std::string(text)) {}
  template <typename T>
  Cell(const std::optional<T>& optional) : Cell(optional ? Cell(*optional) : Cell()) {}
  template <typename T>
  Cell(const std::vector<T>& items) : value(List(items.begin(), items.end())) {}

  bool empty() const { return std::holds_alternative<std::monostate>(value); }
};

/// The number format of text and HTML output. JSON and CSV always contain the unformatted number.
enum class Notation {
  fixed,        ///< `precision` decimal digits (none for an integer), with thousands separators
  significant,  ///< `precision` significant digits: 0.25, 3.1e-12
  percent,      ///< a fraction, formatted as a percentage
  size,         ///< a byte count: "64 MiB"
  duration,     ///< a time in nanoseconds: "3.57 ms"
};

/// The names and number format of a table column or of a single field.
struct Column {
  /// The JSON key and CSV header, with the unit as its suffix. A dot denotes a nested JSON object:
  /// "latency_ns.p99". If `key` is empty, JSON and CSV omit the column.
  std::string key;
  /// The lower-case heading in text and HTML. If `title` is empty, those formats omit the column.
  std::string title;
  std::string unit;
  int precision = 2;
  Notation notation = Notation::fixed;
  /// For an empty cell, JSON omits the key instead of writing null.
  bool is_sparse = false;
  /// `key` comes from user input, so its dots do not denote nested objects.
  bool has_literal_key = false;
};

inline Column make_percent_column(std::string key, std::string title, int precision = 1) {
  return {std::move(key), std::move(title), "", precision, Notation::percent};
}
inline Column make_size_column(std::string key, std::string title) {
  return {std::move(key), std::move(title), "", 0, Notation::size};
}
inline Column make_significant_column(std::string key, std::string title, std::string unit = "") {
  return {std::move(key), std::move(title), std::move(unit), 3, Notation::significant};
}

/// Derives the title, unit and notation from the suffix of `key`: "offered_GBps", "l2_hit_rate".
Column make_column_for_key(const std::string& key);

/// Formats `cell` in the notation of `column`, without `column.unit`. An empty cell is "-".
std::string format_cell(const Cell& cell, const Column& column);
std::string format_cell_with_unit(const Cell& cell, const Column& column);

}  // namespace flitwise

#include "flitwise/report/cell.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <format>

namespace flitwise {
namespace {

std::string insert_thousands_separators(std::string number) {
  const std::size_t first_digit = number.find_first_not_of('-');
  std::size_t group_end = std::min(number.find('.'), number.size());
  for (; group_end > first_digit + 3; group_end -= 3) number.insert(group_end - 3, ",");
  return number;
}

struct CellFormatter {
  const Column& column;

  std::string operator()(std::monostate) const { return "-"; }
  std::string operator()(bool flag) const { return flag ? "yes" : "no"; }
  std::string operator()(Time time) const { return format_time(time); }
  std::string operator()(const std::string& text) const { return text; }

  std::string operator()(std::int64_t integer) const {
    if (column.notation != Notation::fixed) return (*this)(static_cast<double>(integer));
    return insert_thousands_separators(std::to_string(integer));
  }

  std::string operator()(double number) const {
    if (!std::isfinite(number)) return "-";
    switch (column.notation) {
      case Notation::significant:
        return std::format("{:.{}g}", number, column.precision);
      case Notation::percent:
        return std::format("{:.{}f}%", 100 * number, column.precision);
      case Notation::size:
        return format_size(std::llround(number));
      case Notation::duration:
        return format_time(from_seconds(number * 1e-9));
      case Notation::fixed:
        break;
    }
    return insert_thousands_separators(std::format("{:.{}f}", number, column.precision));
  }

  std::string operator()(const Cell::List& items) const {
    std::string text;
    for (const Cell& item : items) text += (text.empty() ? "" : ", ") + format_cell(item, column);
    return items.empty() ? "-" : text;
  }
};

}  // namespace

std::string format_cell(const Cell& cell, const Column& column) {
  return std::visit(CellFormatter{column}, cell.value);
}

std::string format_cell_with_unit(const Cell& cell, const Column& column) {
  return format_cell(cell, column) + (column.unit.empty() ? "" : " " + column.unit);
}

Column make_column_for_key(const std::string& key) {
  // In each rule, `key` is the suffix to match and `title` is its replacement in the title.
  static const std::vector<Column> suffix_rules{make_size_column("_bytes", ""),
                                                {"_ns", "", "", 0, Notation::duration},
                                                {"_GBps", "", "GB/s"},
                                                {"_TFLOPS", "", "TFLOP/s", 1},
                                                {"_flop_per_byte", "", "FLOP/B", 1},
                                                {"_cycles", "", "cycles", 0},
                                                make_percent_column("hit_rate", "hit rate"),
                                                make_percent_column("utilization", "utilization"),
                                                make_percent_column("occupancy", "occupancy")};
  const auto match = std::ranges::find_if(
      suffix_rules, [&](const Column& rule) { return key.ends_with(rule.key); });
  Column column = match == suffix_rules.end() ? Column{} : *match;
  column.title.insert(0, key, 0, key.size() - column.key.size());
  std::ranges::replace(column.title, '_', ' ');
  column.key = key;
  return column;
}

}  // namespace flitwise

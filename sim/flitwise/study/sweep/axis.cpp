#include "flitwise/study/sweep/axis.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <cstdlib>
#include <format>
#include <limits>
#include <map>
#include <ranges>
#include <sstream>
#include <utility>

#include "flitwise/config/text.hpp"

namespace flitwise {
namespace {

/// If `range_start` is set, `value` must have the same dimension. Plain numbers are compatible with
/// sizes.
Quantity read_range_quantity(const Value& value, const std::optional<Quantity>& range_start = {}) {
  const auto quantity = parse_quantity(value);
  if (!quantity) {
    value.fail(
        "expected a number, size, time or rate; use a list, such as [a, b], for other values");
  }
  const bool is_size_and_number = range_start && range_start->unit + quantity->unit == "B";
  if (range_start && range_start->unit != quantity->unit && !is_size_and_number) {
    value.fail(std::format("{} must have the same dimension as `from` ({})",
                           quote_text(value.text()),
                           range_start->unit.empty() ? "dimensionless" : range_start->unit));
  }
  return *quantity;
}

/// The returned text is an input of `compute_study_fingerprint`, so its format must not change.
std::string format_range_value(double amount, const std::string& unit) {
  if (unit == "B") {
    Bytes count = std::llround(amount);
    constexpr std::array size_units{"B", "KiB", "MiB", "GiB", "TiB"};
    std::size_t unit_index = 0;
    for (; count > 0 && count % 1024 == 0 && unit_index + 1 < size_units.size(); ++unit_index) {
      count /= 1024;
    }
    return std::format("{} {}", count, size_units[unit_index]);
  }
  if (unit == "ns") amount = std::round(amount * 1e3) / 1e3;
  return std::format("{:.12g}{}{}", amount, unit.empty() ? "" : " ", unit);
}

/// Rounds `amount` by at most 1% of `spacing`, the distance to the next point: for example,
/// 2.33572146909e-12 becomes 2.34e-12. An `amount` with at most 8 significant digits is unchanged.
double round_to_short_decimal(double amount, double spacing) {
  if (amount <= 0) return amount;
  const auto round_to_digits = [&](int digit_count) {
    return std::strtod(std::format("{:.{}g}", amount, digit_count).c_str(), nullptr);
  };
  if (std::abs(round_to_digits(8) - amount) < 1e-12 * amount) return amount;
  return round_to_digits(3 +
                         std::max(0, static_cast<int>(std::ceil(std::log10(amount / spacing)))));
}

std::vector<Value> expand_range(const Value& range, std::size_t max_value_count) {
  range.allow({"from", "to", "points", "scale", "step", "factor"});
  const Quantity from = read_range_quantity(range.at("from"));
  const Quantity to = read_range_quantity(range.at("to"), from);
  const auto points = range.find("points");
  const auto step = range.find("step");
  const auto factor = range.find("factor");
  const int spacing_key_count = points.has_value() + step.has_value() + factor.has_value();
  if (spacing_key_count != 1) {
    range.fail(
        std::format("expected exactly one of the keys `points`, `step` and `factor`, found {}",
                    spacing_key_count));
  }
  const auto scale = range.find("scale");
  const bool is_log_scale =
      scale ? scale->choice<bool>({{"linear", false}, {"log", true}}) : factor.has_value();
  if (!points && is_log_scale != factor.has_value()) {
    range.fail(
        "`step` requires `scale: linear` and `factor` requires `scale: log`; remove `scale`");
  }
  if (is_log_scale && std::min(from.amount, to.amount) <= 0) {
    range.fail(std::format("`from` ({}) and `to` ({}) must be greater than zero on a log scale",
                           range.at("from").text(), range.at("to").text()));
  }

  // On a log scale, `span` and `stride` are natural logarithms of ratios.
  const double span = is_log_scale ? std::log(to.amount / from.amount) : to.amount - from.amount;
  double stride = 0;
  if (points) {
    const std::int64_t point_count = points->integer(2, static_cast<std::int64_t>(max_value_count));
    stride = span / static_cast<double>(point_count - 1);
  }
  if (step) stride = std::copysign(read_range_quantity(*step, from).amount, span);
  if (factor) stride = std::copysign(std::log(factor->number(1, 1e30)), span);
  if (stride == 0) {
    range.fail(std::format("the increment is zero; {}", step     ? "`step` must be greater than 0"
                                                        : factor ? "`factor` must be greater than 1"
                                                                 : "`from` and `to` must differ"));
  }
  const double last_index = std::floor(span / stride + 1e-9);
  if (last_index >= static_cast<double>(max_value_count)) {
    range.fail(
        std::format("the range has {:.0f} values, which exceeds the limit of {}; increase `{}`",
                    last_index + 1, max_value_count, factor ? "factor" : "step"));
  }

  const std::string unit = std::max(from.unit, to.unit);  // "B" if only one bound has a unit
  std::vector<Value> values;
  for (int i = 0; i <= last_index; ++i) {
    double amount = is_log_scale ? from.amount * std::exp(i * stride) : from.amount + i * stride;
    if (points && unit != "B" && i > 0 && i < last_index) {
      amount = round_to_short_decimal(amount, std::abs(stride) * (is_log_scale ? 2 * amount : 1));
    }
    std::string text = format_range_value(std::max(amount, 0.0), unit);
    if (values.empty() || values.back().text() != text) {
      values.push_back(Value::of_text(std::move(text), range.get_location()));
    }
  }
  return values;
}

/// Formats `value` on one line, in YAML flow style without quoting.
std::string format_flow_style(const Value& value) {
  if (value.is_scalar()) return value.text();
  std::string text;
  const auto append_element = [&](const std::string& element) {
    text += (text.empty() ? "" : ", ") + element;
  };
  if (value.is_list()) {
    for (const Value& item : value.items()) append_element(format_flow_style(item));
    return "[" + text + "]";
  }
  for (const auto& [key, child] : value.entries()) {
    append_element(key + ": " + format_flow_style(child));
  }
  return "{" + text + "}";
}

/// The label of a map is its `name` if that is unique among `values`. Otherwise it consists of the
/// map's first entry and of the entries that are not common to all maps.
std::vector<std::string> make_axis_labels(const std::vector<Value>& values) {
  std::map<std::pair<std::string, std::string>, std::size_t> count_by_entry;
  std::size_t map_count = 0;
  for (const Value& value : values) {
    if (!value.is_map()) continue;
    ++map_count;
    for (const auto& [key, child] : value.entries()) {
      ++count_by_entry[{key, format_flow_style(child)}];
    }
  }
  const auto make_label = [&](const Value& value) {
    if (!value.is_map()) return format_flow_style(value);
    Value::Entries label_entries;
    for (const auto& [key, child] : value.entries()) {
      const std::size_t count = count_by_entry[{key, format_flow_style(child)}];
      if (is_same_name(key, "name") && count == 1) return format_flow_style(child);
      if (label_entries.empty() || count < map_count || map_count == 1) {
        label_entries.emplace_back(key, child);
      }
    }
    return format_flow_style(Value::of_map(std::move(label_entries)));
  };
  return values | std::views::transform(make_label) | std::ranges::to<std::vector>();
}

}  // namespace

std::optional<Quantity> parse_quantity(const Value& value) {
  using Parser = Quantity (*)(const Value&);
  static constexpr Parser parsers[] = {
      [](const Value& input) {
        return Quantity{input.number(0, std::numeric_limits<double>::max())};
      },
      [](const Value& input) { return Quantity{static_cast<double>(input.size()), "B"}; },
      [](const Value& input) { return Quantity{to_ns(input.time()), "ns"}; },
      [](const Value& input) { return Quantity{input.rate().to_GBps(), "GB/s"}; },
  };
  for (const Parser parser : parsers) {
    try {
      return parser(value);
    } catch (const InputError&) {
      continue;
    }
  }
  return std::nullopt;
}

SweepAxis read_sweep_axis(const std::string& paths, const Value& values,
                          std::size_t max_value_count) {
  SweepAxis axis;
  std::istringstream path_stream(paths);
  for (std::string path; std::getline(path_stream, path, ',');) {
    axis.paths.emplace_back(trim_whitespace(path));
  }
  axis.values = values.is_map() ? expand_range(values, max_value_count) : values.items();
  if (axis.paths.empty() || axis.values.empty()) {
    values.fail("a `vary` entry requires a key path and at least one value");
  }
  axis.labels = make_axis_labels(axis.values);
  return axis;
}

}  // namespace flitwise

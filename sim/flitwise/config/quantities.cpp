// The numeric accessors of Value. Quantities are parsed in exact decimal arithmetic, so 12.8 ns is
// exactly 12,800 ps.

#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdint>
#include <format>
#include <initializer_list>
#include <numeric>
#include <optional>
#include <span>
#include <string>
#include <string_view>

#include "flitwise/config/text.hpp"
#include "flitwise/config/value.hpp"

namespace flitwise {
namespace {

using WideInteger = __int128_t;

/// The number `significand` * 10^`exponent`, followed in the input by the text `unit`.
struct Decimal {
  bool is_negative = false;
  WideInteger significand = 0;
  int exponent = 0;
  std::string_view unit;
};

bool has_leading_digit(std::string_view text) {
  return !text.empty() && text[0] >= '0' && text[0] <= '9';
}

bool consume_character(std::string_view& text, char expected) {
  if (!text.starts_with(expected)) return false;
  text.remove_prefix(1);
  return true;
}

/// Removes an optional leading sign from `text`. Returns true if the sign was a minus.
bool consume_sign(std::string_view& text) {
  return !consume_character(text, '+') && consume_character(text, '-');
}

/// Removes a leading exponent such as "e-3" from `text` and returns its value, or 0 if absent.
int consume_exponent(std::string_view& text) {
  std::string_view remaining_text = text;
  if (!consume_character(remaining_text, 'e') && !consume_character(remaining_text, 'E')) return 0;
  const bool is_negative = consume_sign(remaining_text);
  if (!has_leading_digit(remaining_text)) return 0;
  int exponent = 0;
  for (; has_leading_digit(remaining_text); remaining_text.remove_prefix(1)) {
    exponent = std::min(exponent * 10 + (remaining_text[0] - '0'), 9999);
  }
  text = remaining_text;
  return is_negative ? -exponent : exponent;
}

std::optional<Decimal> parse_decimal(std::string_view text) {
  // 20 significant digits represent any 64-bit integer, and their product with a unit factor still
  // fits in 128 bits. Further digits are truncated.
  constexpr WideInteger min_20_digit_value = WideInteger{10'000'000'000} * 1'000'000'000;
  text = trim_whitespace(text);
  Decimal decimal{.is_negative = consume_sign(text)};
  if (!has_leading_digit(text.substr(text.starts_with('.') ? 1 : 0))) return std::nullopt;
  for (const bool is_fraction : {false, true}) {
    if (is_fraction && !consume_character(text, '.')) break;
    for (; has_leading_digit(text); text.remove_prefix(1)) {
      const bool is_significant = decimal.significand < min_20_digit_value;
      if (is_significant) decimal.significand = decimal.significand * 10 + (text[0] - '0');
      decimal.exponent += int{!is_significant} - int{is_fraction};
    }
  }
  decimal.exponent += consume_exponent(text);
  decimal.unit = trim_whitespace(text);
  return decimal;
}

struct RoundedInteger {
  WideInteger value = 0;  ///< a `value` above INT64_MAX is only a lower bound
  bool is_exact = true;
};

/// Multiplies the magnitude of `decimal` by `factor`, and rounds to the nearest integer.
RoundedInteger scale_decimal(const Decimal& decimal, std::int64_t factor) {
  WideInteger value = decimal.significand * factor;
  for (int i = 0; i < decimal.exponent && value <= INT64_MAX; ++i) value *= 10;
  if (decimal.exponent < -38) return {0, value == 0};
  WideInteger divisor = 1;
  for (int i = 0; i > decimal.exponent; --i) divisor *= 10;
  return {(value + divisor / 2) / divisor, value % divisor == 0};
}

struct UnitFactor {
  std::string_view name;  ///< unit name in lower case
  std::int64_t factor;
};

constexpr std::int64_t kilo = 1000, mega = kilo * kilo, giga = mega * kilo, tera = giga * kilo;
constexpr UnitFactor unit_prefixes[] = {{"", 1},           {"k", kilo},       {"m", mega},
                                        {"g", giga},       {"t", tera},       {"p", tera * kilo},
                                        {"ki", 1LL << 10}, {"mi", 1LL << 20}, {"gi", 1LL << 30},
                                        {"ti", 1LL << 40}, {"pi", 1LL << 50}};
constexpr UnitFactor time_units[] = {{"ps", 1},          {"ns", kilo},       {"us", mega},
                                     {"\u00b5s", mega},  {"\u03bcs", mega},  {"ms", giga},
                                     {"s", tera},        {"sec", tera},      {"min", 60 * tera},
                                     {"h", 3600 * tera}, {"d", 86400 * tera}};

std::optional<std::int64_t> find_unit_factor(std::string_view name,
                                             std::span<const UnitFactor> units) {
  const auto match = std::ranges::find(units, name, &UnitFactor::name);
  return match == units.end() ? std::nullopt : std::optional(match->factor);
}

/// The factor of the prefix, if `unit` is an SI or IEC prefix followed by one of `base_units`.
std::optional<std::int64_t> find_prefix_factor(std::string_view unit,
                                               std::initializer_list<std::string_view> base_units) {
  const std::string lower_case_unit = to_lower_case(unit);
  for (const std::string_view base_unit : base_units) {
    if (!lower_case_unit.ends_with(base_unit)) continue;
    const std::string prefix = lower_case_unit.substr(0, unit.size() - base_unit.size());
    if (const auto factor = find_unit_factor(prefix, unit_prefixes)) return factor;
  }
  return std::nullopt;
}

/// A parsed non-negative number with a unit. Error messages show `example` as valid input.
class Quantity {
 public:
  Quantity(const Value& value, std::string_view example) : value_(value), example_(example) {
    const auto decimal = parse_decimal(value.text());
    if (!decimal) throw_input_error(std::format("is not a quantity such as {}", example));
    if (decimal->is_negative) throw_input_error("must not be negative");
    decimal_ = *decimal;
  }

  std::string_view get_unit() const { return decimal_.unit; }

  /// Converts to an integer count of base units. `factor` is the number of base units in
  /// `get_unit()`, or empty if that unit is unknown. `resolution_text` (one base unit) and
  /// `limit_text` (the maximum) appear in error messages.
  RoundedInteger convert_to_base_units(std::optional<std::int64_t> factor,
                                       std::string_view resolution_text,
                                       std::string_view limit_text) const {
    if (!factor) {
      throw_input_error(get_unit().empty()
                            ? std::format("requires a unit, such as {}", example_)
                            : std::format("has an unknown unit; use a form such as {}", example_));
    }
    const RoundedInteger amount = scale_decimal(decimal_, *factor);
    if (amount.value >= never.count())
      throw_input_error(std::format("is too large; the limit is {}", limit_text));
    if (amount.value == 0 && !amount.is_exact)
      throw_input_error(std::format("rounds to zero at the resolution of {}", resolution_text));
    return amount;
  }

  [[noreturn]] void throw_input_error(const std::string& message) const {
    value_.fail(quote_text(value_.text()) + ' ' + message);
  }

 private:
  const Value& value_;
  std::string_view example_;
  Decimal decimal_;
};

std::optional<std::int64_t> find_bytes_per_unit(const Quantity& size) {
  const std::string_view unit = size.get_unit();
  if (unit.empty()) return 1;
  const std::string lower_case_unit = to_lower_case(unit);
  if (unit == "b" || (unit.ends_with('b') && unit != lower_case_unit)) {
    size.throw_input_error("is ambiguous (bits or bytes); write sizes in bytes, with a capital B");
  }
  if (const auto factor = find_prefix_factor(unit, {"b", "byte", "bytes"})) return factor;
  // A prefix without a base unit, as in 8G or 8Gi, is binary. This matches nccl-tests.
  return find_unit_factor(lower_case_unit.ends_with('i') ? lower_case_unit : lower_case_unit + 'i',
                          unit_prefixes);
}

std::optional<std::int64_t> find_bits_per_second_per_unit(const Quantity& rate) {
  const std::string_view unit = rate.get_unit();
  if (const auto factor = find_prefix_factor(unit, {"bit/s", "t/s"})) return factor;
  const auto factor = find_prefix_factor(unit, {"b/s", "bps"});
  if (!factor) return std::nullopt;
  const bool is_ambiguous =
      unit.ends_with("BPS") || (*factor >= mega && unit == to_lower_case(unit));
  if (is_ambiguous)
    rate.throw_input_error("is ambiguous (bits or bytes); write Gb/s for bits or GB/s for bytes");
  return unit[unit.size() - 3] == 'B' ? *factor * 8 : *factor;
}

std::optional<WideInteger> parse_integer(std::string_view text) {
  text = trim_whitespace(text);
  if (text.starts_with("0x") || text.starts_with("0X")) {
    std::uint64_t value = 0;
    const auto [end, error] =
        std::from_chars(text.data() + 2, text.data() + text.size(), value, 16);
    if (error != std::errc{} || end != text.data() + text.size()) return std::nullopt;
    return value;
  }
  const auto decimal = parse_decimal(text);
  if (!decimal || !decimal->unit.empty()) return std::nullopt;
  const RoundedInteger magnitude = scale_decimal(*decimal, 1);
  if (!magnitude.is_exact) return std::nullopt;
  return decimal->is_negative ? -magnitude.value : magnitude.value;
}

}  // namespace

std::int64_t Value::integer(std::int64_t min, std::int64_t max) const {
  const auto value = parse_integer(text());
  if (!value || *value < min || *value > max) {
    fail(std::format("{} must be an integer from {} to {}", quote_text(text()), min, max));
  }
  return static_cast<std::int64_t>(*value);
}

double Value::number(double min, double max) const {
  std::string_view digits = trim_whitespace(text());
  consume_character(digits, '+');
  double value = 0;
  const auto [end, error] = std::from_chars(digits.data(), digits.data() + digits.size(), value);
  const bool is_number =
      error == std::errc{} && end == digits.data() + digits.size() && std::isfinite(value);
  if (!is_number || value < min || value > max) {
    fail(std::format("{} must be a number from {:g} to {:g}", quote_text(text()), min, max));
  }
  return value;
}

Ratio Value::ratio() const {
  const std::size_t slash_offset = text().find('/');
  std::optional<WideInteger> numerator;
  std::optional<WideInteger> denominator = mega;
  if (slash_offset != std::string::npos) {
    numerator = parse_integer(text().substr(0, slash_offset));
    denominator = parse_integer(text().substr(slash_offset + 1));
  } else if (const auto decimal = parse_decimal(text())) {
    if (!decimal->is_negative && decimal->unit.empty())
      numerator = scale_decimal(*decimal, mega).value;
  }
  if (!numerator || !denominator || *numerator < 0 || *denominator <= 0 ||
      std::max(*numerator, *denominator) > INT32_MAX) {
    fail(quote_text(text()) + " is not a ratio such as 128/130 or 0.8");
  }
  const int divisor = std::gcd(static_cast<int>(*numerator), static_cast<int>(*denominator));
  return {static_cast<int>(*numerator) / divisor, static_cast<int>(*denominator) / divisor};
}

Bytes Value::size() const {
  const Quantity size(*this, "256 B or 64 MiB");
  const auto factor = find_bytes_per_unit(size);
  const RoundedInteger bytes = size.convert_to_base_units(factor, "1 B", "4096 PiB");
  if (factor == 1 && !bytes.is_exact) size.throw_input_error("must be an integer number of bytes");
  return static_cast<Bytes>(bytes.value);
}

Time Value::time() const {
  const Quantity time(*this, "50 ns or 1 ms");
  const auto factor = find_unit_factor(to_lower_case(time.get_unit()), time_units);
  return Time{static_cast<std::int64_t>(time.convert_to_base_units(factor, "1 ps", "53 d").value)};
}

Rate Value::rate() const {
  const Quantity rate(*this, "50 GB/s or 20 Gb/s");
  const RoundedInteger bits_per_second =
      rate.convert_to_base_units(find_bits_per_second_per_unit(rate), "1 b/s", "576 PB/s");
  if (bits_per_second.value == 0) rate.throw_input_error("must be greater than zero");
  return {static_cast<std::int64_t>(bits_per_second.value)};
}

double Value::hertz() const {
  const Quantity frequency(*this, "1.48 GHz");
  const RoundedInteger hertz = frequency.convert_to_base_units(
      find_prefix_factor(frequency.get_unit(), {"hz"}), "1 Hz", "4600 PHz");
  if (hertz.value == 0) frequency.throw_input_error("must be greater than zero");
  return static_cast<double>(hertz.value);
}

}  // namespace flitwise

#include "flitwise/report/writers/json_text.hpp"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <format>
#include <string_view>
#include <variant>

#include "flitwise/report/writers/utf8.hpp"

namespace flitwise {
namespace {

/// Escapes only the characters that RFC 8259 requires, with a two-character escape if one exists.
std::string format_json_string(std::string_view text) {
  constexpr std::string_view special_characters = "\"\\\b\f\n\r\t";
  constexpr std::string_view escape_letters = "\"\\bfnrt";
  std::string json = "\"";
  while (!text.empty()) {
    const auto [bytes, code_point] = decode_utf8_sequence(text);
    text.remove_prefix(bytes.size());
    const std::size_t escape_index = special_characters.find(bytes.front());
    if (!code_point) {
      json += "\N{REPLACEMENT CHARACTER}";
    } else if (escape_index != std::string_view::npos) {
      json += {'\\', escape_letters[escape_index]};
    } else if (*code_point < 0x20) {
      json += std::format("\\u{:04x}", static_cast<unsigned>(*code_point));
    } else {
      json += bytes;
    }
  }
  json += '"';
  return json;
}

struct JsonCellFormatter {
  std::string operator()(std::monostate) const { return "null"; }
  std::string operator()(bool flag) const { return flag ? "true" : "false"; }
  std::string operator()(std::int64_t integer) const { return std::to_string(integer); }
  std::string operator()(Time time) const { return (*this)(to_ns(time)); }
  std::string operator()(double number) const {
    return std::isfinite(number) ? format_round_trip(number) : "null";
  }
  std::string operator()(const std::string& text) const { return format_json_string(text); }
  std::string operator()(const Cell::List& items) const {
    std::string json;
    for (const Cell& item : items) json += (json.empty() ? "" : ", ") + format_json_value(item);
    return "[" + json + "]";
  }
};

}  // namespace

std::string format_json_value(const Cell& cell) {
  return std::visit(JsonCellFormatter{}, cell.value);
}

}  // namespace flitwise

#include "flitwise/config/text.hpp"

#include <algorithm>
#include <cstddef>

namespace flitwise {
namespace {

char convert_to_lower_ascii(char c) {
  return c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
}
char normalize_character(char c) { return c == '_' ? '-' : convert_to_lower_ascii(c); }

}  // namespace

std::string to_lower_case(std::string_view text) {
  std::string result(text);
  std::ranges::transform(result, result.begin(), convert_to_lower_ascii);
  return result;
}

std::string_view trim_whitespace(std::string_view text) {
  constexpr std::string_view whitespace = " \t\r\n";
  const std::size_t start = text.find_first_not_of(whitespace);
  if (start == std::string_view::npos) return {};
  return text.substr(start, text.find_last_not_of(whitespace) - start + 1);
}

std::string normalize_name(std::string_view name) {
  std::string result(name);
  std::ranges::transform(result, result.begin(), normalize_character);
  return result;
}

bool is_same_name(std::string_view first, std::string_view second) {
  return std::ranges::equal(first, second, {}, normalize_character, normalize_character);
}

std::string quote_text(std::string_view text) {
  constexpr std::size_t max_length = 100;
  std::string escaped(text.substr(0, max_length));
  std::ranges::replace_if(escaped, [](unsigned char c) { return c < ' '; }, '?');
  for (auto offset = escaped.find(no_break_space); offset != std::string::npos;
       offset = escaped.find(no_break_space, offset)) {
    escaped.replace(offset, no_break_space.size(), "<no-break space>");
  }
  return '"' + escaped + (text.size() > max_length ? "...\"" : "\"");
}

}  // namespace flitwise

#include "flitwise/report/writers/plain_text.hpp"

#include <algorithm>
#include <clocale>
#include <cwchar>
#include <format>
#include <sstream>

#include "flitwise/report/cell.hpp"
#include "flitwise/report/writers/utf8.hpp"

namespace flitwise {
namespace {

/// True for the Unicode embedding, override and isolate controls, which reorder displayed text.
bool is_bidi_control(char32_t code_point) {
  return (code_point >= 0x202a && code_point <= 0x202e) ||
         (code_point >= 0x2066 && code_point <= 0x2069);
}

/// Calls `visitor` with the bytes and the width in columns of each character of `text`. The width
/// of an unprintable character or an ill-formed sequence is -1.
template <typename Visitor>
void visit_characters(std::string_view text, Visitor visitor) {
  // wcwidth depends on the locale, and the output must not.
  static const locale_t utf8_locale = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  const locale_t previous_locale = uselocale(utf8_locale);
  while (!text.empty()) {
    const auto [bytes, code_point] = decode_utf8_sequence(text);
    // wcwidth treats NUL as a printable character of width 0.
    const bool is_rejected = !code_point || *code_point == 0 || is_bidi_control(*code_point);
    visitor(bytes, is_rejected ? -1 : wcwidth(static_cast<wchar_t>(*code_point)));
    text.remove_prefix(bytes.size());
  }
  uselocale(previous_locale);
}

std::string escape_unprintable_except(std::string_view text, std::string_view allowed_character) {
  std::string escaped;
  visit_characters(text, [&](std::string_view bytes, int width) {
    if (width >= 0 || bytes == allowed_character) {
      escaped += bytes;
      return;
    }
    for (const char byte : bytes) escaped += std::format("\\x{:02x}", byte & 0xff);
  });
  return escaped;
}

}  // namespace

std::string escape_unprintable(std::string_view text) {
  return escape_unprintable_except(text, "");
}

std::string escape_unprintable_except_newlines(std::string_view text) {
  return escape_unprintable_except(text, "\n");
}

std::size_t compute_display_width(std::string_view text) {
  std::size_t total_width = 0;
  visit_characters(text, [&](std::string_view, int width) { total_width += std::max(width, 0); });
  return total_width;
}

std::string truncate_text(std::string_view text, std::size_t max_width) {
  if (compute_display_width(text) <= max_width) return std::string(text);
  std::string truncated;
  std::size_t total_width = 0;
  visit_characters(text, [&](std::string_view bytes, int width) {
    total_width += std::max(width, 0);
    if (total_width < max_width) truncated += bytes;
  });
  return truncated + "…";
}

std::string pad_text(const std::string& text, std::size_t width, bool align_right) {
  const std::string padding(width - compute_display_width(text), ' ');
  return align_right ? padding + text : text + padding;
}

std::string wrap_text(const std::string& prefix, const std::string& text, std::size_t line_width) {
  const std::size_t indent = compute_display_width(prefix);
  std::string wrapped = prefix;
  std::size_t column = indent;
  std::istringstream words(text);
  for (std::string word; std::getline(words, word, ' ');) {
    const std::size_t word_width = compute_display_width(word);
    if (column > indent) {
      const bool fits_line = column + 1 + word_width <= line_width;
      wrapped += fits_line ? " " : "\n" + std::string(indent, ' ');
      column = fits_line ? column + 1 : indent;
    }
    wrapped += word;
    column += word_width;
  }
  return wrapped + "\n";
}

std::vector<std::string> split_text_lines(const std::string& text) {
  std::vector<std::string> lines;
  std::istringstream stream(text);
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
  return lines;
}

std::string format_count(std::size_t count, const std::string& noun) {
  return format_cell(count, {}) + " " + noun + (count == 1 ? "" : "s");
}

}  // namespace flitwise

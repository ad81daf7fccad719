#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace flitwise {

inline constexpr std::size_t terminal_width = 100;

/// Replaces each byte of ill-formed UTF-8, control characters and bidirectional overrides with a
/// hexadecimal escape such as "\x1b", so that `text` cannot inject terminal control sequences.
std::string escape_unprintable(std::string_view text);
std::string escape_unprintable_except_newlines(std::string_view text);

/// Returns the width of printable `text` in terminal columns. A combining character has width 0
/// and an East Asian wide character has width 2.
std::size_t compute_display_width(std::string_view text);
/// Truncates printable `text` with an ellipsis to at most `max_width` columns.
std::string truncate_text(std::string_view text, std::size_t max_width);
/// Pads `text` with spaces to `width` columns. `text` must not be wider than `width`.
std::string pad_text(const std::string& text, std::size_t width, bool align_right = false);

/// Returns `prefix` followed by `text`, word-wrapped at `line_width` columns with a hanging indent
/// of the width of `prefix`. The result ends with a newline.
std::string wrap_text(const std::string& prefix, const std::string& text,
                      std::size_t line_width = terminal_width);
/// Splits `text` at newlines. A trailing newline does not produce an empty line.
std::vector<std::string> split_text_lines(const std::string& text);

/// Formats `count` with the singular or plural of `noun`: "1 link", "1,024 links".
std::string format_count(std::size_t count, const std::string& noun);

}  // namespace flitwise

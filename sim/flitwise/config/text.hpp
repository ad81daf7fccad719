#pragma once

#include <string>
#include <string_view>

namespace flitwise {

/// U+00A0 in UTF-8. Text copied from a web page often contains it instead of an ASCII space.
inline constexpr std::string_view no_break_space = "\u00a0";

std::string to_lower_case(std::string_view text);
std::string_view trim_whitespace(std::string_view text);

/// Returns the canonical form for comparing keys, keywords and built-in names: `name` in lower
/// case, with '_' replaced by '-'.
std::string normalize_name(std::string_view name);
bool is_same_name(std::string_view first, std::string_view second);

/// Formats `text` for an error message: double-quoted, truncated to 100 bytes, and with
/// placeholders for control characters and no-break spaces.
std::string quote_text(std::string_view text);

}  // namespace flitwise

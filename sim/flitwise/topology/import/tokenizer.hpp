#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flitwise/config/input_error.hpp"

namespace flitwise {

struct ImportToken {
  std::string text;  ///< Token text in lower case.
  int column = 0;    ///< One-based byte offset in the line.
};

struct TokenizedLine {
  int line_number = 0;
  std::vector<ImportToken> tokens;  ///< The tokens of the line; never empty.

  bool has_token(std::string_view text) const;
  SourceLocation get_location(const std::string& file_name, std::size_t token_index = 0) const {
    return {file_name, line_number, tokens[token_index].column};
  }
};

/// Splits the tool output in `text` into lines of tokens. Discards the formatting that terminals,
/// web pages and Markdown add: ANSI escape sequences, non-ASCII whitespace, table borders,
/// blockquote markers, job launcher prefixes and blank lines.
std::vector<TokenizedLine> tokenize_tool_output(std::string_view text);

/// Parses `token` as `prefix` followed by a non-negative integer: "nv12" with prefix "nv" yields
/// 12. Returns nullopt if `token` has any other form.
std::optional<int> parse_prefixed_integer(std::string_view prefix, std::string_view token);

}  // namespace flitwise

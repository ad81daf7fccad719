#include "flitwise/topology/import/tokenizer.hpp"

#include <algorithm>
#include <cctype>
#include <charconv>
#include <utility>

#include "flitwise/config/text.hpp"

namespace flitwise {
namespace {

bool is_token_character(unsigned char character) {
  return character > ' ' && character < 0x7F && character != '|';
}

std::vector<ImportToken> tokenize_line(std::string_view line) {
  std::vector<ImportToken> tokens;
  for (std::size_t offset = 0; offset < line.size();) {
    if (line[offset] == '\x1b') {
      offset = std::min(line.find_first_not_of("[0123456789;?", offset + 1), line.size()) + 1;
      continue;
    }
    const auto start = line.begin() + offset;
    const std::string_view text(start, std::find_if_not(start, line.end(), is_token_character));
    if (std::ranges::any_of(text, [](unsigned char c) { return std::isalnum(c) != 0; })) {
      tokens.push_back({to_lower_case(text), static_cast<int>(offset) + 1});
    }
    offset += std::max<std::size_t>(text.size(), 1);
  }
  // pdsh, srun and mpirun prefix each line with a host or rank label, such as "node07:".
  const bool has_launcher_prefix =
      tokens.size() > 1 && tokens[0].text.ends_with(':') && !tokens[0].text.starts_with("gpu[");
  if (has_launcher_prefix) tokens.erase(tokens.begin());
  return tokens;
}

}  // namespace

bool TokenizedLine::has_token(std::string_view text) const {
  return std::ranges::contains(tokens, text, &ImportToken::text);
}

std::vector<TokenizedLine> tokenize_tool_output(std::string_view text) {
  std::vector<TokenizedLine> lines;
  for (int line_number = 1; !text.empty(); ++line_number) {
    const std::string_view line = text.substr(0, text.find_first_of("\r\n"));
    if (auto tokens = tokenize_line(line); !tokens.empty()) {
      lines.push_back({line_number, std::move(tokens)});
    }
    text.remove_prefix(line.size());
    if (text.starts_with('\r')) text.remove_prefix(1);
    if (text.starts_with('\n')) text.remove_prefix(1);
  }
  return lines;
}

std::optional<int> parse_prefixed_integer(std::string_view prefix, std::string_view token) {
  if (!token.starts_with(prefix)) return std::nullopt;
  int value = 0;
  const char* token_end = token.data() + token.size();
  const auto [parse_end, error] = std::from_chars(token.data() + prefix.size(), token_end, value);
  if (error != std::errc{} || parse_end != token_end || value < 0) return std::nullopt;
  return value;
}

}  // namespace flitwise

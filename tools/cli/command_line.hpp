#pragma once

#include <string>
#include <variant>
#include <vector>

#include "flitwise/commands/command.hpp"
#include "flitwise/core/log.hpp"

namespace flitwise {

struct ParsedCommand {
  const Command* command = nullptr;
  /// Holds the command's own arguments and the shared options, except --log-level.
  Invocation invocation;
  LogLevel log_level = LogLevel::off;
};

/// Parses `tokens`, which excludes the program name. Returns the command to run, or the text for
/// --help or --version. Throws InputError for a usage error.
std::variant<ParsedCommand, std::string> parse_command_line(std::vector<std::string> tokens);

}  // namespace flitwise

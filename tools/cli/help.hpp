#pragma once

#include <string>
#include <vector>

#include "flitwise/commands/command.hpp"
#include "flitwise/config/input_error.hpp"

namespace flitwise {

/// Returns the options that the front end adds to `command.arguments`.
std::vector<Argument> get_shared_options(const Command& command);

std::string format_program_help();
std::string format_command_help(const Command& command);
/// Returns an error that consists of `message` and the usage line of `command`.
InputError make_usage_error(const Command& command, const std::string& message);

}  // namespace flitwise

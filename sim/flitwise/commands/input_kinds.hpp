#pragma once

#include <optional>
#include <string>

#include "flitwise/commands/command.hpp"

namespace flitwise {

/// True if `content` has a top-level key that identifies a topology.
bool is_topology_definition(const Value& content);

/// For an invocation that failed with an InputError: if the first positional argument is an input
/// of a different command, returns a one-line hint that names that command.
std::optional<std::string> find_wrong_command_hint(const Command& command,
                                                   const Invocation& invocation);

}  // namespace flitwise

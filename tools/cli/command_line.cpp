#include "command_line.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>

#include <algorithm>
#include <format>
#include <ranges>
#include <utility>

#include "help.hpp"

namespace flitwise {
namespace {

const Command* find_command(const std::string& name) {
  const auto command = std::ranges::find(get_commands(), name, &Command::name);
  return command == get_commands().end() ? nullptr : &*command;
}

/// Removes the command name from `tokens` and returns the command. Options may precede the name.
const Command& extract_command(std::vector<std::string>& tokens) {
  const auto name =
      tokens.front().starts_with('-') ? std::ranges::find_if(tokens, find_command) : tokens.begin();
  if (const Command* command = name == tokens.end() ? nullptr : find_command(*name)) {
    tokens.erase(name);
    return *command;
  }
  const std::vector<std::string> known_names(
      std::from_range, get_commands() | std::views::transform(&Command::name));
  throw InputError({"flitwise"}, std::format("unknown command \"{}\"{}", tokens.front(),
                                             format_suggestion(tokens.front(), known_names)));
}

CLI::Option* register_argument(CLI::App& app, const Argument& argument) {
  if (argument.is_flag()) return app.add_flag(argument.names)->disable_flag_override();
  CLI::Option* option = app.add_option(argument.names);
  if (!argument.is_repeatable) return option->take_last();
  if (argument.is_positional()) option->expected(1, -1)->allow_extra_args();
  return option->take_all();
}

[[noreturn]] void reject_token(const Command& command, const std::vector<Argument>& arguments,
                               const std::string& token) {
  if (!token.starts_with('-')) {
    throw make_usage_error(command, "unexpected argument \"" + token + "\"");
  }
  std::vector<std::string> known_options;
  for (const Argument& argument : arguments) {
    if (!argument.is_positional()) known_options.push_back(argument.get_label());
  }
  const std::string name = token.substr(0, token.find('='));
  throw make_usage_error(command,
                         "unknown option " + name + format_suggestion(name, known_options));
}

Invocation parse_arguments(const Command& command, const std::vector<std::string>& tokens) {
  std::vector<Argument> arguments = command.arguments;
  arguments.append_range(get_shared_options(command));
  CLI::App app;
  app.set_help_flag();
  app.allow_extras();
  std::vector<CLI::Option*> options;
  options.reserve(arguments.size());
  for (const Argument& argument : arguments) options.push_back(register_argument(app, argument));
  try {
    // CLI11 expects the tokens in reverse order.
    app.parse(std::vector(tokens.rbegin(), tokens.rend()));
  } catch (const CLI::ParseError& error) {
    throw make_usage_error(command, error.what());
  }
  for (const std::string& token : app.remaining()) {
    if (token != "--") reject_token(command, arguments, token);
  }

  Invocation invocation;
  for (const auto& [argument, option] : std::views::zip(arguments, options)) {
    std::vector<std::string> texts = option->results();
    if (texts.empty() && argument.is_required) {
      throw make_usage_error(command, "required argument " + argument.get_label() + " is missing");
    }
    if (texts.empty() && !argument.default_value.empty()) texts = {argument.default_value};
    if (argument.get_key() == "set") invocation.overrides = texts;
    for (const std::string& text : texts) {
      invocation.values[argument.get_key()].push_back(Value::of_text(text, {argument.get_label()}));
    }
  }
  return invocation;
}

/// Removes --log-level from `invocation` and returns its value.
LogLevel extract_log_level(Invocation& invocation) {
  const Value level = invocation.get_value("log-level");
  invocation.values.erase("log-level");
  return level.choice<LogLevel>(
      {{"off", LogLevel::off}, {"info", LogLevel::info}, {"debug", LogLevel::debug}});
}

}  // namespace

std::variant<ParsedCommand, std::string> parse_command_line(std::vector<std::string> tokens) {
  if (tokens.empty()) throw InputError(format_program_help());
  if (tokens.front() == "help") tokens.front() = "--help";
  if (std::erase(tokens, "--version") > 0) return "flitwise " + get_version() + "\n";
  if (std::erase(tokens, "--help") + std::erase(tokens, "-h") > 0) {
    return tokens.empty() ? format_program_help() : format_command_help(extract_command(tokens));
  }
  const Command& command = extract_command(tokens);
  Invocation invocation = parse_arguments(command, tokens);
  const LogLevel log_level = extract_log_level(invocation);
  return ParsedCommand{&command, std::move(invocation), log_level};
}

}  // namespace flitwise

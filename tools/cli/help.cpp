#include "help.hpp"

#include <cstddef>
#include <format>
#include <ranges>

#include "flitwise/report/writers/plain_text.hpp"

namespace flitwise {
namespace {

/// Returns "LOG..." for a repeatable positional argument, or "-j, --jobs N" for an option.
std::string format_argument_syntax(const Argument& argument) {
  if (argument.is_positional()) return argument.get_label() + (argument.is_repeatable ? "..." : "");
  std::string names = argument.names;
  if (const std::size_t comma = names.find(','); comma != std::string::npos) {
    names.insert(comma + 1, " ");
  }
  return argument.placeholder.empty() ? names : names + " " + argument.placeholder;
}

std::string format_usage_line(const Command& command) {
  std::string line = "Usage: flitwise " + command.name;
  for (const Argument& argument : command.arguments) {
    if (argument.is_positional()) {
      const std::string syntax = format_argument_syntax(argument);
      line += argument.is_required ? " " + syntax : " [" + syntax + "]";
    } else if (argument.is_required) {
      line += " " + argument.get_label() + " " + argument.placeholder;
    }
  }
  return line + " [options]";
}

/// If `name` does not fit in `name_width` columns, `description` starts on the next line.
std::string format_help_entry(const std::string& name, const std::string& description,
                              std::size_t name_width) {
  if (name.size() + 2 > name_width) {
    return "  " + name + "\n" + format_help_entry("", description, name_width);
  }
  return wrap_text(std::format("  {:{}}", name, name_width), description);
}

std::string format_help_section(const std::string& title, const std::vector<Argument>& arguments) {
  std::string text;
  for (const Argument& argument : arguments) {
    const std::string default_suffix =
        argument.default_value.empty() ? "" : " (default: " + argument.default_value + ")";
    text += format_help_entry(format_argument_syntax(argument), argument.help + default_suffix, 28);
  }
  return text.empty() ? "" : "\n" + title + ":\n" + text;
}

}  // namespace

std::vector<Argument> get_shared_options(const Command& command) {
  std::vector<Argument> options{
      {"--format", "table|json|csv", "Format of standard output", "table"},
      {"--table", "KEY", "JSON key of the table to print as CSV (default: the first table)"},
      {"--report", "F.html", "Also write an HTML report with charts and all parameters"},
      {"--charts", "DIR", "Also write each chart to this directory as an SVG file"},
      {"--log-level", "LEVEL", "Diagnostic log on standard error: off, info or debug", "off"},
      {"-q,--quiet", "", "Suppress progress, status and wall time on standard error"}};
  if (command.accepts_overrides) {
    options.insert(options.begin(), {.names = "--set",
                                     .placeholder = "PATH=VALUE",
                                     .help = "Override a key of the input; repeatable",
                                     .is_repeatable = true});
  }
  return options;
}

std::string format_program_help() {
  std::string text =
      "flitwise simulates NVLink and multi-GPU machines, from flits to collectives.\n\n"
      "Usage: flitwise COMMAND [arguments] [options]\n\nCommands:\n";
  for (const Command& command : get_commands()) {
    text += format_help_entry(command.name, command.summary, 12);
  }
  text += "\nExamples:\n";
  for (const Command& command : get_commands() | std::views::take(5)) {
    text += "  " + command.examples.front() + "\n";
  }
  return text +
         "\n`flitwise COMMAND --help` lists a command's options; `--version` prints the version.\n"
         "Exit status: 0 success, 1 internal error, 2 invalid input, 3 simulation did not "
         "finish.\n";
}

std::string format_command_help(const Command& command) {
  std::string text = wrap_text("", command.summary + ".") + "\n" + format_usage_line(command) +
                     "\n" + format_help_section("Arguments", command.arguments) +
                     format_help_section("Shared options", get_shared_options(command)) +
                     "\nExamples:\n";
  for (const std::string& example : command.examples) text += "  " + example + "\n";
  return text;
}

InputError make_usage_error(const Command& command, const std::string& message) {
  return {{"flitwise " + command.name},
          std::format("{}\n{}\nSee `flitwise {} --help`.", message, format_usage_line(command),
                      command.name)};
}

}  // namespace flitwise

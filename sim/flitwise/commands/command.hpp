#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "flitwise/config/value.hpp"
#include "flitwise/report/document.hpp"

namespace flitwise {

struct Progress;

/// The declaration of a positional argument or an option.
struct Argument {
  /// "scenario" declares a positional argument; "--seed" and "-b,--min-bytes" declare options.
  std::string names;
  /// The name of the value in the help text, such as "SIZE". An option without one is a flag.
  std::string placeholder;
  std::string help;
  std::string default_value;  ///< empty if the argument has no default
  bool is_required = false;
  bool is_repeatable = false;

  /// Returns the key in `Invocation::values`: the last name without its dashes ("min-bytes").
  std::string get_key() const;
  /// Returns the name that error messages use: "--min-bytes", "SCENARIO".
  std::string get_label() const;
  bool is_positional() const { return !names.starts_with('-'); }
  bool is_flag() const { return !is_positional() && placeholder.empty(); }
};

/// The arguments and callbacks of one call of a command, from the command line or from Python.
struct Invocation {
  /// Keyed by `Argument::get_key`. Includes default values; a flag is present only if it was
  /// passed. The source location of each value is its option, so errors from `Value` name that
  /// option.
  std::map<std::string, std::vector<Value>> values;
  std::vector<std::string> overrides;  ///< the "PATH=VALUE" of each --set option
  bool charts_requested = false;       ///< if false, the command may skip expensive charts

  /// Progress callback, invoked frequently and from any thread; it may throw to cancel the command.
  /// A `total_count` of 0 means unknown; otherwise the console also estimates the remaining time.
  std::function<void(std::size_t done_count, std::size_t total_count, const std::string& label)>
      report_progress = [](std::size_t, std::size_t, const std::string&) {};
  /// Warning callback, callable from any thread.
  std::function<void(const std::string&)> report_warning = [](const std::string&) {};
  /// For status messages that are not part of the result, such as the path of a written file.
  std::function<void(const std::string&)> report_status = [](const std::string&) {};

  bool has_value(const std::string& key) const { return values.contains(key); }
  /// Returns the last value of the argument `key`, if it has one.
  std::optional<Value> find_value(const std::string& key) const;
  /// As `find_value`, for an argument that is required or has a default.
  Value get_value(const std::string& key) const;
  /// Returns all values of a repeatable argument, in command-line order.
  std::vector<Value> get_values(const std::string& key) const;

  /// Returns `input` with all `overrides` applied.
  Value apply_overrides(Value input) const;
  /// Loads the YAML file that the argument `key` names, and applies all `overrides`.
  Value load_input(const std::string& key) const;
  /// Returns a `ProgressHook` for `simulate` that forwards to `report_progress`.
  std::function<void(const Progress&)> make_progress_hook() const;
};

/// The declaration of a command. The front end adds the shared options, such as --format and --set.
struct Command {
  std::string name;
  std::string summary;                ///< one line, without a trailing period
  std::vector<std::string> examples;  ///< complete command lines
  std::vector<Argument> arguments;
  Document (*handler)(const Invocation& invocation) = nullptr;
  bool accepts_overrides = true;  ///< false if the command has no input that --set could modify
};

/// Returns all commands, in the order of the help text.
const std::vector<Command>& get_commands();

std::string get_version();

}  // namespace flitwise

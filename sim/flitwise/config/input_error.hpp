#pragma once

#include <span>
#include <stdexcept>
#include <string>
#include <string_view>

namespace flitwise {

/// A position in the input. `line` and `column` are 1-based; 0 means unknown.
struct SourceLocation {
  std::string file;  ///< a file path, or a command-line option such as "--set errors.ber=x"
  int line = 0;
  int column = 0;
};

/// Invalid user input (exit status 2). The message format is "file:line:column: problem; remedy".
class InputError : public std::runtime_error {
 public:
  explicit InputError(const std::string& message) : std::runtime_error(message) {}
  InputError(const SourceLocation& location, const std::string& message);
};

/// The location and key path of an input value. A typed struct keeps it to report an error that is
/// detected after parsing.
struct InputOrigin {
  SourceLocation location;
  std::string key_path;  ///< such as "links.2.latency"; empty if the value is not from a file

  /// Throws InputError with `message`, prefixed by `location` and `key_path`.
  [[noreturn]] void throw_error(const std::string& message) const;
};

/// Returns an error message suffix: `; did you mean "x"?` if `unknown_name` is within a small edit
/// distance of one of `valid_names`, and otherwise `; choose from a, b, c`, truncated to 24 names.
std::string format_suggestion(std::string_view unknown_name,
                              std::span<const std::string> valid_names);

}  // namespace flitwise

#pragma once

#include <format>
#include <string_view>
#include <utility>

namespace flitwise {

/// `info` logs faults, reroutes and fidelity choices. `debug` adds fast-forward jumps.
enum class LogLevel { debug, info, off };

/// Sets the process-wide level of the diagnostic log on standard error. The default is `off`.
void set_log_level(LogLevel level);
bool is_log_enabled(LogLevel level);
/// Writes `message` as one line if `level` is enabled. Thread-safe.
void write_log(LogLevel level, std::string_view message);

/// Formats and writes one line if `level` is enabled. Logging never changes a result.
template <typename... Args>
void log_message(LogLevel level, std::format_string<Args...> format, Args&&... args) {
  if (is_log_enabled(level)) write_log(level, std::format(format, std::forward<Args>(args)...));
}

}  // namespace flitwise

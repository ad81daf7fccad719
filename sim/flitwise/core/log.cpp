#include "flitwise/core/log.hpp"

#include <spdlog/logger.h>
#include <spdlog/sinks/stdout_sinks.h>

#include <memory>

namespace flitwise {
namespace {

spdlog::level::level_enum convert_to_spdlog_level(LogLevel level) {
  if (level == LogLevel::off) return spdlog::level::off;
  return level == LogLevel::debug ? spdlog::level::debug : spdlog::level::info;
}

/// The logger is not in spdlog's registry, so it is independent of an embedding program's loggers.
spdlog::logger& get_logger() {
  static spdlog::logger logger = [] {
    spdlog::logger new_logger("flitwise", std::make_shared<spdlog::sinks::stderr_sink_mt>());
    new_logger.set_pattern("%l: %v");
    new_logger.set_level(spdlog::level::off);
    return new_logger;
  }();
  return logger;
}

}  // namespace

void set_log_level(LogLevel level) { get_logger().set_level(convert_to_spdlog_level(level)); }

bool is_log_enabled(LogLevel level) {
  return get_logger().should_log(convert_to_spdlog_level(level));
}

void write_log(LogLevel level, std::string_view message) {
  get_logger().log(convert_to_spdlog_level(level),
                   spdlog::string_view_t(message.data(), message.size()));
}

}  // namespace flitwise

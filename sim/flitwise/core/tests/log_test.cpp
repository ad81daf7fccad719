#include "flitwise/core/log.hpp"

#include <gtest/gtest.h>

#include <format>
#include <string>

namespace flitwise {
namespace {

/// A log argument that counts how often it is formatted.
struct FormatCounter {
  int* call_count;
};

}  // namespace
}  // namespace flitwise

template <>
struct std::formatter<flitwise::FormatCounter> : std::formatter<int> {
  auto format(const flitwise::FormatCounter& counter, std::format_context& context) const {
    return std::formatter<int>::format(++*counter.call_count, context);
  }
};

namespace flitwise {
namespace {

/// Returns what `action` writes to standard error at `level`, and resets the level to `off`.
template <typename Callable>
std::string capture_log(LogLevel level, const Callable& action) {
  set_log_level(level);
  testing::internal::CaptureStderr();
  action();
  set_log_level(LogLevel::off);
  return testing::internal::GetCapturedStderr();
}

void log_at_each_level() {
  log_message(LogLevel::debug, "skipped {} periods", 12);
  log_message(LogLevel::info, "link {} failed", "gpu0-gpu1");
}

TEST(Log, IsDisabledByDefault) {
  EXPECT_FALSE(is_log_enabled(LogLevel::debug));
  EXPECT_FALSE(is_log_enabled(LogLevel::info));
}

TEST(Log, LevelFiltersMessagesOnStandardError) {
  EXPECT_EQ(capture_log(LogLevel::off, log_at_each_level), "");
  EXPECT_EQ(capture_log(LogLevel::info, log_at_each_level), "info: link gpu0-gpu1 failed\n");
  EXPECT_EQ(capture_log(LogLevel::debug, log_at_each_level),
            "debug: skipped 12 periods\ninfo: link gpu0-gpu1 failed\n");
}

TEST(Log, WritesMessageWithoutInterpretingFormatCharacters) {
  EXPECT_EQ(capture_log(LogLevel::info, [] { write_log(LogLevel::info, "{} %v"); }),
            "info: {} %v\n");
}

TEST(Log, DisabledLevelDoesNotFormatArguments) {
  int call_count = 0;
  const auto log_counter = [&] { log_message(LogLevel::debug, "{}", FormatCounter{&call_count}); };
  EXPECT_EQ(capture_log(LogLevel::info, log_counter), "");
  EXPECT_EQ(call_count, 0);
  EXPECT_EQ(capture_log(LogLevel::debug, log_counter), "debug: 1\n");
}

}  // namespace
}  // namespace flitwise

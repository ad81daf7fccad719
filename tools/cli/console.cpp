#include "console.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>
#include <cstdio>
#include <format>
#include <utility>

#include "flitwise/core/log.hpp"
#include "flitwise/report/writers/plain_text.hpp"

namespace flitwise {
namespace {

constexpr const char* erase_line_sequence = "\r\x1b[K";

/// Uses a single write, so that the lines of concurrent processes do not interleave. A closed or
/// full standard error is ignored, because it must not change the exit status.
void write_to_stderr(const std::string& text) { std::fwrite(text.data(), 1, text.size(), stderr); }

}  // namespace

Console::Console()
    : is_terminal_(isatty(STDERR_FILENO) == 1), next_progress_seconds_(is_terminal_ ? 0.5 : 2) {}

void Console::enable_quiet_mode() {
  const std::scoped_lock lock(mutex_);
  is_quiet_ = true;
}

void Console::print_status(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  if (!is_quiet_) write_message(message);
}

void Console::print_warning(const std::string& message) { print_error("warning: " + message); }

void Console::print_error(const std::string& message) {
  const std::scoped_lock lock(mutex_);
  write_message(message);
}

void Console::print_progress(std::size_t done_count, std::size_t total_count,
                             const std::string& label) {
  const std::scoped_lock lock(mutex_);
  if (is_quiet_) return;
  const double elapsed_seconds = get_elapsed_seconds();
  if (total_count > 0 && (label != phase_start_.label || done_count < phase_start_.done_count)) {
    phase_start_ = {label, done_count, elapsed_seconds};
  }
  if (elapsed_seconds < next_progress_seconds_) return;
  // An overwritable line has no newline, so a log message would be appended to it.
  const bool can_overwrite = is_terminal_ && !is_log_enabled(LogLevel::info);
  // The interval between separate lines grows with the elapsed time, to keep log files short.
  next_progress_seconds_ =
      elapsed_seconds + (can_overwrite ? 0.1 : std::clamp(elapsed_seconds / 10, 5.0, 600.0));
  const std::string line = escape_unprintable(
      total_count == 0
          ? label
          : std::format("{} of {} {}{}", done_count, total_count, label,
                        format_remaining_time(done_count, total_count, elapsed_seconds)));
  write_to_stderr(can_overwrite ? erase_line_sequence + truncate_text(line, 79) : line + "\n");
  is_progress_visible_ = can_overwrite;
}

void Console::clear_progress() {
  const std::scoped_lock lock(mutex_);
  erase_progress_line();
}

double Console::get_elapsed_seconds() const {
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start_time_).count();
}

void Console::write_message(const std::string& message) {
  erase_progress_line();
  write_to_stderr(escape_unprintable_except_newlines(message) +
                  (message.ends_with('\n') ? "" : "\n"));
}

void Console::erase_progress_line() {
  if (std::exchange(is_progress_visible_, false)) write_to_stderr(erase_line_sequence);
}

std::string Console::format_remaining_time(std::size_t done_count, std::size_t total_count,
                                           double elapsed_seconds) const {
  if (done_count <= phase_start_.done_count || done_count >= total_count) return "";
  const double seconds = (elapsed_seconds - phase_start_.elapsed_seconds) *
                         static_cast<double>(total_count - done_count) /
                         static_cast<double>(done_count - phase_start_.done_count);
  if (seconds < 120) return std::format(", about {:.0f} s left", std::ceil(seconds));
  return seconds < 7200 ? std::format(", about {:.0f} min left", seconds / 60)
                        : std::format(", about {:.1f} h left", seconds / 3600);
}

}  // namespace flitwise

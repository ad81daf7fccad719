#pragma once

#include <chrono>
#include <cstddef>
#include <mutex>
#include <string>

namespace flitwise {

/// Writes messages and progress to standard error. Thread-safe. Write errors are ignored.
class Console {
 public:
  Console();

  /// Suppresses status messages and progress. Warnings and errors are still printed.
  void enable_quiet_mode();
  void print_status(const std::string& message);
  void print_warning(const std::string& message);
  void print_error(const std::string& message);
  /// Rate-limited. On a terminal, each update overwrites the previous one; otherwise each update is
  /// a new line and the interval is longer. If `total_count` is 0, only `label` is printed.
  void print_progress(std::size_t done_count, std::size_t total_count, const std::string& label);
  /// Erases the progress line from the terminal.
  void clear_progress();
  double get_elapsed_seconds() const;

 private:
  /// The first progress sample of a phase. A command may have several consecutive phases.
  struct PhaseStart {
    std::string label;
    std::size_t done_count = 0;
    double elapsed_seconds = 0;
  };

  // The next three methods require that `mutex_` is locked.
  void write_message(const std::string& message);
  void erase_progress_line();
  std::string format_remaining_time(std::size_t done_count, std::size_t total_count,
                                    double elapsed_seconds) const;

  const bool is_terminal_;
  const std::chrono::steady_clock::time_point start_time_ = std::chrono::steady_clock::now();
  std::mutex mutex_;  ///< guards the members below and serializes the writes
  double next_progress_seconds_;
  bool is_quiet_ = false;
  bool is_progress_visible_ = false;
  PhaseStart phase_start_;
};

}  // namespace flitwise

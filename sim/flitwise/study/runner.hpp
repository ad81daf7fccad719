#pragma once

#include <atomic>
#include <cstddef>
#include <functional>
#include <string>

#include "flitwise/study/simulation.hpp"

namespace flitwise {

/// Runs independent jobs on worker threads. Results do not depend on the thread count.
class Runner {
 public:
  /// Called frequently, from any worker thread. Throwing from the callback cancels the batch.
  using ProgressCallback = std::function<void(std::size_t completed_count, std::size_t job_count,
                                              const std::string& label)>;

  /// Uses one thread per CPU in the process's affinity mask, limited to `max_thread_count` unless
  /// that is 0.
  explicit Runner(int max_thread_count = 0, ProgressCallback progress_callback = {});

  int get_thread_count() const { return thread_count_; }
  /// Calls `job` with each index in [0, `job_count`), dispatched in ascending order. `label` names
  /// the jobs in progress reports. After a job throws, no further job starts, and the exception
  /// with the lowest job index is rethrown.
  void run_jobs(std::size_t job_count, const std::string& label,
                const std::function<void(std::size_t)>& job);
  /// Calls `simulate`, and invokes the progress callback periodically until it returns.
  RunResult run_scenario(Scenario scenario) const;

 private:
  void report_progress(const std::string& stage = {}) const;

  int thread_count_;
  ProgressCallback progress_callback_;
  std::string label_;
  std::size_t job_count_ = 0;
  std::atomic<std::size_t> completed_count_ = 0;
};

}  // namespace flitwise

#include "flitwise/study/runner.hpp"

#include <sched.h>

#include <algorithm>
#include <array>
#include <exception>
#include <map>
#include <mutex>
#include <thread>
#include <utility>
#include <vector>

#include "flitwise/config/file_access.hpp"

namespace flitwise {
namespace {

/// The size of the process's CPU affinity mask, which Slurm and `taskset` restrict.
int count_available_cpus() {
  // 16 sets hold 16,384 CPUs, which exceeds the kernel's limit.
  std::array<cpu_set_t, 16> mask{};
  sched_getaffinity(0, sizeof mask, mask.data());
  return std::max(CPU_COUNT_S(sizeof mask, mask.data()), 1);
}

}  // namespace

Runner::Runner(int max_thread_count, ProgressCallback progress_callback)
    : thread_count_(count_available_cpus()), progress_callback_(std::move(progress_callback)) {
  if (max_thread_count > 0) thread_count_ = std::min(thread_count_, max_thread_count);
}

void Runner::run_jobs(std::size_t job_count, const std::string& label,
                      const std::function<void(std::size_t)>& job) {
  label_ = label;
  job_count_ = job_count;
  completed_count_ = 0;
  report_progress();
  std::atomic<std::size_t> next_index = 0;
  std::mutex exceptions_mutex;
  std::map<std::size_t, std::exception_ptr> exceptions;
  const auto file_registry = FileAccessScope::get_current_registry();
  const auto run_worker = [&] {
    const FileAccessScope file_scope(file_registry);
    for (std::size_t index = next_index++; index < job_count; index = next_index++) {
      try {
        job(index);
        ++completed_count_;
        report_progress();
      } catch (...) {
        next_index = job_count;
        const std::lock_guard lock(exceptions_mutex);
        exceptions[index] = std::current_exception();
      }
    }
  };
  // The calling thread is also a worker.
  std::vector<std::jthread> threads;
  while (threads.size() + 1 < std::min<std::size_t>(thread_count_, job_count)) {
    threads.emplace_back(run_worker);
  }
  run_worker();
  threads.clear();
  if (!exceptions.empty()) std::rethrow_exception(exceptions.begin()->second);
}

RunResult Runner::run_scenario(Scenario scenario) const {
  return simulate(std::move(scenario),
                  [this](const Progress& progress) { report_progress(progress.stage); });
}

void Runner::report_progress(const std::string& stage) const {
  if (!progress_callback_) return;
  progress_callback_(completed_count_, job_count_, stage.empty() ? label_ : label_ + "; " + stage);
}

}  // namespace flitwise

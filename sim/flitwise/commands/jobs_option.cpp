#include "flitwise/commands/jobs_option.hpp"

namespace flitwise {

Argument make_jobs_option() {
  return {"-j,--jobs", "N", "Number of worker threads (default: one per core)"};
}

Runner make_command_runner(const Invocation& invocation) {
  const auto jobs = invocation.find_value("jobs");
  return Runner(jobs ? static_cast<int>(jobs->integer(1, 100'000)) : 0, invocation.report_progress);
}

}  // namespace flitwise

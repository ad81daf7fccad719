#pragma once

#include "flitwise/commands/command.hpp"
#include "flitwise/study/runner.hpp"

namespace flitwise {

/// Declares the option -j,--jobs.
Argument make_jobs_option();
/// Returns a runner with the thread count of --jobs, which defaults to the number of cores.
Runner make_command_runner(const Invocation& invocation);

}  // namespace flitwise

#pragma once

#include <filesystem>
#include <optional>
#include <vector>

#include "flitwise/collective/collective.hpp"
#include "flitwise/config/input_error.hpp"
#include "flitwise/core/units.hpp"

namespace flitwise {

/// One run of nccl-tests or rccl-tests.
struct LoggedRun {
  struct Row {
    Bytes size = 0;
    Time time{};  ///< time in the log's out-of-place columns
  };

  SourceLocation location;  ///< source location of the run's first row
  Collective kind = Collective::all_reduce;
  int rank_count = 0;
  int host_count = 1;  ///< distinct host names in the "Rank" lines
  LaunchMode launch = LaunchMode::per_gpu;
  std::vector<Row> rows;  ///< excludes rows of size 0
};

/// User-supplied values for logs that omit them.
struct LogHints {
  std::optional<Collective> kind;  ///< used if the log does not determine the collective
  std::optional<int> rank_count;   ///< overrides the rank count in the log
};

/// Parses every run in `file`. Throws InputError if there is none, or if a run's collective or rank
/// count cannot be determined.
std::vector<LoggedRun> read_benchmark_log(const std::filesystem::path& file,
                                          const LogHints& hints = {});

}  // namespace flitwise

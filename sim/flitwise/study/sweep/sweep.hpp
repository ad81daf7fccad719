#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <memory>
#include <string>
#include <vector>

#include "flitwise/study/run_summary.hpp"
#include "flitwise/study/runner.hpp"
#include "flitwise/study/sweep/shard.hpp"
#include "flitwise/study/sweep/study.hpp"

namespace flitwise {

/// The per-process parameters of a sweep.
struct SweepTask {
  std::filesystem::path output_directory;
  Shard shard;
  std::string version;  ///< the flitwise version to record in a new `output_directory`
};

struct SweepResult {
  Study study;
  std::shared_ptr<const Machine> first_machine;  ///< machine of point 0
  std::uint64_t first_seed = 1;                  ///< first seed of point 0
  std::string creator_version;         ///< the flitwise version that created the output directory
  std::size_t executed_run_count = 0;  ///< excludes runs that were already stored
  std::size_t missing_run_count = 0;   ///< runs that other shards have not stored yet
  std::vector<SeedSummary> points;     ///< empty unless `missing_run_count` is 0
};

/// Validates every point of `study`, then executes and stores each run of `task.shard` that is
/// missing from `task.output_directory`.
SweepResult run_sweep(const Study& study, const SweepTask& task, Runner& runner);

}  // namespace flitwise

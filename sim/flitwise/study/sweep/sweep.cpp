#include "flitwise/study/sweep/sweep.hpp"

#include <algorithm>
#include <format>
#include <map>
#include <mutex>
#include <numeric>
#include <optional>
#include <utility>

#include "flitwise/study/sweep/fingerprint.hpp"
#include "flitwise/study/sweep/output_directory.hpp"

namespace flitwise {
namespace {

/// Returns all point indices of `study`, stably sorted by machine index.
std::vector<std::size_t> sort_points_by_machine(const Study& study) {
  std::vector<std::size_t> points(study.point_count);
  std::ranges::iota(points, 0UZ);
  std::vector<std::size_t> machine_indices(study.point_count);
  for (const std::size_t point : points) machine_indices[point] = study.get_machine_index(point);
  std::ranges::stable_sort(points, {}, [&](std::size_t point) { return machine_indices[point]; });
  return points;
}

/// A thread-safe reader of a study's points, with a cache of machines. If points are read in the
/// order of `sort_points_by_machine`, one cache entry per thread suffices to build each machine
/// once.
class PointReader {
 public:
  PointReader(const Study& study, int cache_capacity)
      : study_(study), cache_capacity_(cache_capacity) {}

  Scenario read_point(std::size_t point_index) {
    const Value definition = study_.get_scenario(point_index);
    const std::shared_ptr<CacheEntry> entry =
        get_cache_entry(study_.get_machine_index(point_index));
    std::unique_lock lock(entry->mutex);
    if (!entry->machine) entry->machine = read_machine(get_scenario_topology(definition));
    lock.unlock();
    return read_scenario(definition, entry->machine);
  }

 private:
  struct CacheEntry {
    std::mutex mutex;
    std::shared_ptr<const Machine> machine;
  };

  /// Inserts an empty entry on a miss, and evicts the lowest machine index if the cache overflows.
  std::shared_ptr<CacheEntry> get_cache_entry(std::size_t machine_index) {
    const std::lock_guard lock(cache_mutex_);
    std::shared_ptr<CacheEntry> entry =
        cache_.emplace(machine_index, std::make_shared<CacheEntry>()).first->second;
    if (cache_.size() > cache_capacity_) cache_.erase(cache_.begin());
    return entry;
  }

  const Study& study_;
  std::size_t cache_capacity_;
  std::mutex cache_mutex_;
  std::map<std::size_t, std::shared_ptr<CacheEntry>> cache_;
};

void validate_points(const Study& study, const std::vector<std::size_t>& points, Runner& runner) {
  PointReader reader(study, runner.get_thread_count());
  runner.run_jobs(points.size(), "points validated", [&](std::size_t i) {
    try {
      reader.read_point(points[i]);
    } catch (const InputError& error) {
      if (study.axes.empty()) throw;
      throw InputError(
          std::format("{} (at sweep point {})", error.what(), study.format_point(points[i])));
    }
  });
}

/// An InputError during the simulation becomes a failed run, so that the sweep continues.
RunSummary execute_sweep_run(const Study& study, std::size_t run_index, PointReader& reader,
                             const Runner& runner) {
  Scenario scenario = reader.read_point(run_index / study.seed_count);
  scenario.settings.seed += run_index % study.seed_count;
  try {
    return summarize_run(runner.run_scenario(std::move(scenario)));
  } catch (const InputError& error) {
    return make_failed_summary(error.what());
  }
}

/// Every element of `runs` must have a value.
std::vector<SeedSummary> summarize_points(const Study& study,
                                          std::vector<std::optional<RunSummary>> runs) {
  std::vector<SeedSummary> points;
  std::vector<RunSummary> point_runs;
  for (std::optional<RunSummary>& run : runs) {
    point_runs.push_back(std::move(run).value());
    if (point_runs.size() < study.seed_count) continue;
    points.push_back(summarize_seeds(point_runs));
    point_runs.clear();
  }
  return points;
}

}  // namespace

SweepResult run_sweep(const Study& study, const SweepTask& task, Runner& runner) {
  const std::vector<std::size_t> points = sort_points_by_machine(study);
  validate_points(study, points, runner);
  SweepOutputDirectory directory(task.output_directory, compute_study_fingerprint(study),
                                 task.version, task.shard.index);

  auto stored_runs = directory.load_runs(study.get_run_count());
  std::vector<std::size_t> pending_runs;
  for (const std::size_t point : points) {
    for (std::size_t run = point * study.seed_count; run < (point + 1) * study.seed_count; ++run) {
      if (task.shard.contains(run) && !stored_runs[run]) pending_runs.push_back(run);
    }
  }
  PointReader reader(study, runner.get_thread_count());
  const Scenario first_scenario = reader.read_point(0);
  SweepResult result{study, first_scenario.machine, first_scenario.settings.seed,
                     directory.get_creator_version(), pending_runs.size()};
  runner.run_jobs(pending_runs.size(), "runs", [&](std::size_t i) {
    directory.save_run(pending_runs[i], execute_sweep_run(study, pending_runs[i], reader, runner));
  });

  // Each shard reloads after its last write, so the last shard to finish observes all runs.
  stored_runs = directory.load_runs(study.get_run_count());
  result.missing_run_count =
      std::ranges::count_if(stored_runs, [](const auto& run) { return !run; });
  if (result.missing_run_count == 0)
    result.points = summarize_points(study, std::move(stored_runs));
  return result;
}

}  // namespace flitwise

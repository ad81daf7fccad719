#include "flitwise/study/sweep/shard.hpp"

#include <cstdint>
#include <format>
#include <string>
#include <utility>

#include "flitwise/config/text.hpp"

namespace flitwise {
namespace {

constexpr std::int64_t max_shard_count = 10'000'000;

Shard make_shard(const Value& index, const Value& count) {
  const std::int64_t shard_count = count.integer(1, max_shard_count);
  return {static_cast<std::size_t>(index.integer(0, shard_count - 1)),
          static_cast<std::size_t>(shard_count)};
}

/// The returned value reports `name` as its source location in error messages.
Value read_launcher_variable(const EnvironmentLookup& get_variable, const char* name) {
  const char* text = get_variable(name);
  return Value::of_text(text ? text : "", {name});
}

Shard detect_job_array_shard(const EnvironmentLookup& get_variable) {
  if (!get_variable("SLURM_ARRAY_TASK_COUNT")) return {};
  const auto read_integer = [&](const char* name, std::int64_t min_value) {
    return read_launcher_variable(get_variable, name).integer(min_value, max_shard_count);
  };
  const std::int64_t task_count = read_integer("SLURM_ARRAY_TASK_COUNT", 1);
  const std::int64_t min_id = read_integer("SLURM_ARRAY_TASK_MIN", 0);
  const std::int64_t step = read_integer("SLURM_ARRAY_TASK_STEP", 1);
  const std::int64_t max_id = read_integer("SLURM_ARRAY_TASK_MAX", 0);
  if (min_id + (task_count - 1) * step != max_id) {
    throw InputError(std::format(
        "the Slurm job array's indices have gaps ({} tasks from {} to {} with step {}); "
        "use a range such as --array=0-7, or pass --share to each task",
        task_count, min_id, max_id, step));
  }
  return {static_cast<std::size_t>((read_integer("SLURM_ARRAY_TASK_ID", min_id) - min_id) / step),
          static_cast<std::size_t>(task_count)};
}

Shard detect_rank_shard(const EnvironmentLookup& get_variable) {
  // The MPI variables take precedence, because mpirun launches its daemons with srun. SLURM_NTASKS
  // is unsuitable, because it is also set in a batch script, which is a single process.
  constexpr std::pair<const char*, const char*> variable_names[] = {
      {"OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"},
      {"PMI_RANK", "PMI_SIZE"},
      {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}};
  for (const auto& [rank_name, size_name] : variable_names) {
    if (!get_variable(rank_name) || !get_variable(size_name)) continue;
    return make_shard(read_launcher_variable(get_variable, rank_name),
                      read_launcher_variable(get_variable, size_name));
  }
  return {};
}

}  // namespace

Shard read_shard(const Value& spec) {
  const std::string& text = spec.text();
  const std::size_t slash_index = text.find('/');
  if (slash_index == std::string::npos) {
    spec.fail(std::format("expected INDEX/COUNT, such as 0/8 to 7/8 for 8 tasks, found {}",
                          quote_text(text)));
  }
  return make_shard(Value::of_text(text.substr(0, slash_index), spec.get_location()),
                    Value::of_text(text.substr(slash_index + 1), spec.get_location()));
}

Shard detect_launcher_shard(const EnvironmentLookup& get_variable) {
  const Shard array_shard = detect_job_array_shard(get_variable);
  const Shard rank_shard = detect_rank_shard(get_variable);
  return {array_shard.index * rank_shard.count + rank_shard.index,
          array_shard.count * rank_shard.count};
}

}  // namespace flitwise

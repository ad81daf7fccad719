#pragma once

#include <cstddef>
#include <functional>

#include "flitwise/config/value.hpp"

namespace flitwise {

/// The subset of a sweep's runs that one of `count` processes executes. Runs are assigned
/// round-robin.
struct Shard {
  std::size_t index = 0;
  std::size_t count = 1;

  bool contains(std::size_t run_index) const { return run_index % count == index; }
};

/// Parses "INDEX/COUNT", where INDEX is zero-based.
Shard read_shard(const Value& spec);

/// Returns the value of the environment variable `name`, or null, as `std::getenv` does.
using EnvironmentLookup = std::function<const char*(const char* name)>;

/// Derives the shard from the environment variables of a Slurm job array, of `srun` or `mpirun`, or
/// of `srun` or `mpirun` inside a job array. Returns shard 0/1 if there is no launcher.
Shard detect_launcher_shard(const EnvironmentLookup& get_variable);

}  // namespace flitwise

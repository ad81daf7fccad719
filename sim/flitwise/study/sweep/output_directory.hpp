#pragma once

#include <cstddef>
#include <filesystem>
#include <fstream>
#include <mutex>
#include <optional>
#include <string>
#include <vector>

#include "flitwise/study/run_summary.hpp"

namespace flitwise {

/// The file name of the results table in a sweep's output directory.
inline constexpr const char* sweep_results_file_name = "results.csv";

/// Persistent storage for the completed runs of a sweep. The manifest `sweep.yaml` identifies the
/// study. Each shard appends records to its own log file in `runs/`, so processes need no locks.
/// docs/studies.md specifies the format, which later releases must continue to read.
class SweepOutputDirectory {
 public:
  /// Opens or creates `path`, and records `version` in a new manifest. Throws InputError, without
  /// modifying the directory, if it has a different `fingerprint` or results without a manifest.
  SweepOutputDirectory(std::filesystem::path path, std::string fingerprint,
                       const std::string& version, std::size_t shard_index);

  /// Returns the flitwise version that created the directory.
  const std::string& get_creator_version() const { return creator_version_; }

  /// Returns the stored runs of all shards, indexed by run. Skips truncated and corrupt records.
  std::vector<std::optional<RunSummary>> load_runs(std::size_t run_count) const;
  /// Appends one record and flushes it to the operating system. Thread-safe.
  void save_run(std::size_t run_index, const RunSummary& summary);

 private:
  void open_manifest(const std::string& version);
  std::string append_checksum(const std::string& record) const;

  std::filesystem::path path_;
  std::string fingerprint_;
  std::string creator_version_;
  std::filesystem::path log_path_;
  std::mutex log_mutex_;
  std::ofstream log_stream_;
};

}  // namespace flitwise

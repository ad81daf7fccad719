#include "flitwise/study/sweep/output_directory.hpp"

#include <algorithm>
#include <array>
#include <charconv>
#include <chrono>
#include <format>
#include <sstream>
#include <string_view>
#include <thread>
#include <utility>

#include "flitwise/config/files.hpp"
#include "flitwise/study/sweep/fingerprint.hpp"

namespace flitwise {
namespace {

constexpr int sweep_format_version = 1;
/// The order of the metric fields in a run record.
constexpr std::array stored_metrics{
    Metric::time_ns,        Metric::goodput_GBps,      Metric::efficiency, Metric::latency_mean_ns,
    Metric::latency_p99_ns, Metric::latency_p999_ns,   Metric::bit_errors, Metric::crc_errors,
    Metric::replays,        Metric::undetected_errors, Metric::links_lost};
static_assert(stored_metrics.size() == metric_count,
              "adding a Metric requires a new sweep_format_version");

/// Replaces the field and record delimiters in `text` with spaces.
std::string sanitize_record_field(std::string text) {
  std::ranges::replace_if(
      text, [](char character) { return character == '\t' || character == '\n'; }, ' ');
  return text;
}

/// Returns tab-terminated fields, without the checksum. Numbers round-trip exactly.
std::string format_run_record(std::size_t run_index, const RunSummary& summary) {
  std::string record = std::format("{}\t", run_index);
  for (const Metric metric : stored_metrics) {
    record += format_round_trip(summary.metrics[metric]) + '\t';
  }
  return record + sanitize_record_field(summary.bottleneck) + '\t' +
         sanitize_record_field(summary.failure) + '\t';
}

/// Returns the run index and the summary.
std::pair<std::size_t, RunSummary> parse_run_record(const std::string& record) {
  std::istringstream fields(record);
  const auto read_number = [&](auto& number) {
    std::string field;
    std::getline(fields, field, '\t');
    std::from_chars(field.data(), field.data() + field.size(), number);
  };
  std::size_t run_index = 0;
  RunSummary summary;
  read_number(run_index);
  for (const Metric metric : stored_metrics) read_number(summary.metrics[metric]);
  std::getline(fields, summary.bottleneck, '\t');
  std::getline(fields, summary.failure, '\t');
  return {run_index, std::move(summary)};
}

/// Waits up to 10 s for the process that has just created `file` to write its content.
void wait_until_nonempty(const std::filesystem::path& file) {
  using namespace std::chrono_literals;
  const auto deadline = std::chrono::steady_clock::now() + 10s;
  // Reopening the file, unlike `stat`, revalidates an NFS client's cache.
  while (read_file(file).empty() && std::chrono::steady_clock::now() < deadline) {
    std::this_thread::sleep_for(10ms);
  }
}

}  // namespace

SweepOutputDirectory::SweepOutputDirectory(std::filesystem::path path, std::string fingerprint,
                                           const std::string& version, std::size_t shard_index)
    : path_(std::move(path)),
      fingerprint_(std::move(fingerprint)),
      log_path_(path_ / "runs" / std::format("task{}.tsv", shard_index)) {
  make_directories(path_);
  open_manifest(version);
  make_directories(path_ / "runs");
}

void SweepOutputDirectory::open_manifest(const std::string& version) {
  const std::filesystem::path manifest_path = path_ / "sweep.yaml";
  const auto reject_directory = [&](std::string_view reason) {
    throw InputError({path_.string()},
                     std::format("{}; specify a different --out, or delete the directory", reason));
  };
  // A concurrent shard creates the manifest before the results. Testing for the results first
  // therefore never reports that shard's results as lacking a manifest.
  const bool has_results = exists(path_ / sweep_results_file_name) || exists(path_ / "runs");
  if (!exists(manifest_path)) {
    if (has_results) reject_directory("contains results.csv or runs/ but no sweep.yaml");
    create_file_if_absent(manifest_path, std::format("format: {}\nflitwise: {}\nstudy: \"{}\"\n",
                                                     sweep_format_version, version, fingerprint_));
  }
  wait_until_nonempty(manifest_path);
  const Value manifest = Value::load(manifest_path);
  const auto format = manifest.find("format");
  if (!format) reject_directory("sweep.yaml is not a sweep manifest: the `format` key is missing");
  if (format->text() != std::to_string(sweep_format_version)) {
    reject_directory(std::format("sweep format {} requires a later release (supported format: {})",
                                 format->text(), sweep_format_version));
  }
  if (const std::string stored = manifest.at("study").text(); stored != fingerprint_) {
    reject_directory(std::format(
        "contains a different study, or the study's inputs changed (fingerprint {}, expected {})",
        stored, fingerprint_));
  }
  creator_version_ = manifest.at("flitwise").text();
}

std::string SweepOutputDirectory::append_checksum(const std::string& record) const {
  return record + compute_sweep_checksum(fingerprint_ + record);
}

std::vector<std::optional<RunSummary>> SweepOutputDirectory::load_runs(
    std::size_t run_count) const {
  std::vector<std::optional<RunSummary>> runs(run_count);
  for (const auto& entry : std::filesystem::directory_iterator(path_ / "runs")) {
    std::ifstream stream(entry.path(), std::ios::binary);
    for (std::string line; std::getline(stream, line);) {
      if (append_checksum(line.substr(0, line.rfind('\t') + 1)) != line) continue;
      auto [run_index, summary] = parse_run_record(line);
      runs.at(run_index) = std::move(summary);
    }
  }
  return runs;
}

void SweepOutputDirectory::save_run(std::size_t run_index, const RunSummary& summary) {
  const std::string line = append_checksum(format_run_record(run_index, summary)) + '\n';
  const std::lock_guard lock(log_mutex_);
  if (!log_stream_.is_open()) {
    log_stream_.open(log_path_, std::ios::binary | std::ios::app);
    log_stream_ << '\n';  // terminates a partial record left by a killed process
  }
  if (!(log_stream_ << line << std::flush)) {
    throw InputError({log_path_.string()},
                     "write failed; check the directory's permissions and free disk space");
  }
}

}  // namespace flitwise

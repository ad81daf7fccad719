#include "flitwise/study/sweep/fingerprint.hpp"

#include <boost/crc.hpp>

#include <filesystem>
#include <format>
#include <ranges>
#include <set>
#include <system_error>

#include "flitwise/config/files.hpp"
#include "flitwise/config/text.hpp"

namespace flitwise {
namespace {

/// Serializes values as "key_path=value" lines, and recurses into each referenced file once.
class FingerprintSerializer {
 public:
  void append_value(const std::string& key_path, const Value& value) {
    if (value.is_map()) {
      for (const auto& [key, child] : value.entries()) {
        append_value(std::format("{}.{}", key_path, key), child);
      }
    } else if (value.is_list()) {
      for (const auto& [index, item] : std::views::enumerate(value.items())) {
        append_value(std::format("{}.{}", key_path, index), item);
      }
    } else {
      append_scalar(key_path, value);
    }
  }

  void append_line(const std::string& key_path, const std::string& value) {
    text_ += key_path + "=" + value + "\n";
  }

  const std::string& get_text() const { return text_; }

 private:
  void append_scalar(const std::string& key_path, const Value& value) {
    const std::string key = key_path.substr(key_path.rfind('.') + 1);
    if (is_same_name(key, "description") || !value.is_scalar() || value.text().empty()) return;
    append_line(key_path, value.text());
    if (is_same_name(key, "name")) return;
    const std::filesystem::path file = std::filesystem::absolute(value.file_path());
    std::error_code ignored_error;
    const bool is_data_path = is_same_name(key, "path");
    if (!is_data_path && !is_regular_file(file, ignored_error)) return;
    if (!visited_files_.insert(weakly_canonical(file, ignored_error)).second) return;
    if (is_data_path) return append_data_checksums(file);
    try {
      append_value(key_path, Value::load(file));
    } catch (const InputError&) {
      // The study has been validated, so an unparsable `file` is not one of its inputs: the scalar
      // matches the file name by coincidence.
      return;
    }
  }

  /// `data_path` is the `path` of a workload item: a file, a directory, or the common file name
  /// prefix of per-rank traces.
  void append_data_checksums(const std::filesystem::path& data_path) {
    std::error_code ignored_error;
    const bool is_directory = std::filesystem::is_directory(data_path, ignored_error);
    std::set<std::filesystem::path> files;
    for (const auto& entry : std::filesystem::directory_iterator(
             is_directory ? data_path : data_path.parent_path(), ignored_error)) {
      const std::string name = entry.path().filename().string() + '.';
      const bool is_match = is_directory || name.starts_with(data_path.filename().string() + '.');
      if (is_match && entry.is_regular_file()) files.insert(entry.path());
    }
    for (const std::filesystem::path& file : files) {
      append_line(file.filename().string(), compute_sweep_checksum(read_file(file)));
    }
  }

  std::string text_;
  std::set<std::filesystem::path> visited_files_;
};

}  // namespace

std::string compute_sweep_checksum(std::string_view data) {
  boost::crc_optimal<64, 0x42f0e1eba9ea3693, ~0ULL, ~0ULL, true, true> crc;
  crc.process_bytes(data.data(), data.size());
  return std::format("{:016x}", crc.checksum());
}

std::string compute_study_fingerprint(const Study& study) {
  FingerprintSerializer serializer;
  serializer.append_value("scenario", study.scenario);
  for (const SweepAxis& axis : study.axes) {
    for (const std::string& path : axis.paths) {
      for (const Value& value : axis.values) serializer.append_value("vary." + path, value);
    }
    // The line delimits axes: two paths on one axis give different points than on two axes.
    serializer.append_line("values", std::to_string(axis.values.size()));
  }
  return compute_sweep_checksum(
      std::format("seeds={}\n{}", study.seed_count, serializer.get_text()));
}

}  // namespace flitwise

#pragma once

#include <filesystem>
#include <random>
#include <string>
#include <string_view>
#include <system_error>

#include "flitwise/config/files.hpp"

namespace flitwise {

/// A temporary directory that the destructor removes recursively. Its name contains spaces, to
/// test path quoting.
class TempDirectory {
 public:
  TempDirectory() { std::filesystem::create_directory(path_); }
  TempDirectory(const TempDirectory&) = delete;
  TempDirectory& operator=(const TempDirectory&) = delete;
  ~TempDirectory() {
    std::error_code ignored_error;
    std::filesystem::remove_all(path_, ignored_error);
  }

  const std::filesystem::path& get_path() const { return path_; }

  /// Writes `content` to `relative_path`, creating parent directories. Returns the absolute path.
  std::string write_file(const std::string& relative_path, std::string_view content) const {
    const std::filesystem::path file = path_ / relative_path;
    std::filesystem::create_directories(file.parent_path());
    flitwise::write_file(file, content);
    return file;
  }

 private:
  std::filesystem::path path_ = std::filesystem::temp_directory_path() /
                                ("flitwise test " + std::to_string(std::random_device{}()));
};

}  // namespace flitwise

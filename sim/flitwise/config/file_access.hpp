#pragma once

#include <filesystem>
#include <memory>

namespace flitwise {

/// Tracks the files that one command reads and writes, so that no output replaces an input, even
/// one that is reached only through a reference such as `extend`. While a scope exists, it is the
/// current scope of its thread. Without a current scope, the `register_*` functions do nothing.
class FileAccessScope {
 public:
  struct Registry;

  /// Starts with no registered files.
  FileAccessScope();
  /// Joins the scope of another thread. `registry` may be null.
  explicit FileAccessScope(std::shared_ptr<Registry> registry);
  ~FileAccessScope();
  FileAccessScope(const FileAccessScope&) = delete;
  FileAccessScope& operator=(const FileAccessScope&) = delete;

  static std::shared_ptr<Registry> get_current_registry();

 private:
  std::shared_ptr<Registry> enclosing_registry_;
};

/// Call before reading `file`. Throws InputError if `file` is a registered output.
void register_input_file(const std::filesystem::path& file);
/// Registers `file` as an output, so that a conflict is reported before the simulation.
/// Throws InputError if `file` is a registered input.
void register_output_file(const std::filesystem::path& file);
/// Call before writing `file`. Throws InputError if `file` is a registered input, or if the command
/// has already written it.
void register_file_write(const std::filesystem::path& file);

}  // namespace flitwise

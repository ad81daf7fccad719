#include "flitwise/config/file_access.hpp"

#include <cstdint>
#include <map>
#include <mutex>
#include <system_error>
#include <utility>

#include "flitwise/config/input_error.hpp"

namespace flitwise {

struct FileAccessScope::Registry {
  enum class FileRole : std::uint8_t { input, pending_output, written_output };

  std::mutex mutex;
  std::map<std::filesystem::path, FileRole> roles;  ///< keyed by canonical path
};

namespace {

using FileRole = FileAccessScope::Registry::FileRole;

thread_local std::shared_ptr<FileAccessScope::Registry> current_file_registry;

void register_file_role(const std::filesystem::path& file, FileRole role) {
  std::error_code ignored_error;
  // Writing to a device or a pipe, such as /dev/stdout, replaces no stored data.
  if (!current_file_registry || std::filesystem::is_other(file, ignored_error)) return;
  const std::filesystem::path canonical_path =
      weakly_canonical(absolute(file, ignored_error), ignored_error);
  const std::scoped_lock lock(current_file_registry->mutex);
  const auto [entry, is_new] = current_file_registry->roles.try_emplace(canonical_path, role);
  if (is_new) return;
  if ((entry->second == FileRole::input) != (role == FileRole::input)) {
    throw InputError({file.string()},
                     "the file is both an input and an output of this command; choose a different "
                     "output path");
  }
  if (entry->second == FileRole::written_output) {
    throw InputError(
        {file.string()},
        "two outputs of this command have this path; specify a distinct path for each");
  }
  entry->second = role;
}

}  // namespace

FileAccessScope::FileAccessScope() : FileAccessScope(std::make_shared<Registry>()) {}

FileAccessScope::FileAccessScope(std::shared_ptr<Registry> registry)
    : enclosing_registry_(std::exchange(current_file_registry, std::move(registry))) {}

FileAccessScope::~FileAccessScope() { current_file_registry = std::move(enclosing_registry_); }

std::shared_ptr<FileAccessScope::Registry> FileAccessScope::get_current_registry() {
  return current_file_registry;
}

void register_input_file(const std::filesystem::path& file) {
  register_file_role(file, FileRole::input);
}

void register_output_file(const std::filesystem::path& file) {
  register_file_role(file, FileRole::pending_output);
}

void register_file_write(const std::filesystem::path& file) {
  register_file_role(file, FileRole::written_output);
}

}  // namespace flitwise

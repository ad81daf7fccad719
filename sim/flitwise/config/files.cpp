#include "flitwise/config/files.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstdint>
#include <format>
#include <fstream>
#include <random>
#include <system_error>

#include "flitwise/config/file_access.hpp"
#include "flitwise/config/input_error.hpp"
#include "flitwise/core/units.hpp"

namespace flitwise {
namespace {

std::error_code get_last_system_error() { return {errno, std::generic_category()}; }

[[noreturn]] void throw_write_error(const std::filesystem::path& file, std::error_code error) {
  throw InputError(
      {file.string()},
      std::format("the file cannot be written ({}); choose another path", error.message()));
}

std::error_code write_and_close_file(std::ofstream stream, std::string_view content) {
  stream << content;
  stream.close();
  return stream ? std::error_code{} : get_last_system_error();
}

std::error_code write_file_directly(const std::filesystem::path& file, std::string_view content) {
  return write_and_close_file(std::ofstream(file, std::ios::binary), content);
}

/// Writes `content` to a temporary file in the same directory, and renames that file to `file`.
std::error_code write_file_atomically(const std::filesystem::path& file,
                                      const std::filesystem::file_status& old_status,
                                      std::string_view content) {
  // A rename ignores the permissions of the file that it replaces, so check write access first.
  if (exists(old_status) && access(file.c_str(), W_OK) != 0) return get_last_system_error();
  std::error_code error;
  // If `file` is a symbolic link, replace its target and keep the link.
  const std::filesystem::path target = std::filesystem::weakly_canonical(file, error);
  if (error) return error;
  const auto temp_file =
      target.parent_path() / std::format(".flitwise-{:x}", std::random_device{}());
  error = write_file_directly(temp_file, content);
  if (!error && exists(old_status))
    std::filesystem::permissions(temp_file, old_status.permissions(), error);
  if (!error) std::filesystem::rename(temp_file, target, error);
  std::error_code ignored_error;
  if (error) std::filesystem::remove(temp_file, ignored_error);
  return error;
}

}  // namespace

std::string read_file(const std::filesystem::path& file, std::size_t max_bytes) {
  register_input_file(file);
  const auto check_size = [&](std::uintmax_t size) {
    if (size <= max_bytes) return;
    throw InputError({file.string()},
                     std::format("the file size exceeds the limit of {} for this file type",
                                 format_size(static_cast<Bytes>(max_bytes))));
  };
  std::error_code size_error;
  if (const auto size = file_size(file, size_error); !size_error) check_size(size);

  std::ifstream stream(file, std::ios::binary);
  std::string content;
  std::array<char, 1 << 16> buffer;
  while (stream.read(buffer.data(), buffer.size()) || stream.gcount() > 0) {
    check_size(content.size() + stream.gcount());
    content.append(buffer.data(), stream.gcount());
  }
  if (!stream.eof()) {
    throw InputError({file.string()}, std::format("the file cannot be read ({}); check the path",
                                                  get_last_system_error().message()));
  }
  return content;
}

std::string read_text_file(const std::filesystem::path& file, std::size_t max_bytes) {
  std::string text = read_file(file, max_bytes);
  if (!text.contains('\n')) std::ranges::replace(text, '\r', '\n');
  return text;
}

void write_file(const std::filesystem::path& file, std::string_view content) {
  register_file_write(file);
  std::error_code error;
  const std::filesystem::file_status old_status = std::filesystem::status(file, error);
  // A device or a pipe, such as /dev/stdout, cannot be replaced by a rename.
  error = is_other(old_status) ? write_file_directly(file, content)
                               : write_file_atomically(file, old_status, content);
  if (error) throw_write_error(file, error);
}

void create_file_if_absent(const std::filesystem::path& file, std::string_view content) {
  std::ofstream stream(file, std::ios::binary | std::ios::noreplace);
  if (!stream && errno == EEXIST) return;
  if (!stream) throw_write_error(file, get_last_system_error());
  if (const std::error_code error = write_and_close_file(std::move(stream), content)) {
    std::error_code ignored_error;
    std::filesystem::remove(file, ignored_error);
    throw_write_error(file, error);
  }
}

bool has_file_prefix(const std::filesystem::path& file, std::string_view prefix) {
  std::string actual_prefix(prefix.size(), '\0');
  return std::ifstream(file, std::ios::binary).read(actual_prefix.data(), std::ssize(prefix)) &&
         actual_prefix == prefix;
}

bool has_file_content(const std::filesystem::path& file, std::string_view content) {
  std::error_code size_error;
  return file_size(file, size_error) == content.size() && has_file_prefix(file, content);
}

void make_directories(const std::filesystem::path& directory) {
  std::error_code error;
  std::filesystem::create_directories(directory, error);
  if (error) {
    throw InputError(
        {directory.string()},
        std::format("the directory cannot be created ({}); choose another path", error.message()));
  }
}

}  // namespace flitwise

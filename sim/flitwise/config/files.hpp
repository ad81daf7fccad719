#pragma once

#include <cstddef>
#include <filesystem>
#include <string>
#include <string_view>

namespace flitwise {

/// Returns the bytes of `file`. Throws InputError if `file` is unreadable or exceeds `max_bytes`.
std::string read_file(const std::filesystem::path& file,
                      std::size_t max_bytes = std::size_t{1} << 30);

/// Like `read_file`, but converts CR line endings to LF if `file` contains no LF.
std::string read_text_file(const std::filesystem::path& file, std::size_t max_bytes);

/// Replaces `file` with `content` atomically. On failure, throws InputError and leaves an existing
/// regular file unchanged. Refuses to replace an input of the current `FileAccessScope`.
void write_file(const std::filesystem::path& file, std::string_view content);

/// Creates `file` with `content` unless it exists. Of several concurrent processes, exactly one
/// creates it; the others may briefly find it empty. Throws InputError if the write fails.
void create_file_if_absent(const std::filesystem::path& file, std::string_view content);

/// Both return false if `file` is unreadable. Neither registers `file` as an input.
bool has_file_prefix(const std::filesystem::path& file, std::string_view prefix);
bool has_file_content(const std::filesystem::path& file, std::string_view content);

/// Creates `directory` and any missing parent directories. Throws InputError on failure.
void make_directories(const std::filesystem::path& directory);

}  // namespace flitwise

#pragma once

#include <cstddef>
#include <filesystem>
#include <memory>
#include <optional>
#include <string>
#include <string_view>

struct gzFile_s;

namespace flitwise::chakra {

/// Streams the records of a plain or gzip-compressed file. Each record has a varint length prefix.
class RecordReader {
 public:
  explicit RecordReader(const std::filesystem::path& file);

  /// Returns `nullopt` at the end of the file. The next call invalidates the returned view.
  std::optional<std::string_view> read_record();
  /// Throws InputError with the file name, the current record number and `message`.
  [[noreturn]] void throw_record_error(const std::string& message) const;

 private:
  std::optional<std::size_t> read_length_prefix();
  void check_stream_status() const;

  std::string file_name_;
  std::unique_ptr<gzFile_s, int (*)(gzFile_s*)> file_;
  std::string record_buffer_;
  std::size_t record_number_ = 0;
  std::size_t total_bytes_ = 0;
};

}  // namespace flitwise::chakra

#include "flitwise/workload/trace/record_reader.hpp"

#include <zlib.h>

#include <format>

#include "flitwise/config/file_access.hpp"
#include "flitwise/config/input_error.hpp"

namespace flitwise::chakra {
namespace {

constexpr int max_length_prefix_bits = 28;
constexpr std::size_t max_record_bytes = std::size_t{64} << 20;
constexpr std::size_t max_trace_bytes = std::size_t{1} << 30;
constexpr const char* truncation_message =
    "the file is truncated or is not a Chakra trace; copy the complete trace file";

}  // namespace

RecordReader::RecordReader(const std::filesystem::path& file)
    : file_name_(file.string()), file_(gzopen(file_name_.c_str(), "rb"), gzclose) {
  register_input_file(file);
  if (!file_)
    throw InputError({file_name_}, "cannot open the file; check its path and permissions");
}

void RecordReader::throw_record_error(const std::string& message) const {
  throw InputError({file_name_}, std::format("record {}: {}", record_number_, message));
}

void RecordReader::check_stream_status() const {
  int status = Z_OK;
  gzerror(file_.get(), &status);
  if (status == Z_BUF_ERROR) throw_record_error(truncation_message);
  if (status != Z_OK) {
    throw_record_error(std::format(
        "reading or decompression failed with zlib status {}; check the file for corruption",
        status));
  }
}

std::optional<std::size_t> RecordReader::read_length_prefix() {
  std::size_t length = 0;
  for (int shift = 0; shift < max_length_prefix_bits; shift += 7) {
    const int byte = gzgetc(file_.get());
    if (byte < 0) {
      check_stream_status();
      if (shift > 0) throw_record_error(truncation_message);
      return std::nullopt;
    }
    length |= static_cast<std::size_t>(byte & 0x7F) << shift;
    if (byte < 0x80) return length;
  }
  // A longer varint saturates at a value above `max_record_bytes`, which the caller rejects.
  return std::size_t{1} << max_length_prefix_bits;
}

std::optional<std::string_view> RecordReader::read_record() {
  ++record_number_;
  const std::optional<std::size_t> length = read_length_prefix();
  if (!length) return std::nullopt;
  if (*length > max_record_bytes) {
    throw_record_error(
        "the record length exceeds the limit of 64 MiB; check that the file is a Chakra trace");
  }
  total_bytes_ += *length + 1;
  if (total_bytes_ > max_trace_bytes) {
    throw_record_error(
        "the decompressed size exceeds the limit of 1 GiB; capture fewer iterations");
  }
  record_buffer_.resize(*length);
  if (gzfread(record_buffer_.data(), 1, *length, file_.get()) != *length) {
    check_stream_status();
    throw_record_error(truncation_message);
  }
  return record_buffer_;
}

}  // namespace flitwise::chakra

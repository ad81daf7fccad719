#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "flitwise/commands/command.hpp"
#include "flitwise/config/file_access.hpp"

namespace flitwise {

/// A type of file that a command writes.
struct OutputFileKind {
  const char* description;  ///< for error messages, such as "an HTML page"
  const char* extension;
  /// True if the existing regular file at `path`, with symbolic links resolved, is of this type.
  bool (*is_same_kind)(const std::filesystem::path& path);
};

/// Returns the output path of the option `key`, if that option was passed. Throws InputError if the
/// parent directory does not exist, if another argument names the same file, or if the path is an
/// input or a non-empty file that is not of `kind`. Call it before the simulation, so that an
/// invalid path fails early.
std::optional<std::filesystem::path> read_output_path(const Invocation& invocation,
                                                      const std::string& key,
                                                      const OutputFileKind& kind);

/// Implements --format, --table, --report and --charts.
class OutputWriter {
 public:
  /// Validates the options. Construct the writer before the command runs, on the same thread: it
  /// is the `FileAccessScope` of the command.
  OutputWriter(const Command& command, const Invocation& invocation);

  bool is_table_format() const { return format_ == Format::table; }
  bool needs_charts() const { return report_path_ || chart_directory_; }
  /// Returns the text for standard output.
  std::string render_document(const Document& document) const;
  /// Writes the HTML report and the SVG charts, each atomically, and returns their paths.
  std::vector<std::filesystem::path> write_files(const Document& document) const;

 private:
  enum class Format { table, json, csv };

  FileAccessScope file_scope_;
  std::string command_line_;
  Format format_;
  std::string csv_table_key_;
  std::optional<std::filesystem::path> report_path_;
  std::optional<std::filesystem::path> chart_directory_;
};

}  // namespace flitwise

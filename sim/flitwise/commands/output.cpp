#include "flitwise/commands/output.hpp"

#include <algorithm>
#include <cctype>
#include <format>
#include <ranges>
#include <string_view>
#include <system_error>

#include "flitwise/config/files.hpp"
#include "flitwise/config/text.hpp"
#include "flitwise/report/charts/draw.hpp"
#include "flitwise/report/writers/writers.hpp"

namespace flitwise {
namespace {

std::string quote_shell_argument(const std::string& text) {
  const auto is_shell_safe = [](unsigned char character) {
    return std::isalnum(character) != 0 ||
           std::string_view("-_./=,:+").contains(static_cast<char>(character));
  };
  if (!text.empty() && std::ranges::all_of(text, is_shell_safe)) return text;
  std::string quoted = "'";
  for (const char character : text) {
    quoted += character == '\'' ? "'\\''" : std::string(1, character);
  }
  return quoted + "'";
}

/// Returns a shell command line that reproduces the result of `invocation`.
std::string format_command_line(const Command& command, const Invocation& invocation) {
  std::string line = "flitwise " + command.name;
  for (const Argument& argument : command.arguments) {
    for (const Value& value : invocation.get_values(argument.get_key())) {
      if (!argument.is_positional()) line += " " + argument.get_label();
      if (argument.is_flag()) continue;
      line += " " + quote_shell_argument(value.is_scalar() ? value.text() : value.to_yaml());
    }
  }
  for (const std::string& assignment : invocation.overrides) {
    line += " --set " + quote_shell_argument(assignment);
  }
  return line;
}

constexpr OutputFileKind html_file_kind{"an HTML page", ".html",
                                        [](const std::filesystem::path& path) {
                                          return is_same_name(path.extension().string(), ".html") ||
                                                 has_file_prefix(path, "<!DOCTYPE html>");
                                        }};
constexpr OutputFileKind svg_file_kind{"an SVG image", ".svg",
                                       [](const std::filesystem::path& path) {
                                         return is_same_name(path.extension().string(), ".svg");
                                       }};

/// Throws InputError if `path` is a non-empty regular file that is not of `kind`.
void require_replaceable_file(const std::filesystem::path& path, const OutputFileKind& kind) {
  std::error_code error;
  const auto size = file_size(path, error);
  if (error || size == 0 || kind.is_same_kind(weakly_canonical(path, error))) return;
  throw InputError(
      {path.string()},
      std::format("the file exists and is not {}; choose a different path or delete it",
                  kind.description));
}

}  // namespace

std::optional<std::filesystem::path> read_output_path(const Invocation& invocation,
                                                      const std::string& key,
                                                      const OutputFileKind& kind) {
  namespace fs = std::filesystem;
  const std::optional<Value> option = invocation.find_value(key);
  if (!option) return std::nullopt;
  std::error_code ignored_error;
  // A device or a pipe, such as /dev/stdout, stores no data to protect.
  if (fs::is_other(option->text(), ignored_error)) return option->text();
  const auto resolve_path = [&](const Value& value) {
    return fs::weakly_canonical(fs::absolute(value.text(), ignored_error), ignored_error);
  };
  const fs::path path = resolve_path(*option);
  if (!path.has_filename() || fs::is_directory(path, ignored_error)) {
    option->fail(std::format("\"{}\" is not a file name; specify a path such as result{}",
                             option->text(), kind.extension));
  }
  // The command creates the directory of --out, so that directory need not exist yet.
  const auto output_directory = invocation.find_value("out");
  const bool is_in_output_directory =
      output_directory && resolve_path(*output_directory) / "" == path.parent_path() / "";
  if (!is_in_output_directory && !fs::is_directory(path.parent_path(), ignored_error)) {
    option->fail("directory " + path.parent_path().string() + " does not exist; create it first");
  }
  for (const auto& [argument_key, values] : invocation.values) {
    for (const Value& value : values) {
      if (argument_key == key || !value.is_scalar() || resolve_path(value) != path) continue;
      option->fail(std::format("{} is also the value of {}; choose a different path",
                               option->text(), value.get_location().file));
    }
  }
  register_output_file(option->text());
  require_replaceable_file(option->text(), kind);
  return option->text();
}

OutputWriter::OutputWriter(const Command& command, const Invocation& invocation)
    : command_line_(format_command_line(command, invocation)),
      format_(invocation.get_value("format").choice<Format>(
          {{"table", Format::table}, {"json", Format::json}, {"csv", Format::csv}})),
      report_path_(read_output_path(invocation, "report", html_file_kind)) {
  if (const auto table_key = invocation.find_value("table")) {
    if (format_ != Format::csv) table_key->fail("applies only to CSV output; add --format csv");
    csv_table_key_ = table_key->text();
  }
  if (const auto directory = invocation.find_value("charts")) chart_directory_ = directory->text();
}

std::string OutputWriter::render_document(const Document& document) const {
  if (document.verbatim_text) return *document.verbatim_text;
  if (format_ == Format::json) return format_json(document);
  return format_ == Format::csv ? format_csv(document, csv_table_key_) : format_text(document);
}

std::vector<std::filesystem::path> OutputWriter::write_files(const Document& document) const {
  std::vector<std::filesystem::path> paths;
  if (document.is_partial) return paths;
  if (report_path_) {
    write_file(paths.emplace_back(*report_path_),
               format_html(document, get_version(), command_line_));
  }
  if (!chart_directory_) return paths;
  const std::vector<Chart> charts = filter_nonempty_charts(document.charts);
  if (charts.empty()) throw InputError({"--charts"}, "the result has no charts; omit this option");
  make_directories(*chart_directory_);
  for (const auto& [chart, id] : std::views::zip(charts, make_chart_ids(charts))) {
    require_replaceable_file(paths.emplace_back(*chart_directory_ / (id + ".svg")), svg_file_kind);
    write_file(paths.back(), format_svg(chart, id));
  }
  return paths;
}

}  // namespace flitwise

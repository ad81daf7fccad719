#include <cerrno>
#include <csignal>
#include <cstddef>
#include <cstdio>
#include <cstring>
#include <exception>
#include <filesystem>
#include <format>
#include <new>
#include <string>
#include <variant>

#include "command_line.hpp"
#include "console.hpp"
#include "flitwise/commands/input_kinds.hpp"
#include "flitwise/commands/output.hpp"
#include "flitwise/core/log.hpp"

namespace flitwise {
namespace {

/// Ignores EPIPE, which occurs when a reader such as `head` exits early. Throws InputError for any
/// other write error, such as ENOSPC.
void write_to_stdout(const std::string& text) {
  const bool succeeded =
      std::fwrite(text.data(), 1, text.size(), stdout) == text.size() && std::fflush(stdout) == 0;
  if (!succeeded && errno != EPIPE) throw InputError({"standard output"}, std::strerror(errno));
}

/// Calls `command.handler`. Appends a hint to its InputError if the input is for another command.
Document invoke_handler(const Command& command, const Invocation& invocation) {
  try {
    return command.handler(invocation);
  } catch (const InputError& error) {
    const auto hint = find_wrong_command_hint(command, invocation);
    if (!hint) throw;
    throw InputError(std::format("{}\n{}", error.what(), *hint));
  }
}

/// Returns the exit status.
int execute_command(ParsedCommand& parsed, Console& console) {
  set_log_level(parsed.log_level);
  Invocation& invocation = parsed.invocation;
  if (invocation.has_value("quiet")) console.enable_quiet_mode();
  invocation.report_warning = [&](const std::string& message) { console.print_warning(message); };
  invocation.report_status = [&](const std::string& message) { console.print_status(message); };
  invocation.report_progress = [&](std::size_t done_count, std::size_t total_count,
                                   const std::string& label) {
    console.print_progress(done_count, total_count, label);
  };
  const OutputWriter output(*parsed.command, invocation);
  invocation.charts_requested = output.needs_charts();

  const Document document = invoke_handler(*parsed.command, invocation);
  console.clear_progress();
  write_to_stdout(output.render_document(document));
  for (const std::filesystem::path& path : output.write_files(document)) {
    console.print_status("wrote " + path.string());
  }
  if (!document.failure.empty() && !output.is_table_format()) {
    console.print_error("did not finish: " + document.failure);
  }
  console.print_status(std::format("wall time {:.2f} s", console.get_elapsed_seconds()));
  return document.get_exit_status();
}

}  // namespace
}  // namespace flitwise

int main(int argc, char** argv) {
  std::signal(SIGPIPE, SIG_IGN);
  flitwise::Console console;
  try {
    auto parse_result = flitwise::parse_command_line({argv + 1, argv + argc});
    if (auto* parsed = std::get_if<flitwise::ParsedCommand>(&parse_result)) {
      return flitwise::execute_command(*parsed, console);
    }
    flitwise::write_to_stdout(std::get<std::string>(parse_result));
    return 0;
  } catch (const flitwise::InputError& error) {
    console.print_error(error.what());
    return 2;
  } catch (const std::bad_alloc&) {
    console.print_error(
        "flitwise: out of memory; raise the memory limit, or reduce the topology or workload size");
    return 1;
  } catch (const std::exception& error) {
    console.print_error(std::string("flitwise: internal error: ") + error.what());
    return 1;
  }
}

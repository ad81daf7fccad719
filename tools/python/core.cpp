// The extension module flitwise._core, which runs a command from its command-line tokens.
#include <pybind11/pybind11.h>
#include <pybind11/stl.h>

#include <atomic>
#include <chrono>
#include <cstddef>
#include <exception>
#include <functional>
#include <future>
#include <mutex>
#include <set>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "command_line.hpp"
#include "flitwise/commands/output.hpp"
#include "flitwise/config/yaml_reader.hpp"
#include "flitwise/core/log.hpp"

namespace py = pybind11;

namespace flitwise {
namespace {

struct CommandResult {
  std::string text;
  bool is_json = false;
  std::string failure;
  std::vector<std::string> warnings;
};

/// Cancels a command. It does not derive from std::exception, which a study would catch and record
/// as the failure of a single run.
struct CommandInterrupted {};

/// Parses each argument whose text is in `mapping_tokens` as inline YAML.
void parse_mapping_arguments(Invocation& invocation, const std::set<std::string>& mapping_tokens) {
  for (auto& [key, values] : invocation.values) {
    for (Value& value : values) {
      if (mapping_tokens.contains(value.text())) value = parse_inline_yaml(value.text(), key);
    }
  }
}

CommandResult execute_command(ParsedCommand parsed, const std::atomic<bool>& is_interrupted) {
  set_log_level(parsed.log_level);
  CommandResult result;
  std::mutex warnings_mutex;
  Invocation& invocation = parsed.invocation;
  invocation.report_warning = [&](const std::string& message) {
    const std::scoped_lock lock(warnings_mutex);
    result.warnings.push_back(message);
  };
  invocation.report_progress = [&](std::size_t, std::size_t, const std::string&) {
    if (is_interrupted) throw CommandInterrupted{};
  };
  const OutputWriter output(*parsed.command, invocation);
  invocation.charts_requested = output.needs_charts();
  const Document document = parsed.command->handler(invocation);
  output.write_files(document);
  result.text = output.render_document(document);
  result.is_json = !document.verbatim_text && invocation.get_value("format").text() == "json";
  result.failure = document.failure;
  return result;
}

/// Python handles signals only on its main thread, so the command runs on a worker thread while the
/// calling thread polls for signals.
CommandResult run_command_line(const std::vector<std::string>& tokens,
                               const std::set<std::string>& mapping_tokens) {
  auto parse_result = parse_command_line(tokens);
  if (const auto* help_text = std::get_if<std::string>(&parse_result)) return {*help_text};
  ParsedCommand& parsed = std::get<ParsedCommand>(parse_result);
  parse_mapping_arguments(parsed.invocation, mapping_tokens);

  const py::gil_scoped_release released_gil;
  std::atomic<bool> is_interrupted = false;
  auto future =
      std::async(std::launch::async, execute_command, std::move(parsed), std::cref(is_interrupted));
  while (future.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) {
    const py::gil_scoped_acquire acquired_gil;
    is_interrupted = PyErr_CheckSignals() != 0;
    if (is_interrupted) throw py::error_already_set();
  }
  return future.get();
}

}  // namespace
}  // namespace flitwise

PYBIND11_MODULE(_core, module) {
  using flitwise::CommandResult;
  static const py::handle input_error_type =
      py::exception<flitwise::InputError>(module, "InputError", PyExc_ValueError).release();
  py::register_local_exception_translator([](std::exception_ptr exception) {
    try {
      std::rethrow_exception(std::move(exception));
    } catch (const flitwise::InputError& error) {
      // Unlike pybind11's default translator, PyErr_Format accepts a message with invalid UTF-8.
      PyErr_Format(input_error_type.ptr(), "%s", error.what());
    }
  });
  py::class_<CommandResult>(module, "CommandResult")
      .def_readonly("text", &CommandResult::text)
      .def_readonly("is_json", &CommandResult::is_json)
      .def_readonly("failure", &CommandResult::failure)
      .def_readonly("warnings", &CommandResult::warnings);
  module.def("run_command_line", flitwise::run_command_line, py::arg("tokens"),
             py::arg("mapping_tokens"));
  module.attr("version") = flitwise::get_version();
}

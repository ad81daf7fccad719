#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include "flitwise/commands/commands.hpp"
#include "flitwise/commands/fidelity_option.hpp"
#include "flitwise/commands/output.hpp"
#include "flitwise/commands/run/run_charts.hpp"
#include "flitwise/commands/run/run_document.hpp"
#include "flitwise/commands/run/trace_writer.hpp"
#include "flitwise/config/files.hpp"
#include "flitwise/config/text.hpp"

namespace flitwise {
namespace {

constexpr OutputFileKind trace_file_kind{
    "a trace that flitwise wrote", ".json",
    [](const std::filesystem::path& path) { return has_file_prefix(path, trace_file_prefix); }};

TraceSettings read_trace_options(const Invocation& invocation) {
  const std::optional<Value> window = invocation.find_value("trace-packets");
  if (!window) return {};
  if (!invocation.has_value("trace")) window->fail("requires a trace file; add --trace F.json");
  const std::string& text = window->text();
  const std::size_t separator = text.find("..");
  if (separator == std::string::npos) {
    window->fail("expected a time window FROM..TO, such as 10us..12us, but got " +
                 quote_text(text));
  }
  const TraceSettings settings{
      Value::of_text(text.substr(0, separator), window->get_location()).time(),
      Value::of_text(text.substr(separator + 2), window->get_location()).time()};
  if (settings.packets_until <= settings.packets_from) {
    window->fail("time window " + quote_text(text) + " must end after it starts");
  }
  return settings;
}

Document handle_run_command(const Invocation& invocation) {
  const auto trace_path = read_output_path(invocation, "trace", trace_file_kind);
  const TraceSettings trace_settings = read_trace_options(invocation);
  Value definition = invocation.load_input("scenario");
  for (const char* key : {"seed", "fidelity"}) {
    if (const auto value = invocation.find_value(key)) definition = definition.with(key, *value);
  }
  Scenario scenario = read_scenario(definition);
  if (invocation.has_value("no-fast-forward")) scenario.settings.fast_forward = false;
  if (trace_path || invocation.charts_requested) scenario.settings.trace = trace_settings;

  const RunResult result = simulate(std::move(scenario), invocation.make_progress_hook());
  if (trace_path) {
    write_file(*trace_path, format_trace_json(result, trace_settings));
    invocation.report_status("wrote " + trace_path->string());
  }
  Document document = make_run_document(result);
  if (invocation.charts_requested) document.charts = make_run_charts(result);
  return document;
}

}  // namespace

Command make_run_command() {
  return {
      .name = "run",
      .summary = "Simulate a scenario: a topology, a workload, errors and faults",
      .examples = {"flitwise run examples/dgx1.yaml",
                   "flitwise run examples/dgx1.yaml --set errors.ber=1e-7 --format json",
                   "flitwise run examples/dgx1.yaml --report run.html",
                   "flitwise run examples/dgx1.yaml --trace run.json --trace-packets 10us..12us"},
      .arguments = {{"scenario", "FILE", "Scenario YAML file", "", true},
                    {"--seed", "N", "Override the scenario's random seed"},
                    make_fidelity_option(),
                    {"--no-fast-forward", "", "Simulate every packet of a steady state"},
                    {"--trace", "F.json", "Also write a Perfetto-compatible trace"},
                    {"--trace-packets", "FROM..TO", "Trace every packet in this time window"}},
      .handler = handle_run_command,
  };
}

}  // namespace flitwise

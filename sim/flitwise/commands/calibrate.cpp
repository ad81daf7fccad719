#include <algorithm>
#include <array>
#include <filesystem>
#include <format>
#include <map>
#include <ranges>
#include <string>
#include <system_error>
#include <tuple>
#include <utility>
#include <vector>

#include "flitwise/commands/commands.hpp"
#include "flitwise/commands/fidelity_option.hpp"
#include "flitwise/commands/output.hpp"
#include "flitwise/config/catalog.hpp"
#include "flitwise/config/files.hpp"
#include "flitwise/study/validation/calibration.hpp"
#include "flitwise/study/validation/error_summary.hpp"

namespace flitwise {
namespace {

namespace fs = std::filesystem;

/// Reads the benchmark logs that the argument `key` names.
std::vector<LoggedRun> read_logged_runs(const Invocation& invocation, const std::string& key) {
  LogHints hints;
  if (const auto op = invocation.find_value("op")) {
    hints.kind = static_cast<Collective>(op->keyword(get_collective_names()));
  }
  if (const auto ranks = invocation.find_value("ranks")) {
    hints.rank_count = static_cast<int>(ranks->integer(2, 1 << 20));
  }
  std::vector<LoggedRun> runs;
  for (const Value& log : invocation.get_values(key)) {
    runs.append_range(read_benchmark_log(log.file_path(), hints));
  }
  return runs;
}

bool is_topology_file(const fs::path& path) {
  // A nested scope, because the files that this test reads are not inputs of the command.
  const FileAccessScope file_scope;
  try {
    read_topology(Value::load(path));
    return true;
  } catch (const InputError&) {
    return false;
  }
}

/// Returns the output path of the calibrated topology.
fs::path read_calibration_path(const Invocation& invocation) {
  const fs::path topology_stem = fs::path(invocation.get_value("topology").text()).stem();
  return read_output_path(invocation, "out", {"a valid topology", ".yaml", is_topology_file})
      .value_or(topology_stem.string() + "-calibrated.yaml");
}

void write_calibration(const Invocation& invocation, const fs::path& output_path,
                       const Calibration& calibration) {
  Value base_topology = invocation.get_value("topology");
  if (!std::ranges::contains(list_built_in_names(CatalogKind::machine), base_topology.text()) &&
      fs::exists(base_topology.file_path())) {
    // `extend` is resolved relative to the file that contains it.
    const fs::path relative_path =
        fs::proximate(base_topology.file_path(), fs::absolute(output_path).parent_path());
    base_topology = Value::of_text(relative_path.string());
  }
  std::string log_names;
  for (const Value& log : invocation.get_values("logs")) {
    log_names += (log_names.empty() ? "" : ", ") + log.file_path().filename().string();
  }
  const std::string yaml = format_calibrated_topology(
      invocation.apply_overrides(Value::of_map({{"extend", base_topology}})), calibration.values,
      log_names);
  if (!invocation.has_value("out") && fs::exists(output_path) &&
      !has_file_content(output_path, yaml)) {
    throw InputError({output_path.string()},
                     "file exists with different content; pass it as --out to overwrite it");
  }
  write_file(output_path, yaml);
}

double compute_relative_time_error(Time predicted, Time measured) {
  return to_us(predicted) / to_us(measured) - 1;
}

Table make_calibration_error_table(const Calibration& calibration) {
  struct ErrorComparison {
    ErrorSummary before, after;
  };
  constexpr std::array band_names{"from 128 MiB", "16 to 128 MiB", "under 16 MiB"};
  std::map<std::tuple<bool, Collective, int>, ErrorComparison> errors_by_group;
  for (const CalibratedRow& row : calibration.rows) {
    const int band_index = row.size >= 128 << 20 ? 0 : row.size >= 16 << 20 ? 1 : 2;
    ErrorComparison& errors = errors_by_group[{!row.fitted, row.kind, band_index}];
    errors.before.add_error(compute_relative_time_error(row.original_time, row.measured_time));
    errors.after.add_error(compute_relative_time_error(row.fitted_time, row.measured_time));
  }
  Table table{.key = "errors",
              .title = "Absolute error",
              .columns = {{"use", "rows"},
                          {"op", "collective"},
                          {"band", "sizes"},
                          {"rows", "count"},
                          make_percent_column("median_before", "median before"),
                          make_percent_column("median_after", "median after"),
                          make_percent_column("worst_after", "max after")}};
  for (const auto& [group, errors] : errors_by_group) {
    const auto [is_held_out, kind, band_index] = group;
    table.rows.push_back({is_held_out ? "left out" : "fitted", get_name(kind),
                          band_names[band_index], errors.after.get_sample_count(),
                          errors.before.get_median(), errors.after.get_median(),
                          errors.after.get_quantile(1)});
  }
  return table;
}

Table make_fitted_parameter_table(const Calibration& calibration) {
  Table table{.key = "parameters",
              .title = "Library parameters",
              .columns = {{"path", "parameter"}, {"before", "before"}, {"after", "after"}}};
  for (const FittedValue& value : calibration.values) {
    table.rows.push_back({value.path, value.original_value, value.fitted_value});
  }
  return table;
}

Table make_calibration_row_table(const Calibration& calibration) {
  Table table{.key = "rows",
              .columns = {{"log"},
                          {"op"},
                          {"ranks"},
                          {"size_bytes"},
                          {"fitted"},
                          {"measured_us"},
                          {"before_us"},
                          {"after_us"},
                          {"fidelity"},
                          {"fidelity_reason"}}};
  for (const CalibratedRow& row : calibration.rows) {
    table.rows.push_back({row.log_path, get_name(row.kind), row.rank_count, row.size, row.fitted,
                          to_us(row.measured_time), to_us(row.original_time),
                          to_us(row.fitted_time),
                          get_fidelity_name(row.fidelity_choice.get_selected_fidelity()),
                          row.fidelity_choice.describe_reason()});
  }
  return table;
}

Chart make_calibration_error_chart(const Calibration& calibration) {
  Series before{"before", {}, Series::Style::points};
  Series fitted{"after, fitted", {}, Series::Style::points};
  Series held_out{"after, held out", {}, Series::Style::points};
  for (const CalibratedRow& row : calibration.rows) {
    const auto size = static_cast<double>(row.size);
    before.points.push_back(
        {size, compute_relative_time_error(row.original_time, row.measured_time)});
    Series& after = row.fitted ? fitted : held_out;
    after.points.push_back({size, compute_relative_time_error(row.fitted_time, row.measured_time)});
  }
  return {"Time error",
          XyPlot{{"size", "B", Axis::Scale::log}, {"error", "%"}, {before, fitted, held_out}}};
}

Document handle_calibrate_command(const Invocation& invocation) {
  CalibrationInput input{invocation.apply_overrides(invocation.get_value("topology")),
                         read_logged_runs(invocation, "logs"),
                         read_logged_runs(invocation, "check")};
  if (const auto nodes = invocation.find_value("nodes")) {
    input.node_count = static_cast<int>(nodes->integer(1, 1 << 16));
  }
  const fs::path output_path = read_calibration_path(invocation);
  Runner runner(0, invocation.report_progress);
  const Calibration calibration = calibrate_library(input, runner);
  write_calibration(invocation, output_path, calibration);

  Document document{.title = "Calibration of " + invocation.get_value("topology").text()};
  document.add_field({"written", "written to"}, output_path.string());
  document.tables = {make_calibration_error_table(calibration),
                     make_fitted_parameter_table(calibration),
                     make_calibration_row_table(calibration)};
  add_fidelity_notes(document,
                     calibration.rows | std::views::transform(&CalibratedRow::fidelity_choice) |
                         std::ranges::to<std::vector>(),
                     "row");
  document.charts = {make_calibration_error_chart(calibration)};
  return document;
}

}  // namespace

Command make_calibrate_command() {
  return {
      .name = "calibrate",
      .summary = "Fit the collective library's parameters to nccl-tests or rccl-tests logs",
      .examples = {"flitwise calibrate dgx-a100 all_reduce.log --out mine.yaml",
                   "flitwise calibrate dgx-a100 all_reduce.log --check all_gather.log"},
      .arguments = {{"topology", "TOPOLOGY", "Built-in machine or YAML file of one node", "", true},
                    {"logs", "LOG", "Benchmark logs to fit", "", true, true},
                    {"--check", "LOG", "Held-out log, predicted but not fitted", "", false, true},
                    {"-o,--out", "FILE", "Output topology (default: NAME-calibrated.yaml)"},
                    {"--op", "OP", "Collective, for logs that do not name it"},
                    {"--ranks", "N", "Total GPU count, for logs without Rank lines"},
                    {"--nodes", "N", "Node count of the benchmark (default: from the logs)"}},
      .handler = handle_calibrate_command,
  };
}

}  // namespace flitwise

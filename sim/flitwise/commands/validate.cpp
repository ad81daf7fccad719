#include <array>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include "flitwise/commands/commands.hpp"
#include "flitwise/study/validation/validation.hpp"

namespace flitwise {
namespace {

using ValidatedCases = std::vector<ValidatedCase>;

/// If `option` is set, keeps only the `cases` whose member `field` equals it. Throws InputError if
/// no case matches.
void filter_measured_cases(std::vector<MeasuredCase>& cases, std::string MeasuredCase::* field,
                           const std::optional<Value>& option) {
  if (!option) return;
  const std::set<std::string> unique_names(std::from_range, cases | std::views::transform(field));
  const std::vector<std::string> names(std::from_range, unique_names);
  const std::string& name = names[option->keyword(names)];
  std::erase_if(cases, [&](const MeasuredCase& measured) { return measured.*field != name; });
}

/// Returns `columns`, followed by the columns that correspond to `append_error_cells`.
std::vector<Column> append_error_columns(std::vector<Column> columns) {
  columns.insert(columns.end(), {{"checked.rows", "held out"},
                                 make_percent_column("checked.median_error", "median"),
                                 make_percent_column("checked.p90_error", "90th pct"),
                                 {"fitted.rows", "fitted"},
                                 make_percent_column("fitted.median_error", "median")});
  return columns;
}

std::vector<Cell> append_error_cells(std::vector<Cell> cells, const BandErrors& errors) {
  cells.insert(cells.end(), {errors.held_out.get_sample_count(), errors.held_out.get_median(),
                             errors.held_out.get_quantile(0.9), errors.fitted.get_sample_count(),
                             errors.fitted.get_median()});
  return cells;
}

Table make_band_error_table(const ValidatedCases& cases) {
  Table table{.key = "bands",
              .title = "Absolute time error, by band",
              .columns = append_error_columns({{"band", "band"},
                                               make_percent_column("median_limit", "limit", 0),
                                               {"within_limits", "met"}}),
              .caption =
                  "Each measurement source group has equal weight. Limits apply to the "
                  "measurements held out of every fit."};
  for (const BandErrors& errors : group_errors_by_band(cases)) {
    if (errors.held_out.get_sample_count() + errors.fitted.get_sample_count() == 0) continue;
    table.rows.push_back(append_error_cells(
        {errors.band->name, errors.band->median_limit, errors.is_within_limits()}, errors));
  }
  return table;
}

/// Returns one combined table for JSON and CSV, followed by one table per band for text and HTML.
std::vector<Table> make_machine_error_tables(const ValidatedCases& cases) {
  std::map<std::tuple<std::string, std::string, const AccuracyBand*>, BandErrors> errors_by_group;
  for (const ValidatedCase& result : cases) {
    errors_by_group[{result.measured.machine, result.measured.op, result.band}].add_case(result);
  }
  Table combined_table{
      .key = "machines",
      .columns = append_error_columns({{"machine", "machine"}, {"op", "operation"}, {"band"}})};
  std::map<const AccuracyBand*, Table> tables_by_band;
  for (const auto& [group, errors] : errors_by_group) {
    const auto& [machine, op, band] = group;
    combined_table.rows.push_back(append_error_cells({machine, op, band->name}, errors));
    Table& band_table = tables_by_band[band];
    band_table.title = "By machine: " + std::string(band->name);
    band_table.columns = combined_table.columns;
    band_table.rows.push_back(combined_table.rows.back());
  }
  std::vector<Table> tables{std::move(combined_table)};
  tables.append_range(std::views::values(tables_by_band));
  return tables;
}

Table make_validated_case_table(const ValidatedCases& cases) {
  // Indexed by the enumerator of `MeasuredCase::unit`.
  constexpr std::array unit_names{"us", "GB/s", "GB/s (bus)", "TFLOP/s"};
  Table table{.key = "rows",
              .columns = {{"machine"},
                          {"op"},
                          {"ranks"},
                          {"variant"},
                          {"size"},
                          {"band"},
                          {"fitted"},
                          {"unit"},
                          {"measured"},
                          {"predicted"},
                          {"error"},
                          {"group"},
                          {"source"}}};
  for (const auto& [measured, band, rank_count, predicted, error] : cases) {
    table.rows.push_back({measured.machine, measured.op, rank_count > 0 ? Cell(rank_count) : Cell(),
                          measured.variant, measured.size, band->name, measured.fitted,
                          unit_names[std::to_underlying(measured.unit)], measured.value, predicted,
                          error, measured.group, measured.source});
  }
  return table;
}

std::vector<Table> make_validation_tables(const ValidatedCases& cases) {
  std::vector<Table> tables{make_band_error_table(cases)};
  tables.append_range(make_machine_error_tables(cases));
  tables.push_back(make_validated_case_table(cases));
  return tables;
}

std::vector<Chart> make_validation_charts(const ValidatedCases& cases) {
  BarPlot band_plot{{"median absolute error", "%"}, {}, {{"held out"}, {"limit"}}};
  for (const BandErrors& errors : group_errors_by_band(cases)) {
    if (!errors.is_within_limits().has_value()) continue;
    band_plot.categories.emplace_back(errors.band->name);
    band_plot.series[0].values.push_back(errors.held_out.get_median().value_or(0));
    band_plot.series[1].values.push_back(errors.band->median_limit.value_or(0));
  }
  std::map<std::string, std::map<std::string, std::vector<PlotPoint>>> points_by_machine;
  for (const ValidatedCase& result : cases) {
    if (!result.measured.is_collective() && result.measured.op != "copy") continue;
    points_by_machine[result.measured.machine][result.measured.op].push_back(
        {static_cast<double>(result.measured.size), result.error});
  }
  std::vector<Chart> charts{{"Error by band", band_plot}};
  for (const auto& [machine, points_by_op] : points_by_machine) {
    XyPlot plot{{"size", "B", Axis::Scale::log}, {"time error", "%"}};
    for (const auto& [op, points] : points_by_op) {
      plot.series.push_back({op, points, Series::Style::points});
    }
    charts.push_back({"Error on " + machine, std::move(plot),
                      "A positive error means that the model overestimates the time."});
  }
  return charts;
}

Document make_refit_document(const std::vector<MeasuredCase>& cases, Runner& runner) {
  Table table{.key = "parameters",
              .title = "Library parameters",
              .columns = {{"library", "library"},
                          {"path", "parameter"},
                          {"built_in", "built-in"},
                          {"fitted", "refitted"}}};
  for (const auto& [library, values] : refit_libraries(cases, runner)) {
    for (const FittedValue& value : values) {
      table.rows.push_back({library, value.path, value.original_value, value.fitted_value});
    }
  }
  return {.title = "Library parameters fitted to published measurements",
          .tables = {std::move(table)}};
}

Document handle_validate_command(const Invocation& invocation) {
  std::vector<MeasuredCase> cases = load_built_in_measurements();
  filter_measured_cases(cases, &MeasuredCase::machine, invocation.find_value("machine"));
  filter_measured_cases(cases, &MeasuredCase::op, invocation.find_value("op"));
  Runner runner(0, invocation.report_progress);
  if (invocation.has_value("refit")) return make_refit_document(cases, runner);
  const ValidatedCases results = validate_cases(cases, runner);
  Document document{.title = "Model validation against published measurements",
                    .tables = make_validation_tables(results),
                    .charts = make_validation_charts(results)};
  document.add_field({"cases", "cases"}, results.size());
  return document;
}

}  // namespace

Command make_validate_command() {
  return {
      .name = "validate",
      .summary = "Compare the model with published measurements of real machines",
      .examples = {"flitwise validate", "flitwise validate --machine dgx-h200 --report h200.html"},
      .arguments = {{"--machine", "NAME", "Filter by machine or GPU"},
                    {"--op", "OP", "Filter by operation"},
                    {"--refit", "", "Refit the built-in libraries and print their parameters"}},
      .handler = handle_validate_command,
      .accepts_overrides = false,
  };
}

}  // namespace flitwise

#include "flitwise/commands/sweep/sweep_document.hpp"

#include <algorithm>
#include <cctype>
#include <cstddef>
#include <utility>

#include "flitwise/commands/command.hpp"
#include "flitwise/commands/metric_columns.hpp"
#include "flitwise/commands/recorded_inputs.hpp"

namespace flitwise {
namespace {

/// Text and HTML always show time and goodput, and show a secondary metric if any point is nonzero.
bool is_metric_displayed(const SweepResult& result, Metric metric) {
  if (metric == Metric::time_ns || metric == Metric::goodput_GBps) return true;
  const bool is_secondary = metric == Metric::efficiency || metric == Metric::latency_p99_ns ||
                            metric == Metric::replays || metric == Metric::undetected_errors ||
                            metric == Metric::links_lost;
  return is_secondary && std::ranges::any_of(result.points, [&](const SeedSummary& point) {
           return point.metrics[metric].mean.value_or(0) > 0;
         });
}

std::vector<Column> make_sweep_columns(const SweepResult& result) {
  std::vector<Column> columns;
  const std::vector<std::string> titles = make_axis_titles(result.study);
  for (std::size_t axis = 0; axis < titles.size(); ++axis) {
    std::string title = titles[axis];
    for (const std::string& path : result.study.axes[axis].paths) {
      columns.push_back({.key = path, .title = std::exchange(title, ""), .has_literal_key = true});
    }
  }
  for (std::size_t index = 0; index < metric_count; ++index) {
    const auto metric = static_cast<Metric>(index);
    Column column = get_metric_column(metric);
    if (!is_metric_displayed(result, metric)) column.title.clear();
    if (result.study.seed_count > 1) {
      add_estimate_columns(columns, column);
    } else {
      // The counters of a single run are integers.
      if (metric >= Metric::bit_errors) column.precision = 0;
      columns.push_back(column);
    }
  }
  columns.insert(columns.end(), {{"bottleneck"}, {"failed_runs"}, {"cause", "failure"}});
  return columns;
}

std::vector<Cell> make_sweep_row(const SweepResult& result, std::size_t point_index) {
  const Study& study = result.study;
  const std::vector<std::size_t> coordinates = study.get_coordinates(point_index);
  std::vector<Cell> row;
  for (std::size_t axis = 0; axis < study.axes.size(); ++axis) {
    row.insert(row.end(), study.axes[axis].paths.size(),
               study.axes[axis].labels[coordinates[axis]]);
  }
  const SeedSummary& summary = result.points[point_index];
  for (const SampleMean& estimate : summary.metrics) {
    row.emplace_back(estimate.mean);
    if (study.seed_count > 1) row.emplace_back(estimate.ci95);
  }
  row.insert(row.end(),
             {summary.bottleneck, summary.failed_run_count, make_failure_cell(summary.failure)});
  return row;
}

}  // namespace

std::vector<std::string> make_axis_titles(const Study& study) {
  std::vector<std::string> titles;
  for (const SweepAxis& axis : study.axes) {
    const std::string path = "." + axis.paths.front();
    const auto is_valid_title = [&](const std::string& suffix) {
      return std::isdigit(static_cast<unsigned char>(suffix[1])) == 0 &&
             std::ranges::none_of(study.axes, [&](const SweepAxis& candidate) {
               return &candidate != &axis && ("." + candidate.paths.front()).ends_with(suffix);
             });
    };
    std::size_t start = path.rfind('.');
    while (start > 0 && !is_valid_title(path.substr(start))) start = path.rfind('.', start - 1);
    titles.push_back(path.substr(start + 1));
  }
  return titles;
}

Document make_sweep_document(const SweepResult& result) {
  const Study& study = result.study;
  Document document{.title = study.name.empty() ? "Sweep" : study.name};
  document.add_field({"points", "points"}, study.point_count);
  if (result.missing_run_count > 0) {
    document.is_partial = true;
    document.add_field({"runs_missing", "runs pending in other shards"}, result.missing_run_count);
    document.notes.emplace_back(
        "This task's shard is complete; the last task to finish writes results.csv. To execute all "
        "runs in one task, add `--share 0/1`.");
    return document;
  }
  document.add_field({"seeds", study.seed_count > 1 ? "seeds per point" : ""}, study.seed_count);
  document.add_seed(result.first_seed);
  if (result.creator_version != get_version()) {
    document.notes.push_back("This sweep was created by flitwise " + result.creator_version +
                             ", and its stored runs were reused. To rerun them with " +
                             get_version() + ", choose another --out.");
  }
  Table table{.key = "rows",
              .title = "Results",
              .columns = make_sweep_columns(result),
              .max_displayed_rows = 120};
  if (study.seed_count > 1) table.caption = "± is the 95% confidence interval over the seeds.";
  for (std::size_t point = 0; point < study.point_count; ++point) {
    table.rows.push_back(make_sweep_row(result, point));
  }
  document.tables.push_back(std::move(table));
  document.add_field({"failed_points", "failed points"},
                     std::ranges::count_if(result.points, [](const SeedSummary& point) {
                       return point.failed_run_count > 0;
                     }));
  document.inputs.push_back({"Scenario of the first point", study.get_scenario(0)});
  record_topology_and_libraries(document, *result.first_machine);
  return document;
}

}  // namespace flitwise

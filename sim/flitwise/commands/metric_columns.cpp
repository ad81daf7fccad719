#include "flitwise/commands/metric_columns.hpp"

#include <cmath>

namespace flitwise {

Column get_metric_column(Metric metric) {
  static const ByMetric<Column> columns{{{
      {"time_ns", "time", "", 0, Notation::duration},
      {"goodput_GBps", "goodput", "GB/s"},
      make_percent_column("efficiency", "efficiency"),
      {"latency_mean_ns", "mean latency", "", 0, Notation::duration},
      {"latency_p99_ns", "p99", "", 0, Notation::duration},
      {"latency_p999_ns", "p99.9", "", 0, Notation::duration},
      {"bit_errors", "bit errors", "", 1},
      {"crc_errors", "CRC errors", "", 1},
      {"replays", "replays", "", 1},
      {"undetected_errors", "undetected", "", 1},
      {"links_lost", "failed links", "", 1},
  }}};
  return columns[metric];
}

void add_estimate_columns(std::vector<Column>& columns, const Column& mean_column) {
  Column interval_column = mean_column;
  interval_column.key += "_ci95";
  if (!mean_column.title.empty()) interval_column.title = "±";
  interval_column.unit.clear();
  columns.insert(columns.end(), {mean_column, interval_column});
}

void add_estimate_cells(std::vector<Cell>& row, const SampleMean& estimate) {
  row.insert(row.end(), {estimate.mean, estimate.ci95});
}

Cell make_time_cell(const RunSummary& run) {
  return run.failure.empty() ? Cell(from_seconds(run.metrics[Metric::time_ns] / 1e9)) : Cell();
}

Cell make_failure_cell(const std::string& failure) {
  return failure.empty() ? Cell() : Cell(failure);
}

PlotPoint make_estimate_point(double x, const SampleMean& estimate) {
  PlotPoint point{x, estimate.mean.value_or(std::nan(""))};
  if (estimate.ci95) {
    point.y_low = point.y - *estimate.ci95;
    point.y_high = point.y + *estimate.ci95;
  }
  return point;
}

}  // namespace flitwise

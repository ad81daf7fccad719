#pragma once

#include <string>
#include <vector>

#include "flitwise/report/cell.hpp"
#include "flitwise/report/chart.hpp"
#include "flitwise/study/run_summary.hpp"

namespace flitwise {

Column get_metric_column(Metric metric);

/// Appends `mean_column`, followed by a column for the half-width of its 95% confidence interval.
void add_estimate_columns(std::vector<Column>& columns, const Column& mean_column);
/// Appends the two cells that correspond to the columns of `add_estimate_columns`.
void add_estimate_cells(std::vector<Cell>& row, const SampleMean& estimate);

/// Returns the simulated time of `run`, or an empty cell if the run failed.
Cell make_time_cell(const RunSummary& run);
/// Returns an empty cell if `failure` is empty.
Cell make_failure_cell(const std::string& failure);

/// Returns a point with the confidence interval as its error bar. If `estimate` has no mean, y is
/// NaN and the point is not drawn.
PlotPoint make_estimate_point(double x, const SampleMean& estimate);

}  // namespace flitwise

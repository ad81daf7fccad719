#include "flitwise/commands/sweep/sweep_charts.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <cstddef>
#include <ranges>
#include <string>
#include <utility>

#include "flitwise/commands/metric_columns.hpp"
#include "flitwise/commands/sweep/sweep_document.hpp"
#include "flitwise/report/charts/scale.hpp"

namespace flitwise {
namespace {

constexpr std::size_t max_sweep_lines = 8;
constexpr std::size_t max_heat_map_dimension = 64;
constexpr std::size_t max_points_per_line = 400;

/// Chooses a log scale if `values` are positive, their maximum is at least `min_ratio` times their
/// minimum, and their median is below a third of the maximum.
Axis::Scale choose_axis_scale(std::vector<double> values, double min_ratio) {
  std::erase_if(values, [](double value) { return std::isnan(value); });
  std::ranges::sort(values);
  const bool is_log = !values.empty() && values.front() > 0 &&
                      values.back() >= min_ratio * values.front() &&
                      values[(values.size() - 1) / 2] < values.back() / 3;
  return is_log ? Axis::Scale::log : Axis::Scale::linear;
}

/// Returns at most `max_samples` evenly spaced indices from 0 to `count - 1` inclusive.
std::vector<std::size_t> sample_indices(std::size_t count, std::size_t max_samples) {
  std::vector<std::size_t> indices(std::min(count, max_samples));
  for (std::size_t sample = 1; sample < indices.size(); ++sample) {
    indices[sample] = sample * (count - 1) / (indices.size() - 1);
  }
  return indices;
}

Axis make_metric_axis(Metric metric) {
  const Column column = get_metric_column(metric);
  Axis axis{metric == Metric::latency_p99_ns ? "p99 latency" : column.title, column.unit};
  if (column.notation == Notation::percent) axis.unit = "%";
  if (column.notation == Notation::duration) axis.unit = "ns";
  return axis;
}

class SweepChartBuilder {
 public:
  explicit SweepChartBuilder(const SweepResult& result)
      : result_(result), axes_(result.study.axes), titles_(make_axis_titles(result.study)) {
    // The x axis is preferably numeric with more than two values, and then the longest. Ties go to
    // the last axis, which varies fastest in the result table.
    const auto get_x_priority = [&](std::size_t axis) {
      const std::size_t value_count = get_axis_size(axis);
      return std::pair(value_count > 2 && is_numeric_axis(axis), value_count);
    };
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      if (get_x_priority(axis) >= get_x_priority(x_axis_)) x_axis_ = axis;
    }
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      if (axis == x_axis_) continue;
      row_axes_.push_back(axis);
      line_axes_.push_back(axis);
      if (line_axes_.size() > 1 && count_combinations(line_axes_) > max_sweep_lines) {
        line_axes_.pop_back();
        fixed_axes_.push_back(axis);
      }
    }
  }

  /// Appends the charts of `metric` to `charts`. A metric that is constant over all points is
  /// skipped, unless it is a nonzero goodput.
  void append_metric_charts(Metric metric, std::vector<Chart>& charts) const {
    const auto first_mean = result_.points.front().metrics[metric].mean;
    const bool is_constant = std::ranges::all_of(result_.points, [&](const SeedSummary& point) {
      return point.metrics[metric].mean == first_mean;
    });
    if (is_constant && (metric != Metric::goodput_GBps || first_mean.value_or(0) == 0)) return;
    Axis value_axis = make_metric_axis(metric);
    std::vector<double> means(result_.points.size());
    for (std::size_t point = 0; point < means.size(); ++point) {
      means[point] = get_mean(point, metric);
    }
    value_axis.scale = choose_axis_scale(std::move(means), 100);
    const std::string title =
        static_cast<char>(std::toupper(value_axis.title[0])) + value_axis.title.substr(1);
    charts.push_back({title + " against " + titles_[x_axis_], make_line_plot(metric, value_axis),
                      format_line_caption()});
    const std::size_t row_count = count_combinations(row_axes_);
    if (row_count <= 2) return;
    const bool is_sampled = std::max(row_count, get_axis_size(x_axis_)) > max_heat_map_dimension;
    charts.push_back({title + (is_sampled ? " at sampled points" : " at every point"),
                      make_heat_map(metric, value_axis)});
  }

 private:
  using AxisList = std::vector<std::size_t>;
  using Coordinates = std::vector<std::size_t>;  ///< the value index on each axis

  std::size_t get_axis_size(std::size_t axis) const { return axes_[axis].values.size(); }

  bool is_numeric_axis(std::size_t axis) const {
    return std::ranges::all_of(
        axes_[axis].values, [](const Value& value) { return parse_quantity(value).has_value(); });
  }

  std::size_t count_combinations(const AxisList& axes) const {
    std::size_t count = 1;
    for (const std::size_t axis : axes) count *= get_axis_size(axis);
    return count;
  }

  /// Decodes `combination_index` as a mixed-radix number over `axes`. Other coordinates are 0.
  Coordinates decode_combination(const AxisList& axes, std::size_t combination_index) const {
    Coordinates coordinates(axes_.size());
    for (const std::size_t axis : std::views::reverse(axes)) {
      coordinates[axis] = combination_index % get_axis_size(axis);
      combination_index /= get_axis_size(axis);
    }
    return coordinates;
  }

  /// Returns the row-major index of `coordinates`, with `x_index` as the coordinate on the x axis.
  std::size_t get_point_index(const Coordinates& coordinates, std::size_t x_index) const {
    std::size_t point = 0;
    for (std::size_t axis = 0; axis < axes_.size(); ++axis) {
      point = point * get_axis_size(axis) + (axis == x_axis_ ? x_index : coordinates[axis]);
    }
    return point;
  }

  double get_mean(std::size_t point_index, Metric metric) const {
    return result_.points[point_index].metrics[metric].mean.value_or(std::nan(""));
  }

  /// Returns a label such as "payload 64 B, dgx2". With `include_titles`, each numeric value is
  /// prefixed with the title of its axis.
  std::string format_combination(const AxisList& axes, const Coordinates& coordinates,
                                 bool include_titles) const {
    std::vector<std::string> labels;
    for (const std::size_t axis : axes) {
      const bool needs_title =
          include_titles && parse_quantity(axes_[axis].values[coordinates[axis]]);
      labels.push_back((needs_title ? titles_[axis] + " " : "") +
                       axes_[axis].labels[coordinates[axis]]);
    }
    return format_cell(labels, {});
  }

  std::string format_line_caption() const {
    std::string caption;
    if (!fixed_axes_.empty()) {
      caption = "At " + format_combination(fixed_axes_, Coordinates(axes_.size()), true) + ". ";
    }
    if (count_combinations(line_axes_) > max_sweep_lines) {
      caption += "Only a sample of the series is plotted. ";
    }
    if (result_.study.seed_count > 1)
      caption += "Error bars are 95% confidence intervals over the seeds.";
    return caption;
  }

  /// Sets the unit, scale and categories of the x axis of `plot`, and returns the x value of each
  /// of `x_indices`.
  std::vector<double> configure_x_axis(XyPlot& plot,
                                       const std::vector<std::size_t>& x_indices) const {
    if (is_numeric_axis(x_axis_)) {
      std::vector<double> x_values;
      for (const std::size_t index : x_indices) {
        const Quantity quantity = parse_quantity(axes_[x_axis_].values[index]).value_or(Quantity{});
        x_values.push_back(quantity.amount);
        plot.x.unit = std::max(plot.x.unit, quantity.unit);
      }
      plot.x.scale = choose_axis_scale(x_values, 8);
      // A log axis cannot show zero, and a linear axis would compress the small values. A wide
      // range that includes zero therefore uses a categorical axis.
      std::vector<double> nonzero_values = x_values;
      const bool has_zero = std::erase(nonzero_values, 0.0) > 0;
      if (!has_zero || choose_axis_scale(nonzero_values, 100) != Axis::Scale::log) return x_values;
    }
    plot.categories = axes_[x_axis_].labels;
    return {x_indices.begin(), x_indices.end()};
  }

  XyPlot make_line_plot(Metric metric, const Axis& value_axis) const {
    XyPlot plot{{titles_[x_axis_]}, value_axis};
    const auto x_indices = sample_indices(get_axis_size(x_axis_), max_points_per_line);
    const std::vector<double> x_values = configure_x_axis(plot, x_indices);
    const bool is_numeric = is_numeric_axis(x_axis_);
    for (const std::size_t line : sample_indices(count_combinations(line_axes_), max_sweep_lines)) {
      const Coordinates coordinates = decode_combination(line_axes_, line);
      Series series{line_axes_.empty() ? value_axis.title
                                       : format_combination(line_axes_, coordinates, true)};
      if (!is_numeric) series.style = Series::Style::points;
      for (const auto& [x, x_index] : std::views::zip(x_values, x_indices)) {
        const SeedSummary& summary = result_.points[get_point_index(coordinates, x_index)];
        series.points.push_back(make_estimate_point(x, summary.metrics[metric]));
      }
      if (!is_numeric && line_axes_.empty()) {
        for (PlotPoint& point : series.points) {
          if (std::isfinite(point.y)) point.label = format_axis_value(value_axis, point.y);
        }
      }
      std::ranges::stable_sort(series.points, {}, &PlotPoint::x);
      plot.series.push_back(std::move(series));
    }
    return plot;
  }

  HeatMap make_heat_map(Metric metric, const Axis& value_axis) const {
    std::vector<std::string> row_titles;
    row_titles.reserve(row_axes_.size());
    for (const std::size_t axis : row_axes_) row_titles.push_back(titles_[axis]);
    HeatMap heat_map{format_cell(row_titles, {}), titles_[x_axis_], value_axis};
    const auto x_indices = sample_indices(get_axis_size(x_axis_), max_heat_map_dimension);
    for (const std::size_t x_index : x_indices) {
      heat_map.column_labels.push_back(axes_[x_axis_].labels[x_index]);
    }
    const auto row_indices = sample_indices(count_combinations(row_axes_), max_heat_map_dimension);
    for (const std::size_t row_index : row_indices) {
      const Coordinates coordinates = decode_combination(row_axes_, row_index);
      heat_map.row_labels.push_back(format_combination(row_axes_, coordinates, false));
      for (const std::size_t x_index : x_indices) {
        heat_map.values.push_back(get_mean(get_point_index(coordinates, x_index), metric));
      }
    }
    return heat_map;
  }

  const SweepResult& result_;
  const std::vector<SweepAxis>& axes_;
  std::vector<std::string> titles_;
  std::size_t x_axis_ = 0;
  AxisList row_axes_;    ///< all axes except `x_axis_`; each combination is a heat map row
  AxisList line_axes_;   ///< the subset of `row_axes_` whose combinations each get a line
  AxisList fixed_axes_;  ///< the remaining `row_axes_`, which line plots fix at their first value
};

}  // namespace

std::vector<Chart> make_sweep_charts(const SweepResult& result) {
  std::vector<Chart> charts;
  if (result.study.axes.empty() || result.points.empty()) return charts;
  const SweepChartBuilder builder(result);
  for (const Metric metric : {Metric::goodput_GBps, Metric::efficiency, Metric::time_ns,
                              Metric::latency_p99_ns, Metric::replays}) {
    builder.append_metric_charts(metric, charts);
  }
  return charts;
}

}  // namespace flitwise

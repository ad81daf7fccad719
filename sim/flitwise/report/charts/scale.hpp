#pragma once

#include <limits>
#include <string>
#include <vector>

#include "flitwise/report/chart.hpp"
#include "flitwise/report/charts/svg.hpp"

namespace flitwise {

/// Formats `value` with the unit of `axis`: "64 KiB", "94.1%", "18.8 GB/s".
std::string format_axis_value(const Axis& axis, double value);
/// As `format_axis_value`, but omits a unit that `format_axis_title` includes.
std::string format_tick_label(const Axis& axis, double value);
/// Appends the unit to the title unless the tick labels include it: "Bandwidth (GB/s)".
std::string format_axis_title(const Axis& axis);

/// Maps data values to positions along an axis, and chooses round tick values.
class AxisScale {
 public:
  /// A numeric scale whose range contains all plottable `values`. `max_ticks` is at least 3.
  AxisScale(Axis axis, const std::vector<double>& values, int max_ticks);
  /// A categorical scale, on which `categories[i]` has the value `i`.
  AxisScale(Axis axis, const std::vector<std::string>& categories);

  double get_min() const { return min_; }
  double get_max() const { return max_; }
  /// True if `value` is finite and, on a log scale, positive.
  bool can_plot(double value) const;
  /// Maps `get_min()` to 0 and `get_max()` to 1. Values outside that range are clamped.
  double convert_to_fraction(double value) const;
  double convert_to_x(const Box& plot_area, double value) const {
    return plot_area.x + plot_area.width * convert_to_fraction(value);
  }
  double convert_to_y(const Box& plot_area, double value) const {
    return plot_area.get_bottom() - plot_area.height * convert_to_fraction(value);
  }
  double estimate_max_label_width() const;

  /// Draws vertical grid lines in `plot_area`, and the tick labels and title in new rows of `svg`.
  void draw_x_axis(Svg& svg, const Box& plot_area) const;
  /// Draws horizontal grid lines in `plot_area`. The tick labels and title need
  /// `estimate_max_label_width() + 34` pixels to its left.
  void draw_y_axis(Svg& svg, const Box& plot_area) const;

 private:
  struct Tick {
    double value = 0;
    std::string label;
  };

  void choose_linear_ticks(int max_ticks);
  void choose_log_ticks(int max_ticks);
  void add_tick(double value) { ticks_.push_back({value, format_tick_label(axis_, value)}); }

  Axis axis_;
  double min_ = std::numeric_limits<double>::infinity();
  double max_ = -std::numeric_limits<double>::infinity();
  std::vector<Tick> ticks_;
};

/// Allocates a row of `svg` for each of `labels` and draws the labels on the left. Returns the plot
/// area to the right of the labels.
Box draw_row_labels(Svg& svg, const std::vector<std::string>& labels, double row_height);

}  // namespace flitwise

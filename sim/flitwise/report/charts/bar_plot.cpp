#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include "flitwise/report/charts/draw.hpp"
#include "flitwise/report/charts/legend.hpp"
#include "flitwise/report/charts/palette.hpp"
#include "flitwise/report/charts/scale.hpp"

namespace flitwise {
namespace {

constexpr double bar_height = 16;
constexpr double bar_gap = 8;

/// Returns the bar from `start_value` to `end_value`, `y_offset` pixels below the top of `area`.
Box compute_bar_box(const AxisScale& scale, const Box& area, double y_offset, double start_value,
                    double end_value) {
  const double left = scale.convert_to_x(area, start_value);
  return {left, area.y + y_offset + bar_gap / 2, scale.convert_to_x(area, end_value) - left,
          bar_height};
}

void draw_bar_label(Svg& svg, const Box& bar, const std::string& label) {
  svg.draw_text({bar.get_right() + 5, bar.get_center().y}, label, {.size = 11});
}

AxisScale make_bar_scale(const BarPlot& plot) {
  std::vector<double> end_values{0};
  for (std::size_t row = 0; row < plot.categories.size(); ++row) {
    double stack_total = 0;
    for (const BarPlot::BarSeries& series : plot.series) {
      end_values.push_back(stack_total + series.values.at(row));
      // Rounding error in fractions that sum to 1 must not extend the axis past 100%.
      if (plot.is_stacked) stack_total = end_values.back() *= 1 - 1e-6;
    }
  }
  return {plot.axis, end_values, 8};
}

}  // namespace

void draw_plot(Svg& svg, const BarPlot& plot) {
  std::vector<LegendEntry> legend;
  legend.reserve(plot.series.size());
  for (const BarPlot::BarSeries& series : plot.series) {
    legend.push_back({series.name, get_series_fill(legend.size())});
  }
  if (legend.size() > 1) draw_legend(svg, legend);
  const double row_height =
      bar_gap + bar_height * (plot.is_stacked ? 1 : static_cast<double>(plot.series.size()));
  const Box area = draw_row_labels(svg, plot.categories, row_height);
  const AxisScale scale = make_bar_scale(plot);
  scale.draw_x_axis(svg, area);
  for (std::size_t row = 0; row < plot.categories.size(); ++row) {
    double stack_total = 0;
    for (std::size_t index = 0; index < plot.series.size(); ++index) {
      const double value = plot.series[index].values.at(row);
      if (!scale.can_plot(value)) continue;
      const double y_offset = row_height * static_cast<double>(row) +
                              (plot.is_stacked ? 0 : bar_height * static_cast<double>(index));
      const Box bar = compute_bar_box(scale, area, y_offset, stack_total, stack_total + value);
      svg.draw_rect(bar, legend[index].paint,
                    plot.categories[row] + "\n" + legend[index].name + ": " +
                        format_axis_value(plot.axis, value));
      if (plot.is_stacked) {
        stack_total += value;
      } else {
        draw_bar_label(svg, bar, format_tick_label(plot.axis, value));
      }
    }
  }
}

void draw_plot(Svg& svg, const Waterfall& waterfall) {
  constexpr double row_height = bar_height + bar_gap;
  std::vector<std::string> labels{waterfall.total.name};
  for (const Waterfall::Step& loss : waterfall.losses) labels.push_back(loss.name);
  labels.push_back(waterfall.remainder_name);
  const Box area = draw_row_labels(svg, labels, row_height);
  const AxisScale scale(waterfall.axis, {0, waterfall.total.value}, 8);
  scale.draw_x_axis(svg, area);

  std::size_t row = 0;
  const auto draw_bar = [&](double start, double end, std::size_t fill_index, const char* sign) {
    const Box bar = compute_bar_box(scale, area, row_height * static_cast<double>(row), start, end);
    const double fraction = (end - start) / waterfall.total.value;
    svg.draw_rect(bar, get_series_fill(fill_index),
                  labels[row++] + ": " + format_axis_value(waterfall.axis, end - start) + ", " +
                      format_axis_value({.unit = "%"}, fraction) + " of the total");
    draw_bar_label(svg, bar,
                   (end > start ? sign : "") + format_tick_label(waterfall.axis, end - start));
  };
  double remainder = waterfall.total.value;
  draw_bar(0, remainder, 4, "");
  for (const Waterfall::Step& loss : waterfall.losses) {
    draw_bar(remainder - loss.value, remainder, 1, "−");
    remainder -= loss.value;
  }
  draw_bar(0, std::max(remainder, 0.0), 0, "");
}

}  // namespace flitwise

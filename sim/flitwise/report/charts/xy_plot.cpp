#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <ranges>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/report/charts/draw.hpp"
#include "flitwise/report/charts/legend.hpp"
#include "flitwise/report/charts/palette.hpp"
#include "flitwise/report/charts/scale.hpp"

namespace flitwise {
namespace {

/// A line with more points shows about 8 markers. The others are transparent but keep a tooltip.
constexpr std::size_t max_markers_per_line = 40;

AxisScale make_x_scale(const XyPlot& plot) {
  if (!plot.categories.empty()) return {plot.x, plot.categories};
  std::vector<double> values;
  for (const Series& series : plot.series) {
    for (const PlotPoint& point : series.points) values.push_back(point.x);
  }
  return {plot.x, values, 11};
}

AxisScale make_y_scale(const XyPlot& plot) {
  std::vector<double> values{0};
  for (const Series& series : plot.series) {
    for (const PlotPoint& point : series.points) {
      values.insert(values.end(), {point.y, point.y_low.value_or(0), point.y_high.value_or(0)});
    }
  }
  return {plot.y, values, 8};
}

LegendEntry make_series_legend_entry(const Series& series, std::size_t series_index) {
  using Swatch = LegendEntry::Swatch;
  return {series.name,
          {.stroke = get_series_color(series_index),
           .stroke_width = 2,
           .dash_array = series.style == Series::Style::dashed ? "6 4" : ""},
          series.style == Series::Style::points ? Swatch::marker : Swatch::marked_line,
          series_index};
}

class XyPlotRenderer {
 public:
  /// Allocates the plot area and draws the axes.
  XyPlotRenderer(Svg& svg, const XyPlot& plot)
      : svg_(svg), plot_(plot), x_scale_(make_x_scale(plot)), y_scale_(make_y_scale(plot)) {
    const Box row = svg.allocate_row(340);
    const double left_margin = y_scale_.estimate_max_label_width() + 34;
    area_ = {row.x + left_margin, row.y + 10, row.width - left_margin - 20, row.height - 10};
    y_scale_.draw_y_axis(svg, area_);
    x_scale_.draw_x_axis(svg, area_);
    for (const Series& series : plot.series) {
      if (series.style == Series::Style::points) continue;
      if (series.points.size() > max_markers_per_line) continue;
      for (const PlotPoint& point : series.points) {
        if (!can_plot(point)) continue;
        auto& coincident_series =
            series_by_cell_[convert_to_grid_cell(convert_to_pixels(point.x, point.y))];
        if (!std::ranges::contains(coincident_series, &series)) {
          coincident_series.push_back(&series);
        }
      }
    }
  }

  void draw_series(const Series& series, const LegendEntry& style) {
    std::vector<PlotPoint> points = series.points;
    std::erase_if(points, [&](const PlotPoint& point) { return !can_plot(point); });
    const bool is_scatter = series.style == Series::Style::points;
    if (!is_scatter) {
      polylines_.push_back(make_polyline(points, series.style));
      svg_.draw_polyline(polylines_.back(), style.paint, series.name);
    }
    const std::size_t stride =
        is_scatter || points.size() <= max_markers_per_line ? 1 : points.size() / 8;
    for (std::size_t index = 0; index < points.size(); ++index) {
      const PlotPoint& point = points[index];
      const Point position = convert_to_pixels(point.x, point.y);
      const bool is_visible =
          index % stride == stride / 2 && is_marker_selected(series, position, index);
      if (point.y_low && point.y_high) draw_error_bar(point, style.paint.stroke);
      svg_.draw_marker(position, style.marker_index,
                       {is_visible ? style.paint.stroke : "transparent"},
                       format_tooltip(series, point));
      if (is_visible) occupied_boxes_.push_back(Box::make_centered_box(position, 8, 8));
      if (!point.label.empty()) point_labels_.emplace_back(position, point.label);
    }
  }

  /// Greedy label placement: each label gets an unoccupied box next to its point, preferably one
  /// that no line intersects. If there is none, the label appears only in the tooltip.
  void draw_point_labels() {
    const Font font{.size = 11};
    for (const auto& [position, label] : point_labels_) {
      const std::string text = font.truncate_to_width(label, 220);
      const std::vector<Box> candidates = find_free_boxes(position, font.estimate_width(text));
      if (candidates.empty()) continue;
      const auto preferred =
          std::ranges::find_if(candidates, [&](const Box& box) { return !intersects_line(box); });
      const Box box = preferred == candidates.end() ? candidates.front() : *preferred;
      const bool is_left = box.x < position.x;
      svg_.draw_text(
          {is_left ? box.get_right() : box.x, box.get_center().y}, text,
          {.anchor = is_left ? Font::Anchor::end : Font::Anchor::start, .size = font.size});
      occupied_boxes_.push_back(box);
    }
  }

 private:
  /// A cell of a grid with a pitch of 2 pixels. Markers in the same cell count as coincident.
  using GridCell = std::pair<long, long>;

  static GridCell convert_to_grid_cell(Point position) {
    return {std::lround(position.x / 2), std::lround(position.y / 2)};
  }

  bool can_plot(const PlotPoint& point) const {
    return x_scale_.can_plot(point.x) && y_scale_.can_plot(point.y);
  }

  Point convert_to_pixels(double x, double y) const {
    return {x_scale_.convert_to_x(area_, x), y_scale_.convert_to_y(area_, y)};
  }

  /// Selects among coincident markers round-robin by `point_index`, so every series stays visible.
  bool is_marker_selected(const Series& series, Point position, std::size_t point_index) const {
    const auto cell = series_by_cell_.find(convert_to_grid_cell(position));
    if (cell == series_by_cell_.end() || !std::ranges::contains(cell->second, &series)) return true;
    return cell->second[point_index % cell->second.size()] == &series;
  }

  /// Returns the unoccupied label boxes of `width` pixels next to `anchor`, in order of preference.
  std::vector<Box> find_free_boxes(Point anchor, double width) const {
    std::vector<Box> free_boxes;
    for (const Point offset : {Point{7, -18}, Point{7, 4}, Point{-7 - width, -18},
                               Point{-7 - width, 4}, Point{7, 18}, Point{-7 - width, -32}}) {
      const Box box{anchor.x + offset.x, anchor.y + offset.y, width, 14};
      const bool is_in_bounds = box.x >= area_.x && box.get_right() <= Svg::width &&
                                box.y >= area_.y - 18 && box.get_bottom() <= area_.get_bottom();
      const bool is_occupied = std::ranges::any_of(
          occupied_boxes_, [&](const Box& occupied) { return occupied.intersects_box(box); });
      if (is_in_bounds && !is_occupied) free_boxes.push_back(box);
    }
    return free_boxes;
  }

  bool intersects_line(const Box& box) const {
    for (const std::vector<Point>& polyline : polylines_) {
      for (const auto& [start, end] : polyline | std::views::pairwise) {
        if (box.intersects_segment(start, end)) return true;
      }
    }
    return false;
  }

  std::vector<Point> make_polyline(const std::vector<PlotPoint>& points,
                                   Series::Style style) const {
    std::vector<Point> polyline;
    for (const PlotPoint& point : points) {
      const Point position = convert_to_pixels(point.x, point.y);
      if (style == Series::Style::steps && !polyline.empty()) {
        polyline.push_back({position.x, polyline.back().y});
      }
      polyline.push_back(position);
    }
    return polyline;
  }

  void draw_error_bar(const PlotPoint& point, const std::string& color) {
    const Point low = convert_to_pixels(point.x, point.y_low.value_or(point.y));
    const Point high = convert_to_pixels(point.x, point.y_high.value_or(point.y));
    svg_.draw_polyline({{low.x - 4, low.y},
                        {low.x + 4, low.y},
                        low,
                        high,
                        {high.x - 4, high.y},
                        {high.x + 4, high.y}},
                       {.stroke = color});
  }

  std::string format_tooltip(const Series& series, const PlotPoint& point) const {
    const std::string x_text = plot_.categories.empty()
                                   ? format_axis_value(plot_.x, point.x)
                                   : plot_.categories.at(static_cast<std::size_t>(point.x));
    std::string tooltip = (point.label.empty() ? series.name : point.label) + "\n" + plot_.x.title +
                          ": " + x_text + "\n" + plot_.y.title + ": " +
                          format_axis_value(plot_.y, point.y);
    if (point.y_low && point.y_high) {
      tooltip += " (" + format_axis_value(plot_.y, *point.y_low) + " to " +
                 format_axis_value(plot_.y, *point.y_high) + ")";
    }
    return tooltip;
  }

  Svg& svg_;
  const XyPlot& plot_;
  AxisScale x_scale_, y_scale_;
  Box area_;
  std::vector<Box> occupied_boxes_;
  std::vector<std::vector<Point>> polylines_;
  std::map<GridCell, std::vector<const Series*>> series_by_cell_;
  std::vector<std::pair<Point, std::string>> point_labels_;
};

}  // namespace

void draw_plot(Svg& svg, const XyPlot& plot) {
  std::vector<LegendEntry> legend;
  legend.reserve(plot.series.size());
  for (const Series& series : plot.series) {
    legend.push_back(make_series_legend_entry(series, legend.size()));
  }
  // A single series needs a legend only if its name differs from the title of the y axis.
  const bool has_distinct_name =
      legend.size() == 1 && !legend.front().name.empty() && legend.front().name != plot.y.title;
  if (legend.size() > 1 || has_distinct_name) draw_legend(svg, legend);
  XyPlotRenderer renderer(svg, plot);
  for (const auto& [series, style] : std::views::zip(plot.series, legend)) {
    renderer.draw_series(series, style);
  }
  renderer.draw_point_labels();
}

}  // namespace flitwise

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <string>

#include "flitwise/report/charts/draw.hpp"
#include "flitwise/report/charts/legend.hpp"
#include "flitwise/report/charts/palette.hpp"
#include "flitwise/report/charts/scale.hpp"

namespace flitwise {
namespace {

constexpr double min_label_pitch = 16;

/// Returns the number of cells per axis label that keeps labels `min_label_pitch` pixels apart.
std::size_t compute_label_stride(double cell_size) {
  return static_cast<std::size_t>(std::ceil(min_label_pitch / cell_size));
}

void draw_row_axis(Svg& svg, const HeatMap& heat_map, const Box& area, double cell_height) {
  const Font font{Font::Anchor::end};
  const std::size_t stride = compute_label_stride(cell_height);
  for (std::size_t row = 0; row < heat_map.row_labels.size(); row += stride) {
    svg.draw_text({area.x - 8, area.y + cell_height * (static_cast<double>(row) + 0.5)},
                  font.truncate_to_width(heat_map.row_labels[row], area.x - Svg::margin - 32),
                  font);
  }
  const Font title_font{.anchor = Font::Anchor::middle, .rotation_degrees = -90};
  if (title_font.estimate_width(heat_map.row_title) <= area.height) {
    svg.draw_text({Svg::margin + 6, area.get_center().y}, heat_map.row_title, title_font);
  } else {
    svg.draw_text({Svg::margin, area.y - 10}, title_font.truncate_to_width(heat_map.row_title, 900),
                  {.color = muted_color});
  }
}

void draw_column_axis(Svg& svg, const HeatMap& heat_map, const Box& area, double cell_width) {
  const double label_width = std::min(Font{}.estimate_max_width(heat_map.column_labels), 160.0);
  const bool is_rotated = label_width + 6 > cell_width;
  const Font font{.anchor = is_rotated ? Font::Anchor::end : Font::Anchor::middle,
                  .rotation_degrees = is_rotated ? -90.0 : 0.0};
  svg.allocate_row(is_rotated ? label_width + 10 : 22);
  const std::size_t stride = compute_label_stride(cell_width);
  for (std::size_t column = 0; column < heat_map.column_labels.size(); column += stride) {
    svg.draw_text({area.x + cell_width * (static_cast<double>(column) + 0.5),
                   area.get_bottom() + (is_rotated ? 6 : 12)},
                  font.truncate_to_width(heat_map.column_labels[column], label_width), font);
  }
  svg.draw_text({area.get_center().x, svg.allocate_row(22).y + 12},
                Font{}.truncate_to_width(heat_map.column_title, area.width + 80),
                {Font::Anchor::middle});
}

}  // namespace

void draw_plot(Svg& svg, const HeatMap& heat_map) {
  if (heat_map.values.empty()) return;
  const Axis& axis = heat_map.value_axis;
  const AxisScale scale(axis, heat_map.values, 8);
  draw_colorbar(svg, format_axis_title(axis), format_tick_label(axis, scale.get_min()),
                format_tick_label(axis, scale.get_max()));
  svg.allocate_row(22);
  const auto row_count = static_cast<double>(heat_map.row_labels.size());
  const auto column_count = static_cast<double>(heat_map.column_labels.size());
  const double left_margin = std::min(Font{}.estimate_max_width(heat_map.row_labels), 220.0) + 32;
  const double cell_height = std::min(30.0, 640 / row_count);
  Box area = svg.allocate_row(cell_height * row_count);
  const double cell_width = std::min(130.0, (area.width - left_margin) / column_count);
  area = {area.x + left_margin, area.y, cell_width * column_count, area.height};
  draw_row_axis(svg, heat_map, area, cell_height);
  draw_column_axis(svg, heat_map, area, cell_width);

  for (std::size_t index = 0; index < heat_map.values.size(); ++index) {
    const double value = heat_map.values[index];
    if (!std::isfinite(value)) continue;
    const std::size_t row = index / heat_map.column_labels.size();
    const std::size_t column = index % heat_map.column_labels.size();
    const Box cell{area.x + cell_width * static_cast<double>(column),
                   area.y + cell_height * static_cast<double>(row), cell_width, cell_height};
    const double fraction = scale.convert_to_fraction(value);
    svg.draw_rect(cell, {sample_colormap(fraction), "#fff", cell_height > 8 ? 1 : 0.2},
                  heat_map.row_title + ": " + heat_map.row_labels.at(row) + "\n" +
                      heat_map.column_title + ": " + heat_map.column_labels[column] + "\n" +
                      format_axis_value(axis, value));
    const Font font{Font::Anchor::middle, fraction > 0.42 ? "#fff" : Font{}.color, 11};
    const std::string label = format_tick_label(axis, value);
    if (cell_height >= min_label_pitch && font.estimate_width(label) + 4 < cell_width) {
      svg.draw_text(cell.get_center(), label, font);
    }
  }
}

}  // namespace flitwise

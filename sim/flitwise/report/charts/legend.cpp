#include "flitwise/report/charts/legend.hpp"

#include <algorithm>

#include "flitwise/report/charts/palette.hpp"

namespace flitwise {

void draw_legend(Svg& svg, const std::vector<LegendEntry>& entries) {
  using Swatch = LegendEntry::Swatch;
  constexpr double swatch_width = 26;
  constexpr double entry_gap = 18;
  const Font font;
  const auto format_label = [&](const LegendEntry& entry) {
    return font.truncate_to_width(entry.name, 600);
  };
  const auto estimate_entry_width = [&](const LegendEntry& entry) {
    return swatch_width + 6 + font.estimate_width(format_label(entry));
  };
  double total_width = 0;
  double max_entry_width = 0;
  for (const LegendEntry& entry : entries) {
    total_width += estimate_entry_width(entry) + entry_gap;
    max_entry_width = std::max(max_entry_width, estimate_entry_width(entry));
  }
  // In a multi-row legend all entries have the same width, so that the columns are aligned.
  const bool is_single_row = total_width - entry_gap <= Svg::width - 2 * Svg::margin;
  Box row;
  double x = 0;
  for (const LegendEntry& entry : entries) {
    const double entry_width = is_single_row ? estimate_entry_width(entry) : max_entry_width;
    if (x + entry_width > row.get_right()) {
      row = svg.allocate_row(20);
      x = row.x;
    }
    const Point center{x + swatch_width / 2, row.get_center().y};
    if (entry.swatch == Swatch::area) {
      svg.draw_rect(Box::make_centered_box(center, 22, 12), entry.paint);
    }
    if (entry.swatch == Swatch::line || entry.swatch == Swatch::marked_line) {
      svg.draw_polyline({{x, center.y}, {x + swatch_width, center.y}}, entry.paint);
    }
    if (entry.swatch == Swatch::marker || entry.swatch == Swatch::marked_line) {
      svg.draw_marker(center, entry.marker_index, {entry.paint.stroke});
    }
    svg.draw_text({x + swatch_width + 6, center.y}, format_label(entry), font);
    x += entry_width + entry_gap;
  }
  if (!entries.empty()) svg.allocate_row(8);
}

void draw_colorbar(Svg& svg, const std::string& title, const std::string& min_label,
                   const std::string& max_label) {
  constexpr int step_count = 20;
  constexpr double step_width = 8;
  const Font font;
  const Box row = svg.allocate_row(22);
  const double y = row.y + 10;
  const double left = row.x + font.estimate_width(min_label) + 6;
  const double right = left + step_count * step_width + 6;
  svg.draw_text({left - 6, y}, min_label, {Font::Anchor::end, muted_color});
  for (int step = 0; step < step_count; ++step) {
    svg.draw_rect({left + step * step_width, y - 6, step_width + 0.5, 12},
                  {sample_colormap(step / (step_count - 1.0))});
  }
  svg.draw_text({right, y}, max_label, {.color = muted_color});
  svg.draw_text({right + font.estimate_width(max_label) + 18, y},
                font.truncate_to_width(title, 560), font);
}

}  // namespace flitwise

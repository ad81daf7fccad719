#include <algorithm>
#include <cstddef>
#include <ranges>
#include <string>
#include <vector>

#include "flitwise/report/charts/draw.hpp"
#include "flitwise/report/charts/legend.hpp"
#include "flitwise/report/charts/palette.hpp"
#include "flitwise/report/charts/scale.hpp"
#include "flitwise/report/writers/plain_text.hpp"

namespace flitwise {
namespace {

constexpr std::size_t max_drawn_tracks = 32;
constexpr double track_height = 24;

/// Skips each span that the previously drawn bar covers, which bounds the size of the SVG.
void draw_track(Svg& svg, const Timeline::Track& track, const Box& row, const AxisScale& scale,
                const std::vector<LegendEntry>& legend) {
  const Font font{.size = 11};
  double last_bar_right = 0;
  double last_label_right = 0;
  for (const Timeline::Span& span : track.spans) {
    const double left = scale.convert_to_x(row, to_ns(span.start));
    const double right = scale.convert_to_x(row, to_ns(span.end));
    if (right <= last_bar_right) continue;
    const Box bar{left, row.y + 3, std::max(right - left, 1.5), row.height - 6};
    last_bar_right = bar.get_right();
    Paint paint = std::ranges::find(legend, span.category, &LegendEntry::name)->paint;
    if (bar.width > 4) paint.stroke = "#fff";
    svg.draw_rect(bar, paint,
                  span.label + "\n" + format_time(span.start) + " to " + format_time(span.end) +
                      " (" + format_time(span.end - span.start) + ")");
    const Box label_box{left + 3, row.y + 5.5, font.estimate_width(span.label) + 6,
                        row.height - 11};
    if (span.label == track.name || left < last_label_right || label_box.get_right() + 3 > right) {
      continue;
    }
    svg.draw_rect(label_box, {"#ffffffd8"}, {}, 2);
    svg.draw_text({label_box.x + 3, label_box.get_center().y}, span.label, font);
    last_label_right = label_box.get_right();
  }
}

}  // namespace

void draw_plot(Svg& svg, const Timeline& timeline) {
  const auto tracks = timeline.tracks | std::views::take(max_drawn_tracks);
  std::vector<LegendEntry> legend;
  std::vector<std::string> track_names;
  double end_ns = 0;
  for (const Timeline::Track& track : tracks) {
    track_names.push_back(track.name);
    for (const Timeline::Span& span : track.spans) {
      end_ns = std::max(end_ns, to_ns(span.end));
      if (std::ranges::contains(legend, span.category, &LegendEntry::name)) continue;
      legend.push_back({span.category, get_series_fill(legend.size())});
    }
  }
  draw_legend(svg, legend);
  const Box area = draw_row_labels(svg, track_names, track_height);
  const AxisScale scale({"simulated time", "ns"}, {0, end_ns}, 10);
  scale.draw_x_axis(svg, area);
  Box row{area.x, area.y, area.width, track_height};
  for (const Timeline::Track& track : tracks) {
    draw_track(svg, track, row, scale, legend);
    row.y += track_height;
  }
  if (const std::size_t omitted_count = timeline.tracks.size() - tracks.size(); omitted_count > 0) {
    svg.draw_note("Omitted: " + format_count(omitted_count, "more row") + ".");
  }
}

}  // namespace flitwise

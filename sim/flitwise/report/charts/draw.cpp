#include "flitwise/report/charts/draw.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>
#include <variant>

namespace flitwise {
namespace {

bool has_finite_point(const Series& series) {
  return std::ranges::any_of(series.points,
                             [](const PlotPoint& point) { return std::isfinite(point.y); });
}

/// Converts the first 80 bytes of `title` to lower-case alphanumeric words joined by hyphens.
std::string make_title_slug(const std::string& title) {
  std::string slug;
  for (const unsigned char character : title.substr(0, 80)) {
    if (std::isalnum(character) != 0) {
      slug += static_cast<char>(std::tolower(character));
    } else if (!slug.empty() && !slug.ends_with('-')) {
      slug += '-';
    }
  }
  if (slug.ends_with('-')) slug.pop_back();
  return slug.empty() ? "chart" : slug;
}

}  // namespace

void draw_plot(Svg& svg, const CustomPlot& plot) { plot.draw_callback(svg); }

std::string format_svg(const Chart& chart, const std::string& id) {
  Svg svg(id, chart.title);
  std::visit([&](const auto& plot) { draw_plot(svg, plot); }, chart.plot);
  if (!chart.caption.empty()) svg.draw_note(chart.caption);
  return svg.to_string();
}

std::vector<Chart> filter_nonempty_charts(std::vector<Chart> charts) {
  std::erase_if(charts, [](const Chart& chart) {
    const auto* plot = std::get_if<XyPlot>(&chart.plot);
    return plot != nullptr && std::ranges::none_of(plot->series, has_finite_point);
  });
  return charts;
}

std::vector<std::string> make_chart_ids(const std::vector<Chart>& charts) {
  std::vector<std::string> ids;
  for (const Chart& chart : charts) {
    const std::string slug = make_title_slug(chart.title);
    std::string id = slug;
    for (int suffix = 2; std::ranges::contains(ids, id); ++suffix) {
      id = slug + "-" + std::to_string(suffix);
    }
    ids.push_back(std::move(id));
  }
  return ids;
}

}  // namespace flitwise

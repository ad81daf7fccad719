#pragma once

#include <string>
#include <vector>

#include "flitwise/report/chart.hpp"
#include "flitwise/report/charts/svg.hpp"

namespace flitwise {

/// Renders `chart` as an SVG document. `id` must be unique within the HTML page and contain only
/// letters, digits and hyphens.
std::string format_svg(const Chart& chart, const std::string& id);

/// Returns `charts` without the XY plots that have no finite y value.
std::vector<Chart> filter_nonempty_charts(std::vector<Chart> charts);

/// Derives a unique id from each chart's title. The ids are valid for `format_svg` and as file
/// names.
std::vector<std::string> make_chart_ids(const std::vector<Chart>& charts);

void draw_plot(Svg& svg, const XyPlot& plot);
void draw_plot(Svg& svg, const BarPlot& plot);
void draw_plot(Svg& svg, const Waterfall& waterfall);
void draw_plot(Svg& svg, const HeatMap& heat_map);
void draw_plot(Svg& svg, const Timeline& timeline);
void draw_plot(Svg& svg, const Roofline& roofline);
void draw_plot(Svg& svg, const CustomPlot& plot);

}  // namespace flitwise

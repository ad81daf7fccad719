#include <algorithm>
#include <cmath>
#include <vector>

#include "flitwise/report/charts/draw.hpp"
#include "flitwise/report/charts/scale.hpp"

namespace flitwise {
namespace {

double find_max_ceiling(const std::vector<Roofline::Ceiling>& ceilings) {
  return std::ranges::max(ceilings, {}, &Roofline::Ceiling::value).value;
}

/// Returns the arithmetic intensity, in FLOP/B, at which the two ceilings intersect.
double compute_ridge_intensity(double peak_TFLOPS, double bandwidth_GBps) {
  return peak_TFLOPS * 1e3 / bandwidth_GBps;
}

}  // namespace

void draw_plot(Svg& svg, const Roofline& roofline) {
  if (roofline.peaks_TFLOPS.empty() || roofline.bandwidths_GBps.empty()) return;
  const double max_TFLOPS = find_max_ceiling(roofline.peaks_TFLOPS);
  const double max_GBps = find_max_ceiling(roofline.bandwidths_GBps);
  double min_intensity = 1;
  double max_intensity = 10 * compute_ridge_intensity(max_TFLOPS, max_GBps);
  for (const PlotPoint& kernel : roofline.kernels) {
    if (kernel.x > 0) min_intensity = std::min(min_intensity, kernel.x / 2);
    max_intensity = std::max(max_intensity, kernel.x * 2);
  }
  // Round outward to powers of ten, so that the ceilings extend to the edges of the plot.
  min_intensity = std::pow(10, std::floor(std::log10(min_intensity)));
  max_intensity = std::pow(10, std::ceil(std::log10(max_intensity)));

  XyPlot plot{{"arithmetic intensity", "FLOP/B", Axis::Scale::log},
              {"performance", "TFLOP/s", Axis::Scale::log}};
  if (!roofline.kernels.empty()) {
    plot.series.push_back({"kernels", roofline.kernels, Series::Style::points});
  }
  for (const auto& [name, GBps] : roofline.bandwidths_GBps) {
    plot.series.push_back({name + ", " + format_axis_value({.unit = "GB/s"}, GBps),
                           {{min_intensity, min_intensity * GBps / 1e3},
                            {compute_ridge_intensity(max_TFLOPS, GBps), max_TFLOPS}},
                           Series::Style::dashed});
  }
  for (const auto& [name, TFLOPS] : roofline.peaks_TFLOPS) {
    plot.series.push_back(
        {name + ", " + format_axis_value(plot.y, TFLOPS),
         {{compute_ridge_intensity(TFLOPS, max_GBps), TFLOPS}, {max_intensity, TFLOPS}}});
  }
  draw_plot(svg, plot);
}

}  // namespace flitwise

#include "flitwise/report/charts/palette.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

namespace flitwise {

std::string get_series_color(std::size_t series_index) {
  // Based on the Okabe-Ito color-blind-safe palette.
  constexpr std::array colors{"#0072b2", "#e69f00", "#d55e00", "#009e73",
                              "#949fad", "#cc79a7", "#1f2933"};
  return colors[series_index % colors.size()];
}

Paint get_series_fill(std::size_t series_index) {
  return {.fill = get_series_color(series_index),
          .hatch_pattern = static_cast<int>(series_index % 4)};
}

std::string sample_colormap(double fraction) {
  constexpr std::array<std::array<double, 3>, 5> rgb_stops{
      {{245, 208, 102}, {242, 150, 72}, {214, 80, 78}, {132, 36, 112}, {36, 16, 78}}};
  const double position = std::clamp(fraction, 0.0, 1.0) * (rgb_stops.size() - 1);
  const std::size_t stop = std::min(static_cast<std::size_t>(position), rgb_stops.size() - 2);
  std::string color = "#";
  for (std::size_t component = 0; component < 3; ++component) {
    const double intensity = std::lerp(rgb_stops[stop][component], rgb_stops[stop + 1][component],
                                       position - static_cast<double>(stop));
    color += std::format("{:02x}", std::lround(intensity));
  }
  return color;
}

}  // namespace flitwise

#pragma once

#include <cstddef>
#include <string>

#include "flitwise/report/charts/svg.hpp"

namespace flitwise {

inline constexpr const char* muted_color = "#5f6b7a";
inline constexpr const char* grid_line_color = "#e3e7ec";

std::string get_series_color(std::size_t series_index);
/// Combines the series color with a hatch pattern, so that color-blind users can identify a series.
Paint get_series_fill(std::size_t series_index);
/// Samples the sequential colormap, which is light at `fraction` 0 and dark at 1.
std::string sample_colormap(double fraction);

}  // namespace flitwise

#pragma once

#include <cstddef>
#include <string>
#include <vector>

#include "flitwise/report/charts/svg.hpp"

namespace flitwise {

struct LegendEntry {
  enum class Swatch { area, line, marker, marked_line };
  std::string name;
  Paint paint;
  Swatch swatch = Swatch::area;
  std::size_t marker_index = 0;
};

/// Draws `entries` from left to right, and allocates as many rows of `svg` as they need.
void draw_legend(Svg& svg, const std::vector<LegendEntry>& entries);
/// Draws the colormap between `min_label` and `max_label`, followed by `title`.
void draw_colorbar(Svg& svg, const std::string& title, const std::string& min_label,
                   const std::string& max_label);

}  // namespace flitwise

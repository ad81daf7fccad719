#pragma once

#include <functional>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "flitwise/core/units.hpp"

namespace flitwise {

class Svg;

struct Axis {
  enum class Scale { linear, log };
  std::string title;
  /// Labels in "B" and "ns" get a unit prefix (64 KiB, 2 ms). With "%", the values are fractions.
  std::string unit;
  Scale scale = Scale::linear;
};

struct PlotPoint {
  double x = 0;
  double y = 0;
  std::optional<double> y_low, y_high;  ///< the ends of the error bar
  std::string label;                    ///< drawn next to the point unless it would overlap
};

struct Series {
  enum class Style { line, dashed, steps, points };
  std::string name;
  std::vector<PlotPoint> points;
  Style style = Style::line;
};

/// A line or scatter plot. Non-finite points, and non-positive points on a log axis, are omitted.
struct XyPlot {
  Axis x, y;
  std::vector<Series> series;
  /// If not empty, each `PlotPoint::x` is an index into this list.
  std::vector<std::string> categories;
};

/// Horizontal bars, grouped or stacked by category.
struct BarPlot {
  struct BarSeries {
    std::string name;
    std::vector<double> values;  ///< indexed by category
  };
  Axis axis;
  std::vector<std::string> categories;
  std::vector<BarSeries> series;
  bool is_stacked = false;
};

/// A waterfall chart: `total`, each of the `losses` subtracted from it, and the remainder.
struct Waterfall {
  struct Step {
    std::string name;
    double value = 0;
  };
  Axis axis;
  Step total;
  std::vector<Step> losses;
  std::string remainder_name;
};

struct HeatMap {
  std::string row_title, column_title;
  Axis value_axis;
  std::vector<std::string> row_labels, column_labels;
  std::vector<double> values;  ///< cell values in row-major order; a NaN cell is not drawn
};

struct Timeline {
  struct Span {
    std::string label;
    std::string category;  ///< selects the color
    Time start{}, end{};
  };
  struct Track {
    std::string name;
    std::vector<Span> spans;  ///< sorted by `start`
  };
  std::vector<Track> tracks;
};

struct Roofline {
  struct Ceiling {
    std::string name;
    double value = 0;
  };
  std::vector<Ceiling> peaks_TFLOPS;
  std::vector<Ceiling> bandwidths_GBps;
  std::vector<PlotPoint> kernels;  ///< x in FLOP/B, y in TFLOP/s
};

/// A plot type that a higher layer defines. `draw_callback` runs each time the chart is rendered,
/// so it must own the data that it draws.
struct CustomPlot {
  std::function<void(Svg&)> draw_callback;
};

/// The data of a chart. The renderer chooses the axis ranges, ticks, colors and layout.
struct Chart {
  std::string title;  ///< the title also determines the name of the SVG file
  std::variant<XyPlot, BarPlot, Waterfall, HeatMap, Timeline, Roofline, CustomPlot> plot;
  std::string caption;
};

}  // namespace flitwise

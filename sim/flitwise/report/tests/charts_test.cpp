#include <gmock/gmock.h>

#include <cmath>
#include <limits>
#include <vector>

#include "flitwise/report/charts/draw.hpp"
#include "flitwise/report/charts/scale.hpp"

namespace flitwise {
namespace {

TEST(AxisScale, RangeIsRoundedOutwardToTicks) {
  const AxisScale linear_scale({}, {0, 18.8}, 6);
  EXPECT_EQ(linear_scale.get_max(), 20);
  EXPECT_EQ(linear_scale.convert_to_fraction(5), 0.25);
  const AxisScale log_scale({.scale = Axis::Scale::log}, {0, 3e-12, 2e-5}, 10);
  EXPECT_NEAR(log_scale.convert_to_fraction(1e-8), 0.5, 1e-12);
  const AxisScale size_scale({"", "B", Axis::Scale::log}, {32, 200}, 10);
  EXPECT_EQ(size_scale.get_min(), 32);
  EXPECT_EQ(size_scale.get_max(), 256);
}

TEST(AxisScale, RangeContainsValuesOfAnyMagnitude) {
  for (const auto scale_kind : {Axis::Scale::linear, Axis::Scale::log}) {
    for (int exponent = 0; exponent < 23; ++exponent) {
      const double min_value = 1.3e-18 * std::pow(37, exponent);
      for (const double ratio : {1.0, 1.001, 1.9, 7.0, 420.0, 1e9}) {
        const AxisScale scale({.scale = scale_kind}, {min_value, min_value * ratio}, 8);
        EXPECT_LE(scale.get_min(), min_value * (1 + 1e-6) + 1e-8 * min_value * ratio);
        EXPECT_GE(scale.get_max(), min_value * ratio * (1 - 1e-6));
        EXPECT_LT(scale.get_min(), scale.get_max());
      }
    }
  }
}

TEST(AxisScale, UnitAppearsInTitleOrTickLabels) {
  EXPECT_EQ(format_axis_title({"Bandwidth", "GB/s"}), "Bandwidth (GB/s)");
  EXPECT_EQ(format_tick_label({"", "B"}, 65536), "64 KiB");
  EXPECT_EQ(format_tick_label({"", "ns"}, 2e6), "2 ms");
  EXPECT_EQ(format_tick_label({"", "%"}, 0.5), "50%");
  EXPECT_EQ(format_tick_label({}, 2.5e-9), "2.5e-9");
}

TEST(Charts, NonFiniteValuesAreOmittedFromSvg) {
  const double nan = std::nan("");
  const double infinity = std::numeric_limits<double>::infinity();
  const Axis log_axis{.scale = Axis::Scale::log};
  for (const Chart& chart : std::vector<Chart>{
           {"", XyPlot{}},
           {"",
            XyPlot{log_axis, log_axis, {{"", {{0, 1}, {1, nan}, {infinity, 1}, {1, 1, 0, 2}}}}}},
           {"", BarPlot{}},
           {"", BarPlot{log_axis, {"a", "b"}, {{"", {0, nan}}}}},
           {"", HeatMap{"", "", {}, {"a"}, {"b"}, {nan}}},
           {"", Timeline{}},
           {"", Roofline{}}}) {
    EXPECT_THAT(format_svg(chart, "c"), testing::Not(testing::ContainsRegex("nan|inf")));
  }
}

TEST(Charts, PlotWithoutFinitePointsIsFilteredOut) {
  const std::vector<Chart> charts =
      filter_nonempty_charts({{"empty", XyPlot{{}, {}, {{"", {{1, std::nan("")}}}}}},
                              {"nonempty", XyPlot{{}, {}, {{"", {{1, 1}}}}}, "At 10 ns."}});
  ASSERT_EQ(charts.size(), 1U);
  EXPECT_THAT(format_svg(charts.front(), "c"), testing::HasSubstr(">At 10 ns.<"));
}

TEST(Charts, CustomPlotIsDrawnBetweenTitleAndCaption) {
  const CustomPlot plot{[](Svg& svg) { svg.draw_note("body"); }};
  EXPECT_THAT(format_svg({"title", plot, "caption"}, "c"),
              testing::ContainsRegex(">title<.*>body<.*>caption<"));
}

TEST(Charts, IdsAreUniqueSlugsOfTitles) {
  EXPECT_THAT(make_chart_ids({{"Link load"}, {"../Link: load!"}, {"?"}}),
              testing::ElementsAre("link-load", "link-load-2", "chart"));
}

TEST(Box, DetectsSegmentIntersection) {
  const Box box{10, 10, 20, 10};
  EXPECT_TRUE(box.intersects_segment({0, 15}, {40, 15}));
  EXPECT_TRUE(box.intersects_segment({0, 0}, {40, 40}));
  EXPECT_FALSE(box.intersects_segment({0, 15}, {15, 0}));
  EXPECT_FALSE(box.intersects_segment({0, 15}, {5, 15}));
}

}  // namespace
}  // namespace flitwise

#include "flitwise/report/charts/scale.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <format>
#include <utility>

#include "flitwise/report/cell.hpp"
#include "flitwise/report/charts/palette.hpp"

namespace flitwise {
namespace {

constexpr double rounding_tolerance = 1e-9;

bool has_unit_in_tick_labels(const Axis& axis) {
  return axis.unit.empty() || axis.unit == "B" || axis.unit == "ns" || axis.unit == "%";
}

/// Rounds `value` up to 1, 2 or 5 times a power of ten.
double round_up_to_tick(double value) {
  const double power = std::pow(10, std::floor(std::log10(value)));
  for (const double factor : {1, 2, 5}) {
    if (factor * power >= value * (1 - rounding_tolerance)) return factor * power;
  }
  return 10 * power;
}

}  // namespace

std::string format_tick_label(const Axis& axis, double value) {
  if (value == 0) return axis.unit == "%" ? "0%" : "0";
  if (axis.unit == "%") return std::format("{:.3g}%", 100 * value);
  if (axis.unit == "B") return format_size(std::llround(value));
  if (axis.unit == "ns") return format_time(from_seconds(value * 1e-9));
  if (std::abs(value) >= 1e3 && std::abs(value) < 1e7) return format_cell(std::llround(value), {});
  if (std::abs(value) >= 1e-2 && std::abs(value) < 1e3) return std::format("{:.4g}", value);
  std::string scientific = std::format("{:.2e}", value);
  const std::size_t exponent_index = scientific.find('e');
  if (exponent_index == std::string::npos) return scientific;
  return std::format("{:g}e{}", std::stod(scientific.substr(0, exponent_index)),
                     std::stoi(scientific.substr(exponent_index + 1)));
}

std::string format_axis_value(const Axis& axis, double value) {
  return format_tick_label(axis, value) + (has_unit_in_tick_labels(axis) ? "" : " " + axis.unit);
}

std::string format_axis_title(const Axis& axis) {
  return has_unit_in_tick_labels(axis) ? axis.title : axis.title + " (" + axis.unit + ")";
}

AxisScale::AxisScale(Axis axis, const std::vector<double>& values, int max_ticks)
    : axis_(std::move(axis)) {
  for (const double value : values) {
    if (!can_plot(value)) continue;
    min_ = std::min(min_, value);
    max_ = std::max(max_, value);
  }
  if (min_ > max_) min_ = max_ = 1;
  if (axis_.scale == Axis::Scale::log) {
    choose_log_ticks(max_ticks);
  } else {
    choose_linear_ticks(max_ticks);
  }
}

AxisScale::AxisScale(Axis axis, const std::vector<std::string>& categories)
    : axis_{std::move(axis.title)}, min_(-0.5), max_(static_cast<double>(categories.size()) - 0.5) {
  constexpr std::size_t max_ticks = 12;
  const std::size_t stride = (categories.size() + max_ticks - 1) / max_ticks;
  for (std::size_t index = 0; index < categories.size(); index += stride) {
    ticks_.push_back({static_cast<double>(index), categories[index]});
  }
}

void AxisScale::choose_linear_ticks(int max_ticks) {
  // Labels have four significant digits, too few for the ticks of a range narrower than 1%.
  if (max_ - min_ <= 0.01 * std::abs(max_)) min_ = std::min(0.0, 2 * min_);
  if (max_ <= min_) max_ = min_ + 1;
  const double min_step = (max_ - min_) / (max_ticks - 1);
  const double step = axis_.unit == "B" ? std::exp2(std::max(0.0, std::ceil(std::log2(min_step))))
                                        : round_up_to_tick(min_step);
  const auto first_index = std::llround(std::floor(min_ / step + rounding_tolerance));
  const auto last_index = std::llround(std::ceil(max_ / step - rounding_tolerance));
  min_ = static_cast<double>(first_index) * step;
  max_ = static_cast<double>(last_index) * step;
  for (auto index = first_index; index <= last_index; ++index) {
    add_tick(static_cast<double>(index) * step);
  }
}

void AxisScale::choose_log_ticks(int max_ticks) {
  const bool is_binary = axis_.unit == "B";
  const double base = is_binary ? 2 : 10;
  const auto convert_to_exponent = [&](double value) { return std::log(value) / std::log(base); };
  const int min_exponent =
      static_cast<int>(std::floor(convert_to_exponent(min_) + rounding_tolerance));
  const int max_exponent =
      std::max(min_exponent + 1,
               static_cast<int>(std::ceil(convert_to_exponent(max_) - rounding_tolerance)));
  // A narrow decimal range gets three ticks per decade: 1, 2 and 5.
  if (!is_binary && 3 * convert_to_exponent(max_ / min_) + 2 < max_ticks) {
    min_ = round_up_to_tick(min_ / 2.5 * (1 + 2 * rounding_tolerance));
    max_ = round_up_to_tick(std::max(max_, 1.5 * min_));
    add_tick(min_);
    while (ticks_.back().value < max_ / 1.5) add_tick(round_up_to_tick(1.5 * ticks_.back().value));
    return;
  }
  min_ = std::pow(base, min_exponent);
  max_ = std::pow(base, max_exponent);
  int stride = (max_exponent - min_exponent) / max_ticks + 1;
  int exponent = min_exponent;
  if (!is_binary) {
    stride = static_cast<int>(std::lround(round_up_to_tick(stride)));
    while (exponent % stride != 0) ++exponent;
  }
  for (; exponent <= max_exponent; exponent += stride) add_tick(std::pow(base, exponent));
}

bool AxisScale::can_plot(double value) const {
  return std::isfinite(value) && (axis_.scale == Axis::Scale::linear || value > 0);
}

double AxisScale::convert_to_fraction(double value) const {
  value = std::clamp(value, min_, max_);
  if (axis_.scale == Axis::Scale::log) return std::log(value / min_) / std::log(max_ / min_);
  return (value - min_) / (max_ - min_);
}

double AxisScale::estimate_max_label_width() const {
  double max_width = 0;
  for (const Tick& tick : ticks_) {
    max_width = std::max(max_width, Font{}.estimate_width(tick.label));
  }
  return max_width;
}

void AxisScale::draw_x_axis(Svg& svg, const Box& plot_area) const {
  const Font font{Font::Anchor::middle, muted_color};
  const double max_label_width = plot_area.width / static_cast<double>(ticks_.size());
  const double bottom = plot_area.get_bottom();
  const Box label_row = svg.allocate_row(24);
  for (const Tick& tick : ticks_) {
    const double x = convert_to_x(plot_area, tick.value);
    svg.draw_polyline({{x, plot_area.y}, {x, bottom + 4}}, {.stroke = grid_line_color});
    svg.draw_text({x, label_row.y + 14}, font.truncate_to_width(tick.label, max_label_width), font);
  }
  svg.draw_polyline({{plot_area.x, bottom}, {plot_area.get_right(), bottom}},
                    {.stroke = muted_color});
  svg.draw_text({plot_area.get_center().x, svg.allocate_row(20).y + 11}, format_axis_title(axis_),
                {Font::Anchor::middle});
}

void AxisScale::draw_y_axis(Svg& svg, const Box& plot_area) const {
  for (const Tick& tick : ticks_) {
    const double y = convert_to_y(plot_area, tick.value);
    svg.draw_polyline({{plot_area.x - 4, y}, {plot_area.get_right(), y}},
                      {.stroke = grid_line_color});
    svg.draw_text({plot_area.x - 8, y}, tick.label, {Font::Anchor::end, muted_color});
  }
  const Font font{.anchor = Font::Anchor::middle, .rotation_degrees = -90};
  svg.draw_text({plot_area.x - estimate_max_label_width() - 26, plot_area.get_center().y},
                font.truncate_to_width(format_axis_title(axis_), plot_area.height + 20), font);
}

Box draw_row_labels(Svg& svg, const std::vector<std::string>& labels, double row_height) {
  const Font font{Font::Anchor::end};
  const double label_width = std::min(font.estimate_max_width(labels), 300.0);
  Box area = svg.allocate_row(row_height * static_cast<double>(labels.size()));
  double y = area.y + row_height / 2;
  for (const std::string& label : labels) {
    svg.draw_text({area.x + label_width, y}, font.truncate_to_width(label, label_width), font);
    y += row_height;
  }
  area.x += label_width + 10;
  // The last 50 pixels are reserved for the value label of the longest bar.
  area.width -= label_width + 10 + 50;
  return area;
}

}  // namespace flitwise

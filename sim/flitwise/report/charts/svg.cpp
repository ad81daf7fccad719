#include "flitwise/report/charts/svg.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <utility>

#include "flitwise/report/charts/palette.hpp"
#include "flitwise/report/writers/plain_text.hpp"

namespace flitwise {
namespace {

constexpr double character_width_em = 0.61;
constexpr std::array hatch_paths{"M-1 1l2-2M0 6l6-6M5 7l2-2", "M-1 5l2 2M0 0l6 6M5-1l2 2",
                                 "M3 2v1.5", "M3 0v6"};

}  // namespace

std::string escape_markup(std::string_view text) {
  std::string escaped;
  for (const char character : escape_unprintable_except_newlines(text)) {
    if (std::string_view("&<>\"'").contains(character)) {
      escaped += std::format("&#{};", int{character});
    } else {
      escaped += character;
    }
  }
  return escaped;
}

bool Box::intersects_segment(Point start, Point end) const {
  // Separating axis test on the two coordinate axes and on the normal of the segment.
  const Point delta{end.x - start.x, end.y - start.y};
  const Point midpoint{start.x + delta.x / 2, start.y + delta.y / 2};
  const Point center = get_center();
  const double cross_product = delta.x * (center.y - start.y) - delta.y * (center.x - start.x);
  return intersects_box(make_centered_box(midpoint, std::abs(delta.x), std::abs(delta.y))) &&
         2 * std::abs(cross_product) <= std::abs(delta.x) * height + std::abs(delta.y) * width;
}

double Font::estimate_width(std::string_view text) const {
  const std::size_t column_count = compute_display_width(escape_unprintable(text));
  return static_cast<double>(column_count) * character_width_em * size;
}

double Font::estimate_max_width(const std::vector<std::string>& texts) const {
  double max_width = 0;
  for (const std::string& text : texts) max_width = std::max(max_width, estimate_width(text));
  return max_width;
}

std::string Font::truncate_to_width(std::string_view text, double max_width) const {
  const double max_columns = std::max(1.0, max_width / (character_width_em * size) + 0.01);
  return truncate_text(escape_unprintable(text), static_cast<std::size_t>(max_columns));
}

Svg::Svg(std::string id, const std::string& title) : id_(std::move(id)), title_(title) {
  const Box row = allocate_row(32);
  const Font font{.size = 15, .is_bold = true};
  draw_text({row.x, row.y + 12}, font.truncate_to_width(title, row.width - 100), font);
}

Box Svg::allocate_row(double height) {
  const Box row{margin, height_, width - 2 * margin, height};
  height_ += height;
  return row;
}

void Svg::append_shape(std::string_view tag, const std::string& geometry, const Paint& paint,
                       std::string_view tooltip) {
  body_ += std::format(R"(<{} {} fill="{}")", tag, geometry, paint.fill);
  if (paint.stroke != "none") {
    body_ += std::format(R"( stroke="{}" stroke-width="{:.1f}")", paint.stroke, paint.stroke_width);
  }
  if (!paint.dash_array.empty()) {
    body_ += std::format(R"( stroke-dasharray="{}")", paint.dash_array);
  }
  body_ += tooltip.empty() ? "/>\n"
                           : std::format("><title>{}</title></{}>\n", escape_markup(tooltip), tag);
}

void Svg::draw_rect(const Box& box, const Paint& paint, std::string_view tooltip,
                    double corner_radius) {
  const std::string geometry =
      std::format(R"(x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="{}")", box.x, box.y,
                  std::max(box.width, 0.0), std::max(box.height, 0.0), corner_radius);
  append_shape("rect", geometry, paint, tooltip);
  if (paint.hatch_pattern == 0) return;
  uses_hatch_patterns_ = true;
  const std::size_t pattern_index = (paint.hatch_pattern - 1) % hatch_paths.size();
  append_shape("rect", geometry, {std::format("url(#{}-{})", id_, pattern_index)}, tooltip);
}

void Svg::draw_polyline(const std::vector<Point>& points, const Paint& paint,
                        std::string_view tooltip) {
  std::string coordinates;
  for (const Point& point : points) coordinates += std::format("{:.1f},{:.1f} ", point.x, point.y);
  append_shape("polyline", "points=\"" + coordinates + "\"", paint, tooltip);
}

void Svg::draw_curve(Point start, Point control, Point end, const Paint& paint,
                     std::string_view tooltip) {
  const std::string geometry = std::format(R"(d="M{:.1f} {:.1f}Q{:.1f} {:.1f} {:.1f} {:.1f}")",
                                           start.x, start.y, control.x, control.y, end.x, end.y);
  append_shape("path", geometry, paint, tooltip);
}

void Svg::draw_marker(Point center, std::size_t marker_index, const Paint& paint,
                      std::string_view tooltip) {
  constexpr std::array marker_paths{"m-4 0a4 4 0 1 0 8 0a4 4 0 1 0-8 0",
                                    "m-3.5-3.5h7v7h-7z",
                                    "m0-5l5 8.5h-10z",
                                    "m0-5l5 5l-5 5l-5-5z",
                                    "m0 5l5-8.5h-10z",
                                    "m-1.5-5h3v3.5h3.5v3h-3.5v3.5h-3v-3.5h-3.5v-3h3.5z"};
  const std::string geometry = std::format(R"(d="M{:.1f} {:.1f}{}")", center.x, center.y,
                                           marker_paths[marker_index % marker_paths.size()]);
  append_shape("path", geometry, paint, tooltip);
}

void Svg::draw_text(Point position, std::string_view text, const Font& font) {
  constexpr std::array anchor_names{"start", "middle", "end"};
  if (text.empty()) return;
  const std::string transform = font.rotation_degrees == 0
                                    ? ""
                                    : std::format(R"x( transform="rotate({} {:.1f} {:.1f})")x",
                                                  font.rotation_degrees, position.x, position.y);
  body_ += std::format(
      R"(<text x="{:.1f}" y="{:.1f}" dy=".35em" font-size="{}" text-anchor="{}" fill="{}"{}{}>)"
      "{}</text>\n",
      position.x, position.y, font.size, anchor_names.at(std::to_underlying(font.anchor)),
      font.color, font.is_bold ? R"( font-weight="600")" : "", transform, escape_markup(text));
}

void Svg::draw_note(const std::string& text) {
  const Font font{.color = muted_color};
  allocate_row(4);
  for (const std::string& line : split_text_lines(wrap_text("", escape_unprintable(text), 124))) {
    const Box row = allocate_row(17);
    draw_text({row.x, row.get_center().y}, font.truncate_to_width(line, row.width), font);
  }
}

std::string Svg::to_string() const {
  std::string patterns;
  for (std::size_t index = 0; uses_hatch_patterns_ && index < hatch_paths.size(); ++index) {
    patterns += std::format(
        R"(<pattern id="{}-{}" width="6" height="6" patternUnits="userSpaceOnUse">)"
        R"(<path d="{}" stroke="#fff" stroke-opacity=".55" stroke-width="1.2"/></pattern>)",
        id_, index, hatch_paths[index]);
  }
  return std::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {0} {1:.0f}" width="{0}" )"
      R"(height="{1:.0f}" font-family="system-ui, Helvetica, Arial, sans-serif" role="img" )"
      R"(aria-label="{2}">{3}<style>svg text{{pointer-events:none}}</style>)"
      R"(<rect width="100%" height="100%" rx="8" fill="#fff"/>)"
      "\n{4}</svg>\n",
      width, height_ + 12, escape_markup(title_), patterns, body_);
}

}  // namespace flitwise

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

namespace flitwise {

/// Escapes `text` for use in an element or a quoted attribute of HTML or SVG.
std::string escape_markup(std::string_view text);

/// A position in pixels. The y axis points down.
struct Point {
  double x = 0;
  double y = 0;
};

/// An axis-aligned rectangle whose top left corner is (`x`, `y`).
struct Box {
  double x = 0, y = 0, width = 0, height = 0;

  static Box make_centered_box(Point center, double width, double height) {
    return {center.x - width / 2, center.y - height / 2, width, height};
  }
  double get_right() const { return x + width; }
  double get_bottom() const { return y + height; }
  Point get_center() const { return {x + width / 2, y + height / 2}; }
  bool intersects_box(const Box& box) const {
    return x < box.get_right() && box.x < get_right() && y < box.get_bottom() &&
           box.y < get_bottom();
  }
  bool intersects_segment(Point start, Point end) const;
};

struct Paint {
  std::string fill = "none";
  std::string stroke = "none";
  double stroke_width = 1;
  std::string dash_array;
  int hatch_pattern = 0;  ///< the pattern drawn over the fill of a rectangle; 0 for none
};

struct Font {
  enum class Anchor { start, middle, end };
  Anchor anchor = Anchor::start;
  std::string color = "#1f2933";
  double size = 12;
  bool is_bold = false;
  double rotation_degrees = 0;  ///< clockwise rotation angle

  /// Overestimates the width of `text` in pixels, because the viewer's font metrics are unknown.
  double estimate_width(std::string_view text) const;
  double estimate_max_width(const std::vector<std::string>& texts) const;
  /// Truncates `text` with an ellipsis if it is wider than `max_width` pixels.
  std::string truncate_to_width(std::string_view text, double max_width) const;
};

/// Builds an SVG image of fixed width, whose height grows as rows are allocated from the top down.
/// A `tooltip` is displayed when the pointer hovers over the shape.
class Svg {
 public:
  static constexpr double width = 960;
  static constexpr double margin = 20;

  /// Draws `title`. `id` prefixes the pattern ids, which must be unique within an HTML page.
  Svg(std::string id, const std::string& title);

  /// Extends the image by `height` pixels and returns the new area between the margins.
  Box allocate_row(double height);

  void draw_rect(const Box& box, const Paint& paint, std::string_view tooltip = {},
                 double corner_radius = 0);
  void draw_polyline(const std::vector<Point>& points, const Paint& paint,
                     std::string_view tooltip = {});
  /// Draws a quadratic Bezier curve.
  void draw_curve(Point start, Point control, Point end, const Paint& paint,
                  std::string_view tooltip);
  /// Draws a data point marker. `marker_index` selects the shape, modulo the number of shapes.
  void draw_marker(Point center, std::size_t marker_index, const Paint& paint,
                   std::string_view tooltip = {});
  /// Draws one line of text, vertically centered on `position`.
  void draw_text(Point position, std::string_view text, const Font& font = {});
  /// Draws `text` word-wrapped in the muted color, and allocates a row for each line.
  void draw_note(const std::string& text);

  /// Returns a standalone SVG document, which is also valid inline in HTML.
  std::string to_string() const;

 private:
  void append_shape(std::string_view tag, const std::string& geometry, const Paint& paint,
                    std::string_view tooltip);

  std::string id_;
  std::string title_;
  std::string body_;
  double height_ = 12;
  bool uses_hatch_patterns_ = false;
};

}  // namespace flitwise

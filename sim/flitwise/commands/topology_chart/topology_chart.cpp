#include "flitwise/commands/topology_chart/topology_chart.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <cstdlib>
#include <format>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <utility>

#include "flitwise/commands/topology_chart/link_geometry.hpp"
#include "flitwise/commands/topology_chart/topology_layout.hpp"
#include "flitwise/report/cell.hpp"
#include "flitwise/report/charts/legend.hpp"
#include "flitwise/report/charts/palette.hpp"
#include "flitwise/report/charts/scale.hpp"
#include "flitwise/report/writers/plain_text.hpp"

namespace flitwise {
namespace {

Paint get_idle_link_paint() { return {.stroke = "#b4bdc9"}; }
Paint get_down_link_paint() {
  return {.stroke = "#1f2933", .stroke_width = 2, .dash_array = "2 5"};
}

/// Abbreviates the names of `nodes` to their common prefix and the first number in each name:
/// "gpu8–15", "leaf0,4,8,12", or "node0–15" for the NICs of those nodes.
std::string format_group_label(const Topology& topology, const std::vector<NodeId>& nodes) {
  const std::string& first_name = topology.nodes[nodes.front()].name;
  if (nodes.size() == 1) return first_name;
  const std::string prefix = first_name.substr(0, first_name.find_first_of("0123456789"));
  std::set<std::uint64_t> numbers;
  for (const NodeId node : nodes) {
    const std::string& name = topology.nodes[node].name;
    if (!name.starts_with(prefix) || name.find_first_of("0123456789") != prefix.size()) {
      return first_name + "…";
    }
    numbers.insert(std::strtoull(name.c_str() + prefix.size(), nullptr, 10));
  }
  const std::uint64_t min_number = *numbers.begin();
  const std::uint64_t max_number = *numbers.rbegin();
  if (max_number > min_number && max_number - min_number + 1 == numbers.size()) {
    return std::format("{}{}–{}", prefix, min_number, max_number);
  }
  std::string number_list;
  for (const std::uint64_t number : numbers) {
    number_list += (number_list.empty() ? "" : ",") + std::to_string(number);
  }
  return prefix + number_list;
}

/// Returns a note such as "Each line represents 4 to 5 nvlink4 links.", or an empty string if every
/// bundle between two groups has one link.
std::string format_bundle_note(const std::vector<DrawnLinkBundle>& bundles) {
  std::map<std::string, std::set<std::size_t>> link_counts_by_protocol;
  for (const DrawnLinkBundle& bundle : bundles) {
    if (!bundle.is_internal()) link_counts_by_protocol[bundle.protocol].insert(bundle.link_count);
  }
  std::string note;
  for (const auto& [protocol, link_counts] : link_counts_by_protocol) {
    if (*link_counts.rbegin() == 1) continue;
    note += note.empty() ? "Each line represents " : ", or ";
    if (link_counts.size() > 1) note += format_cell(*link_counts.begin(), {}) + " to ";
    note += format_count(*link_counts.rbegin(), protocol + " link");
  }
  return note.empty() ? "" : note + ".";
}

bool is_idle_bundle(const DrawnLinkBundle& bundle) {
  return bundle.max_utilization == 0 && bundle.down_link_count == 0;
}

class TopologyRenderer {
 public:
  TopologyRenderer(Svg& svg, const TopologyChartData& data)
      : svg_(svg), data_(data), topology_(data.machine->topology()) {
    constexpr std::array dash_arrays{"", "7 3", "2 2", "9 3 2 3"};
    for (const LinkType& type : topology_.link_types) {
      if (std::ranges::contains(protocol_legend_, type.protocol.name, &LegendEntry::name)) continue;
      const std::size_t index = protocol_legend_.size();
      protocol_legend_.push_back(
          {type.protocol.name,
           {"none", get_series_color(index), 1.6, dash_arrays[index % dash_arrays.size()]},
           LegendEntry::Swatch::line});
    }
  }

  void draw_link_legend(bool has_idle_links) {
    std::vector<LegendEntry> entries = protocol_legend_;
    if (has_utilization()) {
      draw_colorbar(svg_, "link utilization (max of both directions)", "0%", "100%");
      entries.clear();
      if (has_idle_links) {
        entries.push_back({"idle", get_idle_link_paint(), LegendEntry::Swatch::line});
      }
    }
    if (std::ranges::contains(data_.is_link_down, true)) {
      entries.push_back({"down", get_down_link_paint(), LegendEntry::Swatch::line});
    }
    draw_legend(svg_, entries);
  }

  void draw_panel(const TopologyPanel& panel, const std::vector<DrawnLinkBundle>& bundles) {
    panel_top_ = svg_.allocate_row(panel.height).y;
    stroke_scale_ = bundles.size() > 64 ? 0.5 : bundles.size() > 32 ? 0.7 : 1;
    const bool is_sparse = panel.has_gpu_to_gpu_links && bundles.size() <= 32;
    draws_individual_links_ = is_sparse && std::ranges::all_of(bundles, [](const auto& bundle) {
                                return bundle.link_count <= 4;
                              });
    std::vector<LinkCurve> curves;
    bool has_wraparound = false;
    for (const DrawnLinkBundle& bundle : bundles) {
      std::vector<LinkCurve> segments = make_wraparound_stubs(panel, bundle);
      has_wraparound = has_wraparound || !segments.empty();
      if (segments.empty()) {
        segments = {bundle.is_internal() ? LinkCurve{} : find_link_curve(panel, bundle)};
      }
      for (const LinkCurve& segment : segments) draw_bundle(panel, bundle, segment);
      curves.push_back(segments.front());
    }
    for (const NodeGroup& group : panel.groups) draw_group(group);
    if (is_sparse && has_utilization()) draw_utilization_labels(panel, bundles, curves);
    if (has_wraparound) svg_.draw_note("A stub at an edge wraps around to the opposite edge.");
    const std::string note = format_bundle_note(bundles);
    if (!draws_individual_links_ && !note.empty()) svg_.draw_note(note);
  }

 private:
  bool has_utilization() const { return !data_.utilization.empty(); }

  Point convert_to_image_coordinates(Point point) const { return {point.x, point.y + panel_top_}; }

  std::string format_group_name(const NodeGroup& group) const {
    const std::string& first_name = topology_.nodes[group.nodes.front()].name;
    if (group.nodes.size() == 1) return first_name;
    return first_name + " to " + topology_.nodes[group.nodes.back()].name;
  }

  Paint get_bundle_paint(const DrawnLinkBundle& bundle) const {
    if (!has_utilization()) {
      return std::ranges::find(protocol_legend_, bundle.protocol, &LegendEntry::name)->paint;
    }
    if (bundle.max_utilization == 0) return get_idle_link_paint();
    return {.stroke = sample_colormap(bundle.max_utilization),
            .stroke_width = 1.5 + 3 * bundle.max_utilization};
  }

  std::string format_tooltip(const TopologyPanel& panel, const DrawnLinkBundle& bundle) const {
    std::string tooltip = format_group_name(panel.groups[bundle.first_group]);
    if (!bundle.is_internal()) {
      tooltip += " – " + format_group_name(panel.groups[bundle.second_group]);
    }
    tooltip += "\n" + format_count(bundle.link_count, bundle.protocol + " link");
    if (bundle.down_link_count > 0) tooltip += std::format(", {} down", bundle.down_link_count);
    if (!has_utilization()) return tooltip;
    return tooltip + "\nmax load " + format_axis_value({.unit = "%"}, bundle.max_utilization);
  }

  /// Draws `bundle` along `curve`, or as an outline around its group if the bundle is internal.
  void draw_bundle(const TopologyPanel& panel, const DrawnLinkBundle& bundle,
                   const LinkCurve& curve) {
    const std::string tooltip = format_tooltip(panel, bundle);
    const auto get_line_paint = [&](std::size_t line_index) {
      if (line_index < bundle.down_link_count) return get_down_link_paint();
      Paint paint = get_bundle_paint(bundle);
      paint.stroke_width = std::max(1.0, paint.stroke_width * stroke_scale_);
      return paint;
    };
    if (bundle.is_internal()) {
      const Box& box = panel.groups[bundle.first_group].box;
      const Point center = convert_to_image_coordinates(box.get_center());
      svg_.draw_rect(Box::make_centered_box(center, box.width + 6, box.height + 6),
                     get_line_paint(0), tooltip, 6);
      return;
    }
    const std::size_t line_count = draws_individual_links_ ? bundle.link_count : 1;
    for (std::size_t line_index = 0; line_index < line_count; ++line_index) {
      const double offset =
          5.5 * (static_cast<double>(line_index) - static_cast<double>(line_count - 1) / 2);
      svg_.draw_curve(convert_to_image_coordinates(curve.get_point(0, offset)),
                      convert_to_image_coordinates(curve.get_point(0.5, offset + curve.deflection)),
                      convert_to_image_coordinates(curve.get_point(1, offset)),
                      get_line_paint(line_index), tooltip);
    }
  }

  /// Positions the labels greedily in reverse drawing order, so the most utilized have priority.
  void draw_utilization_labels(const TopologyPanel& panel,
                               const std::vector<DrawnLinkBundle>& bundles,
                               const std::vector<LinkCurve>& curves) {
    std::vector<Box> occupied_boxes(std::from_range,
                                    panel.groups | std::views::transform(&NodeGroup::box));
    for (std::size_t index = bundles.size(); index-- > 0;) {
      const DrawnLinkBundle& bundle = bundles[index];
      if (bundle.is_internal() || bundle.max_utilization == 0) continue;
      const std::optional<Box> box = find_curve_label_box(curves, index, occupied_boxes);
      if (!box) continue;
      occupied_boxes.push_back(*box);
      const Point center = convert_to_image_coordinates(box->get_center());
      svg_.draw_rect(Box::make_centered_box(center, box->width, box->height),
                     {"#fff", get_bundle_paint(bundle).stroke}, format_tooltip(panel, bundle),
                     box->height / 2);
      const long percent = std::lround(100 * bundle.max_utilization);
      svg_.draw_text(center, percent == 0 ? "<1%" : std::format("{}%", percent),
                     {.anchor = Font::Anchor::middle, .size = 11});
    }
  }

  void draw_group(const NodeGroup& group) {
    // Both arrays are indexed by NodeKind.
    constexpr std::array fill_colors{"#dcecf8", "#fdf0d5", "#e9ecf0", "#dff3ea"};
    constexpr std::array corner_radii{5.0, 0.0, 16.0, 10.0};
    const Device& device = topology_.get_device(group.nodes.front());
    const auto kind_index = std::to_underlying(device.kind);
    const std::string device_label =
        (group.nodes.size() == 1 ? "" : std::to_string(group.nodes.size()) + " × ") + device.name;
    const Point center = convert_to_image_coordinates(group.box.get_center());
    svg_.draw_rect(Box::make_centered_box(center, group.box.width, group.box.height),
                   {fill_colors.at(kind_index), muted_color},
                   format_group_name(group) + "\n" + device_label, corner_radii.at(kind_index));
    draw_fitted_text({center.x, center.y - 7}, format_group_label(topology_, group.nodes),
                     group.box.width, {Font::Anchor::middle});
    draw_fitted_text({center.x, center.y + 8}, device_label, group.box.width,
                     {Font::Anchor::middle, muted_color, 10});
  }

  /// Reduces the font size to a minimum of 9 pixels, then truncates `text` to fit `box_width`.
  void draw_fitted_text(Point position, const std::string& text, double box_width, Font font) {
    while (font.size > 9 && font.estimate_width(text) > box_width - 4) --font.size;
    svg_.draw_text(position, font.truncate_to_width(text, box_width - 2), font);
  }

  Svg& svg_;
  const TopologyChartData& data_;
  const Topology& topology_;
  std::vector<LegendEntry> protocol_legend_;
  // State of the current panel, set by `draw_panel`.
  double panel_top_ = 0;
  double stroke_scale_ = 1;
  bool draws_individual_links_ = false;  ///< one line per link instead of one per bundle
};

void draw_topology(Svg& svg, const TopologyChartData& data) {
  std::vector<TopologyPanel> panels = compute_topology_layout(data.machine->topology());
  std::vector<std::vector<DrawnLinkBundle>> bundles_by_panel;
  bundles_by_panel.reserve(panels.size());
  for (const TopologyPanel& panel : panels) {
    bundles_by_panel.push_back(make_link_bundles(data, panel));
  }
  const bool is_tier_panel_idle = !data.utilization.empty() && panels.size() > 1 &&
                                  std::ranges::all_of(bundles_by_panel.back(), is_idle_bundle);
  if (is_tier_panel_idle) {
    panels.pop_back();
    bundles_by_panel.pop_back();
  }

  TopologyRenderer renderer(svg, data);
  renderer.draw_link_legend(
      std::ranges::any_of(std::views::join(bundles_by_panel), is_idle_bundle));
  for (const auto& [panel, bundles] : std::views::zip(panels, bundles_by_panel)) {
    if (panels.size() > 1) {
      svg.draw_text({Svg::margin, svg.allocate_row(24).y + 12}, panel.title,
                    {.color = muted_color, .is_bold = true});
    }
    renderer.draw_panel(panel, bundles);
  }
  if (is_tier_panel_idle)
    svg.draw_note("The links to switches and hosts are idle and are omitted.");
}

}  // namespace

CustomPlot make_topology_plot(TopologyChartData data) {
  return {[data = std::move(data)](Svg& svg) { draw_topology(svg, data); }};
}

}  // namespace flitwise

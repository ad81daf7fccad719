#include "flitwise/commands/topology_chart/link_geometry.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <ranges>
#include <tuple>
#include <utility>

namespace flitwise {
namespace {

/// GPU-to-GPU links and links between adjacent boxes connect the box centers. Links between rows
/// connect the facing edges, and the other links within a row attach to the row's outer edge.
LinkCurve make_straight_curve(const TopologyPanel& panel, const DrawnLinkBundle& bundle) {
  // Groups are in row-major order, so `first` is above `second` or to its left.
  const Box& first = panel.groups[bundle.first_group].box;
  const Box& second = panel.groups[bundle.second_group].box;
  const bool is_adjacent = first.y == second.y && bundle.second_group == bundle.first_group + 1;
  if (panel.has_gpu_to_gpu_links || is_adjacent) return {first.get_center(), second.get_center()};
  if (first.y != second.y) {
    return {{first.get_center().x, first.get_bottom()}, {second.get_center().x, second.y}};
  }
  const double edge_y = first.y < panel.height / 2 ? first.y : first.get_bottom();
  return {{first.get_center().x, edge_y}, {second.get_center().x, edge_y}};
}

/// True if `curve` stays inside `panel` and avoids all boxes except the ends of `bundle`.
bool is_curve_unobstructed(const TopologyPanel& panel, const DrawnLinkBundle& bundle,
                           const LinkCurve& curve) {
  constexpr int sample_count = 60;
  const double clearance = panel.has_gpu_to_gpu_links ? 12 : 1;
  for (int sample = 1; sample < sample_count; ++sample) {
    const Point point = curve.get_point(static_cast<double>(sample) / sample_count);
    if (point.y < 0 || point.y > panel.height || point.x < 0 || point.x > Svg::width) return false;
    const Box sample_box = Box::make_centered_box(point, 12, clearance);
    for (std::size_t index = 0; index < panel.groups.size(); ++index) {
      if (index == bundle.first_group || index == bundle.second_group) continue;
      if (panel.groups[index].box.intersects_box(sample_box)) return false;
    }
  }
  return true;
}

/// Approximates `curve` with line segments.
bool intersects_curve(const Box& box, const LinkCurve& curve) {
  constexpr double segment_count = 16;
  for (int segment = 0; segment < segment_count; ++segment) {
    if (box.intersects_segment(curve.get_point(segment / segment_count),
                               curve.get_point((segment + 1) / segment_count))) {
      return true;
    }
  }
  return false;
}

}  // namespace

std::vector<DrawnLinkBundle> make_link_bundles(const TopologyChartData& data,
                                               const TopologyPanel& panel) {
  const Topology& topology = data.machine->topology();
  std::vector<std::size_t> group_by_node(topology.nodes.size());
  for (std::size_t index = 0; index < panel.groups.size(); ++index) {
    for (const NodeId node : panel.groups[index].nodes) group_by_node[node] = index;
  }
  std::map<std::tuple<std::size_t, std::size_t, std::string>, DrawnLinkBundle> bundles_by_key;
  for (LinkId link_id = 0; link_id < topology.links.size(); ++link_id) {
    const Link& link = topology.links[link_id];
    if (has_two_gpu_ends(topology, link) != panel.has_gpu_to_gpu_links) continue;
    const auto [first, second] =
        std::minmax(group_by_node[link.ends[0]], group_by_node[link.ends[1]]);
    const std::string& protocol = topology.get_protocol(link_id).name;
    DrawnLinkBundle& bundle =
        bundles_by_key
            .try_emplace({first, second, protocol}, DrawnLinkBundle{first, second, protocol})
            .first->second;
    ++bundle.link_count;
    if (!data.is_link_down.empty() && data.is_link_down[link_id]) ++bundle.down_link_count;
    if (data.utilization.empty()) continue;
    bundle.max_utilization = std::max(
        {bundle.max_utilization, data.utilization[2 * link_id], data.utilization[2 * link_id + 1]});
  }
  std::vector<DrawnLinkBundle> bundles(std::from_range, std::views::values(bundles_by_key));
  std::ranges::stable_sort(bundles, {}, [](const DrawnLinkBundle& bundle) {
    return std::pair(bundle.down_link_count > 0, bundle.max_utilization);
  });
  return bundles;
}

Point LinkCurve::get_point(double parameter, double offset) const {
  const double normal_scale = (offset + 4 * parameter * (1 - parameter) * deflection) /
                              std::hypot(end.x - start.x, end.y - start.y);
  return {std::lerp(start.x, end.x, parameter) + normal_scale * (end.y - start.y),
          std::lerp(start.y, end.y, parameter) + normal_scale * (start.x - end.x)};
}

std::vector<LinkCurve> make_wraparound_stubs(const TopologyPanel& panel,
                                             const DrawnLinkBundle& bundle) {
  const std::size_t column_count = panel.grid_column_count;
  const std::size_t group_count = panel.groups.size();
  if (column_count == 0 || group_count <= 16) return {};
  const std::size_t index_distance = bundle.second_group - bundle.first_group;
  const bool is_horizontal = column_count > 2 && bundle.first_group % column_count == 0 &&
                             index_distance == column_count - 1;
  const bool is_vertical =
      group_count > 2 * column_count && index_distance == group_count - column_count;
  if (!is_horizontal && !is_vertical) return {};
  const auto make_stub = [&](const Box& box, double sign) {
    const Point center = box.get_center();
    return LinkCurve{center,
                     {center.x + (is_horizontal ? sign * (box.width / 2 + 18) : 0),
                      center.y + (is_horizontal ? 0 : sign * (box.height / 2 + 18))}};
  };
  return {make_stub(panel.groups[bundle.first_group].box, -1),
          make_stub(panel.groups[bundle.second_group].box, 1)};
}

LinkCurve find_link_curve(const TopologyPanel& panel, const DrawnLinkBundle& bundle) {
  const LinkCurve chord = make_straight_curve(panel, bundle);
  const auto compute_center_distance = [&](double offset) {
    const Point midpoint = chord.get_point(0.5, offset);
    return std::hypot(midpoint.x - Svg::width / 2, midpoint.y - panel.height / 2);
  };
  const double outward_sign = compute_center_distance(1) > compute_center_distance(-1) ? 1 : -1;
  const bool skips_box_in_row = !panel.has_gpu_to_gpu_links && chord.start.y == chord.end.y &&
                                bundle.second_group > bundle.first_group + 1;
  for (const double deflection : {skips_box_in_row ? 36 : 0, 12, 24, 36, 48, 60, 80, 100}) {
    for (const double sign : {outward_sign, -outward_sign}) {
      const LinkCurve curve{chord.start, chord.end, sign * deflection};
      if (is_curve_unobstructed(panel, bundle, curve)) return curve;
    }
  }
  return chord;
}

std::optional<Box> find_curve_label_box(const std::vector<LinkCurve>& curves,
                                        std::size_t curve_index,
                                        const std::vector<Box>& occupied_boxes) {
  for (const double parameter : {0.5, 0.32, 0.68, 0.4, 0.6, 0.25, 0.75, 0.18, 0.82}) {
    const Box label_box = Box::make_centered_box(curves[curve_index].get_point(parameter), 38, 17);
    bool is_free = std::ranges::none_of(
        occupied_boxes, [&](const Box& box) { return box.intersects_box(label_box); });
    for (std::size_t index = 0; is_free && index < curves.size(); ++index) {
      is_free = index == curve_index || !intersects_curve(label_box, curves[index]);
    }
    if (is_free) return label_box;
  }
  return std::nullopt;
}

}  // namespace flitwise

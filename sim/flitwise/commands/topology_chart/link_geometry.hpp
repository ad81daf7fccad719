#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "flitwise/commands/topology_chart/topology_chart.hpp"
#include "flitwise/commands/topology_chart/topology_layout.hpp"
#include "flitwise/report/charts/svg.hpp"

namespace flitwise {

/// The links of one protocol between two node groups, or within one group.
struct DrawnLinkBundle {
  /// Indices into `TopologyPanel::groups`, with `first_group <= second_group`.
  std::size_t first_group = 0, second_group = 0;
  std::string protocol;
  std::size_t link_count = 0, down_link_count = 0;
  double max_utilization = 0;

  bool is_internal() const { return first_group == second_group; }
};

/// Returns the bundles of `panel` in drawing order: by ascending utilization, with the bundles that
/// have a down link last.
std::vector<DrawnLinkBundle> make_link_bundles(const TopologyChartData& data,
                                               const TopologyPanel& panel);

/// A parabolic arc between two boxes.
struct LinkCurve {
  Point start, end;
  double deflection = 0;  ///< the signed distance from the midpoint of the arc to its chord

  /// Returns the point at `parameter` in [0, 1], shifted by `offset` along the chord's normal.
  Point get_point(double parameter, double offset = 0) const;
};

/// For a wraparound bundle of a torus with more than 16 GPUs, returns a short outward stub at each
/// end, because the full curve would not fit. Returns an empty list for any other bundle.
std::vector<LinkCurve> make_wraparound_stubs(const TopologyPanel& panel,
                                             const DrawnLinkBundle& bundle);

/// Returns the curve of minimum deflection that intersects only the boxes at the ends of `bundle`,
/// or a straight line if there is no such curve.
LinkCurve find_link_curve(const TopologyPanel& panel, const DrawnLinkBundle& bundle);

/// Finds a box for a short label on `curves[curve_index]` that intersects neither another curve nor
/// any of `occupied_boxes`.
std::optional<Box> find_curve_label_box(const std::vector<LinkCurve>& curves,
                                        std::size_t curve_index,
                                        const std::vector<Box>& occupied_boxes);

}  // namespace flitwise

#pragma once

#include <memory>
#include <vector>

#include "flitwise/report/chart.hpp"
#include "flitwise/topology/machine.hpp"

namespace flitwise {

struct TopologyChartData {
  std::shared_ptr<const Machine> machine;
  /// Indexed by channel. If empty, links are colored by protocol instead of by utilization.
  std::vector<double> utilization;
  /// Indexed by link. If empty, all links are up.
  std::vector<bool> is_link_down;
};

/// Returns a node-link diagram of `data.machine`. The layout is computed only when it is rendered.
CustomPlot make_topology_plot(TopologyChartData data);

}  // namespace flitwise

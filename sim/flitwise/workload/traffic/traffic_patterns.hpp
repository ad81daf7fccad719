#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "flitwise/config/value.hpp"
#include "flitwise/fabric/transfer.hpp"
#include "flitwise/topology/machine.hpp"

namespace flitwise {

/// The sources and the destination distribution of open-loop traffic.
struct TrafficPattern {
  std::string name;
  std::vector<NodeId> sources;
  /// Every node that `destinations` can select. The routes to these nodes are validated before the
  /// simulation starts.
  std::vector<NodeId> targets;
  bool paired = false;  ///< if true, `sources[i]` sends only to `targets[i]`
  /// Factory that is called at each start, with a random stream derived from the simulation's seed.
  std::function<std::unique_ptr<Destinations>(RandomStream&)> destinations;
};

/// Reads the keys `pattern`, `gpus`, `self`, `target` and `share` of `spec`.
TrafficPattern read_traffic_pattern(const Value& spec, const Machine& machine);

}  // namespace flitwise

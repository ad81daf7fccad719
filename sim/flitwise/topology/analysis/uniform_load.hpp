#pragma once

#include <cstdint>
#include <vector>

#include "flitwise/topology/machine.hpp"

namespace flitwise {

/// Channel loads and path statistics under uniform traffic: one unit flow per ordered GPU pair.
struct UniformLoad {
  /// Indexed by ChannelId: the sum over all pairs of the fraction of their flow on the channel.
  std::vector<double> flows;
  /// Indexed by ChannelId: the utilization, from 0 to 1, at an injection rate of `throughput_GBps`.
  std::vector<double> utilization;
  std::int64_t unreachable_pairs = 0;
  int diameter = 0;  ///< hop count of the longest route
  double mean_hops = 0;
  /// The injection rate per GPU that saturates `bottleneck_channel`. This is a raw flit rate,
  /// before deducting packet overheads. Zero if any pair is unreachable.
  double throughput_GBps = 0;
  ChannelId bottleneck_channel = 0;
};

/// `routes` must have been built with the same `health`.
UniformLoad compute_uniform_load(const Topology& topology, const Routes& routes,
                                 const LinkHealth& health = {});

/// Uses the routes that the topology's `routing.relay` policy selects.
UniformLoad compute_uniform_load(const Machine& machine, const LinkHealth& health = {});

}  // namespace flitwise

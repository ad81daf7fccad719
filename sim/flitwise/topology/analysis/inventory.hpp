#pragma once

#include <cstdint>
#include <vector>

#include "flitwise/topology/topology.hpp"

namespace flitwise {

/// A link gang, in NVLink terminology: parallel links with equal endpoints, type and latency.
using Gang = std::vector<LinkId>;

/// Returns the gangs in the declaration order of their first links.
std::vector<Gang> find_gangs(const Topology& topology);

/// One bucket of the port usage histogram: `node_count` instances of `device` each occupy
/// `used_port_count` ports.
struct PortUsage {
  std::uint32_t device = 0;  ///< index into Topology::devices
  int used_port_count = 0;
  int node_count = 0;
};

/// Returns the histogram sorted by `device`, then `used_port_count`.
std::vector<PortUsage> count_port_usage(const Topology& topology);

}  // namespace flitwise

#pragma once

#include "flitwise/config/catalog.hpp"
#include "flitwise/config/value.hpp"
#include "flitwise/topology/import/discovered_topology.hpp"
#include "flitwise/topology/import/gpu_families.hpp"

namespace flitwise {

/// Returns the `nodes` and `links` entries for `topology`, compressed with name ranges. The caller
/// must already have classified the GPU links as direct or switched. `gpu_reference` becomes the
/// `gpu` value of the GPU nodes.
Value::Entries make_topology_entries(const DiscoveredTopology& topology, const GpuFamily& family,
                                     const Value& gpu_reference);

/// Returns the port count of the device that `reference` resolves to, or INT_MAX if unlimited.
int read_port_limit(CatalogKind kind, const Value& reference);

/// Returns `reference`, with `ports` set to `required_port_count` if the device has fewer ports.
Value ensure_port_count(CatalogKind kind, const Value& reference, int required_port_count);

}  // namespace flitwise

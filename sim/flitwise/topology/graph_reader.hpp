#pragma once

#include "flitwise/config/value.hpp"
#include "flitwise/topology/builder.hpp"

namespace flitwise {

/// Adds the explicit `nodes` and `links` lists of `definition` to `builder`.
void read_nodes_and_links(const Value& definition, TopologyBuilder& builder);

}  // namespace flitwise

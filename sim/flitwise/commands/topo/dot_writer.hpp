#pragma once

#include <string>

#include "flitwise/topology/topology.hpp"

namespace flitwise {

/// Serializes `topology` in the Graphviz DOT language, with one edge per group of parallel links.
std::string format_dot(const Topology& topology);

}  // namespace flitwise

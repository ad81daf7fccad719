#pragma once

#include "flitwise/report/document.hpp"
#include "flitwise/topology/machine.hpp"

namespace flitwise {

/// Appends the definitions of the topology, devices and protocols of `machine` to
/// `document.inputs`.
void record_topology(Document& document, const Machine& machine);
/// As `record_topology`, and also appends the collective library of each GPU type.
void record_topology_and_libraries(Document& document, const Machine& machine);

}  // namespace flitwise

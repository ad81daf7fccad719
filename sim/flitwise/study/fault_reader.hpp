#pragma once

#include <vector>

#include "flitwise/config/value.hpp"
#include "flitwise/fabric/settings.hpp"
#include "flitwise/topology/machine.hpp"

namespace flitwise {

/// Reads the `errors` and `faults` keys of `scenario` into `settings`. `settings.fidelity` must
/// already be set, because flow fidelity rejects scripted bit flips.
void read_errors_and_faults(const Value& scenario, const Machine& machine,
                            FabricSettings& settings);

/// Returns the links between the two nodes in `endpoints`, such as `[gpu0, gpu1]`, in ascending ID
/// order. Throws InputError if the nodes are not adjacent.
std::vector<LinkId> read_links_between(const Value& endpoints, const Machine& machine);

}  // namespace flitwise

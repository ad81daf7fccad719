#pragma once

#include "flitwise/core/units.hpp"
#include "flitwise/fabric/transfer.hpp"
#include "flitwise/topology/machine.hpp"

namespace flitwise {

/// The time that `bytes` take on `path` at one `transfer.window` of packets per zero-load round
/// trip. Zero if the window is unlimited. `transfer.payload` must be set.
Time compute_window_limited_time(const Machine& machine, const RelayPath& path,
                                 const Transfer& transfer, Bytes bytes);

}  // namespace flitwise

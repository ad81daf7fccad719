#pragma once

#include <string>
#include <vector>

#include "flitwise/gpu/kernel_model.hpp"
#include "flitwise/workload/kernel/kernel_operation.hpp"

namespace flitwise {

/// Returns `keys` followed by the keys that the `kernel` and `stream` operations share.
std::vector<std::string> append_grid_keys(std::vector<std::string> keys);

/// Reads the grid size, block shape and per-thread access options of `spec` into `kernel`.
void read_block_options(const Value& spec, const GpuSpec& gpu, KernelSpec& kernel);

/// Reads the data placement keys `from`, `to`, `buffer` and `coherent` of `spec`, and builds the
/// program for `kernel`.
KernelProgram read_grid_program(const Value& spec, const KernelPlacement& placement,
                                KernelSpec kernel);

}  // namespace flitwise

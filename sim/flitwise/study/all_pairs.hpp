#pragma once

#include <string>
#include <vector>

#include "flitwise/config/value.hpp"
#include "flitwise/core/units.hpp"

namespace flitwise {

/// Returns a workload of concurrent writes, one per ordered pair of `node_names`. Each write is an
/// equal fraction of `total_size`, rounded down to a positive multiple of 4 KiB.
Value make_all_pairs_workload(const std::vector<std::string>& node_names, Bytes total_size);

}  // namespace flitwise

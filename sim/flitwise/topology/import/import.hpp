#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flitwise/config/value.hpp"

namespace flitwise {

/// User-supplied values that override what the importer infers.
struct ImportOptions {
  std::optional<Value> gpu;     ///< The GPU model: a built-in name or a file path.
  std::optional<Value> wiring;  ///< "direct" or "switched"; valid only for an nvidia-smi matrix.
};

struct ImportedTopology {
  std::string yaml;  ///< The topology, with a header comment that lists every assumption.
  /// The assumptions with the largest effect on results, and any input that was discarded.
  std::vector<std::string> warnings;
};

inline constexpr std::size_t max_import_bytes = std::size_t{4} << 20;

/// Converts `text` to topology YAML. Accepts the output of `nvidia-smi topo -m`, `rocm-smi
/// --showtopo` or `amd-smi topology`, and NCCL or RCCL topology XML. Throws InputError, which cites
/// `file_name`, if `text` is truncated, inconsistent or in any other format.
ImportedTopology import_topology(std::string_view text, const std::string& file_name,
                                 const ImportOptions& options = {});

}  // namespace flitwise

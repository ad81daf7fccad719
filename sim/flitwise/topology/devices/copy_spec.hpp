#pragma once

#include <optional>

#include "flitwise/config/scalable_rate.hpp"
#include "flitwise/config/value.hpp"
#include "flitwise/core/units.hpp"
#include "flitwise/topology/devices/gpu_spec.hpp"

namespace flitwise {

/// The `copy` map of a GPU definition. The defaults add no latency or rate limit to a copy.
struct CopySpec {
  int engine_count = 1024;
  Time launch_latency{};         ///< launch latency of a synchronous copy
  Time queued_launch_latency{};  ///< launch latency of a copy enqueued behind another copy
  std::optional<ScalableRate> engine_rate;
  int kernel_payload = cache_line_bytes;  ///< bytes per store of one warp of a copy kernel
  Bytes staging_chunk = 1 << 20;          ///< chunk size of a copy staged through host memory
};

/// The `copy` map of a CPU definition.
struct HostCopySpec {
  std::optional<ScalableRate> read_rate;   ///< maximum rate of one copy from host memory
  std::optional<ScalableRate> write_rate;  ///< maximum rate of one copy to host memory
  bool peers_across_sockets = false;
};

/// The `software.copy` map of a protocol definition: the fraction of the link's wire limit that
/// each type of copy achieves.
struct CopyEfficiency {
  double write = 1;
  double read = 1;
  double kernel_write = 1;
};

/// Each reader takes a resolved `definition`, and returns the defaults if its map is absent.
CopySpec read_copy_spec(const Value& definition);
HostCopySpec read_host_copy_spec(const Value& definition);
CopyEfficiency read_copy_efficiency(const Value& definition);

}  // namespace flitwise

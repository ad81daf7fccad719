#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>

#include "flitwise/core/random_stream.hpp"
#include "flitwise/gpu/memory_traffic.hpp"
#include "flitwise/gpu/set_associative_cache.hpp"

namespace flitwise {

/// Identifies one allocation in a GPU's device memory.
using BufferId = std::uint32_t;

/// A sequence of accesses to `buffer`, in several passes if `bytes` exceeds `footprint_bytes`.
struct AccessStream {
  BufferId buffer = 0;
  double bytes = 0;
  double footprint_bytes = 0;
  bool is_write = false;
  bool is_random = false;
  bool is_coherent = true;
};

/// The state of one GPU's L2 and last-level cache, which persists across kernels. Caches and
/// buffers are scaled down equally, so one simulated line represents many hardware lines.
class SharedCaches {
 public:
  explicit SharedCaches(const GpuSpec& gpu);

  /// Returns the same id for the same `name`, and a new id for every empty `name`.
  BufferId get_buffer_id(const std::string& name);
  MemoryTraffic simulate_stream(const AccessStream& stream);
  /// Writes back the dirty L2 lines to make them visible to other agents, as at kernel exit.
  void execute_fence();
  /// Evicts the lines that a sequential read of `bytes` from a new buffer would evict.
  void evict_bytes(double bytes);

 private:
  struct TagStores {
    SetAssociativeCache l2;
    std::optional<SetAssociativeCache> last_level;
  };

  /// Fast path for a sequential stream of at least twice `capacity_bytes`. All accesses after the
  /// first `capacity_bytes` miss, and a later stream would evict the remaining lines unused.
  MemoryTraffic simulate_thrashing_stream(const AccessStream& stream, double capacity_bytes);
  /// Simulates a warm-up window and one steady-state window, and extrapolates from the latter.
  MemoryTraffic simulate_sampled_stream(const AccessStream& stream);
  /// Returns the traffic, in lines, of `count` accesses of `stream` starting at `first_index`.
  MemoryTraffic simulate_window(const AccessStream& stream, std::int64_t first_index,
                                std::int64_t count);
  void access_line(const AccessStream& stream, std::uint64_t line_address,
                   MemoryTraffic& line_counts);
  std::int64_t convert_to_line_count(double bytes) const;

  const GpuSpec& gpu_;
  double bytes_per_simulated_line_;
  std::optional<TagStores> tags_;  ///< unset while the caches contain no reusable line
  std::map<std::string, BufferId> buffers_by_name_;
  BufferId last_buffer_id_ = 0;
  RandomStream random_{0, "cache samples"};
};

}  // namespace flitwise

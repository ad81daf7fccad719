#include "flitwise/gpu/pointer_chase.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "flitwise/gpu/set_associative_cache.hpp"

namespace flitwise {
namespace {

/// The hit rate of the second traversal of `footprint`, in a cache scaled down to 64 sets. The
/// first traversal has only compulsory misses.
double compute_warm_hit_rate(Bytes capacity, int ways, Bytes footprint) {
  SetAssociativeCache cache(std::int64_t{64} * ways, ways);
  const double load_factor =
      std::min(4.0, static_cast<double>(footprint) / static_cast<double>(capacity));
  const auto line_count = static_cast<std::uint64_t>(
      std::ceil(load_factor * static_cast<double>(cache.get_line_count())));
  double hit_count = 0;
  for (int traversal = 0; traversal < 2; ++traversal) {
    for (std::uint64_t line = 1; line <= line_count; ++line) {
      hit_count += cache.access_line(line, /*is_write=*/false).hit ? 1 : 0;
    }
  }
  return hit_count / static_cast<double>(line_count);
}

}  // namespace

PointerChaseResult simulate_pointer_chase(const GpuSpec& gpu, Bytes footprint) {
  double total_hit_rate = 0;
  // Returns the fraction of loads that miss in all previously added levels and hit in this level.
  const auto add_cache_level = [&](Bytes capacity) {
    const double fraction =
        std::max(0.0, compute_warm_hit_rate(capacity, gpu.l2.ways, footprint) - total_hit_rate);
    total_hit_rate += fraction;
    return fraction;
  };
  MemoryTraffic fractions;
  fractions.from_l1 = add_cache_level(gpu.l1.size);
  const double near_hits = add_cache_level(gpu.l2.size / gpu.l2.partitions);
  const double far_hits = gpu.l2.far_latency_cycles ? add_cache_level(gpu.l2.size) : 0;
  fractions.from_l2 = near_hits + far_hits;
  if (gpu.last_level) fractions.from_last_level = add_cache_level(gpu.last_level->size);
  fractions.from_hbm = std::max(0.0, 1 - total_hit_rate);
  const double far_hit_fraction = far_hits > 0 ? far_hits / (near_hits + far_hits) : 0;
  return {fractions, compute_mean_read_latency(gpu, fractions, far_hit_fraction,
                                               static_cast<double>(footprint))};
}

}  // namespace flitwise

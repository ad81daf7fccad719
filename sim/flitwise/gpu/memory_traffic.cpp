#include "flitwise/gpu/memory_traffic.hpp"

#include <algorithm>
#include <cmath>

namespace flitwise {

void MemoryTraffic::add_scaled_traffic(const MemoryTraffic& traffic, double scale) {
  for (const auto field :
       {&MemoryTraffic::from_l1, &MemoryTraffic::from_l2, &MemoryTraffic::from_last_level,
        &MemoryTraffic::from_hbm, &MemoryTraffic::to_l2, &MemoryTraffic::to_last_level,
        &MemoryTraffic::to_hbm}) {
    this->*field += traffic.*field * scale;
  }
}

double compute_mean_read_latency(const GpuSpec& gpu, const MemoryTraffic& traffic,
                                 double far_hit_fraction, double footprint_bytes) {
  if (traffic.get_read_bytes() == 0) return 0;
  const double l2_latency =
      std::lerp(gpu.l2.latency_cycles, gpu.l2.far_latency_cycles.value_or(gpu.l2.latency_cycles),
                far_hit_fraction);
  const double last_level_latency = gpu.last_level ? gpu.last_level->latency_cycles : 0;
  const double tlb_miss_rate =
      std::max(0.0, 1 - static_cast<double>(gpu.hbm.tlb_reach) / footprint_bytes);
  return (traffic.from_l1 * gpu.l1.latency_cycles + traffic.from_l2 * l2_latency +
          traffic.from_last_level * last_level_latency +
          traffic.from_hbm * gpu.hbm.latency_cycles) /
             traffic.get_read_bytes() +
         tlb_miss_rate * gpu.hbm.tlb_miss_latency;
}

void apply_memory_bandwidth_limits(Phase& phase, const GpuSpec& gpu, const MemoryTraffic& traffic,
                                   double traffic_fraction) {
  if (gpu.last_level) {
    const double bytes = traffic_fraction * (traffic.get_l2_miss_bytes() + traffic.to_last_level);
    phase.apply_min_duration(bytes / gpu.last_level->bytes_per_clock / gpu.hertz,
                             Bound::last_level);
  }
  phase.hbm_seconds =
      traffic_fraction * gpu.hbm.compute_busy_seconds(traffic.from_hbm, traffic.to_hbm);
}

}  // namespace flitwise

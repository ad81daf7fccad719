#pragma once

#include "flitwise/gpu/memory_traffic.hpp"

namespace flitwise {

struct PointerChaseResult {
  MemoryTraffic
      load_fractions;  ///< the fraction of loads that each level serves; the fractions sum to 1
  double cycles = 0;   ///< mean latency per load
};

/// Models the pointer-chase microbenchmark with warm caches: one thread traverses a circular linked
/// list that has one element per cache line of `footprint`.
PointerChaseResult simulate_pointer_chase(const GpuSpec& gpu, Bytes footprint);

}  // namespace flitwise

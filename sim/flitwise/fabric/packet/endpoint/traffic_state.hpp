#pragma once

#include <cstdint>
#include <vector>

#include "flitwise/core/random_stream.hpp"
#include "flitwise/fabric/transfer.hpp"

namespace flitwise {

struct PoissonProcess {
  RandomStream random{0, ""};
  Time next_arrival{};
  double fractional_ps = 0;  ///< sub-picosecond part of `next_arrival`
};

/// The state of one source node of open-loop traffic.
struct TrafficGenerator {
  /// Supplies arrival times while `is_backlogged`. Its random stream always selects destinations.
  PoissonProcess private_arrivals;
  std::int64_t generated_count = 0;
  NodeId node = 0;
  std::int16_t queued_count = 0;      ///< packets that have not entered their first link
  std::int16_t unroutable_count = 0;  ///< consecutive packets without a route
  bool is_backlogged = false;         ///< generates one packet per departure, not from the batch
};

/// The source-side state of one open-loop `Traffic` operation. Fast-forward is disabled while such
/// an operation is active, so this state has no `visit_state`.
struct TrafficState {
  const Destinations* destinations = nullptr;
  double mean_interarrival_ps = 0;    ///< mean interarrival time of one generator
  PoissonProcess aggregate_arrivals;  ///< superposition of all generators
  std::vector<TrafficGenerator> generators;
  std::size_t backlogged_count = 0;  ///< generators with `is_backlogged` set
  Time start_time{};
};

}  // namespace flitwise

#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>

#include "flitwise/collective/collective.hpp"
#include "flitwise/core/units.hpp"

namespace flitwise {

/// The launch parameters of one execution of a schedule, and its division into messages.
struct CollectivePlan {
  Bytes size = 0;  ///< the size of the full array
  CollectiveProtocol protocol = CollectiveProtocol::simple;
  int channel_count = 1;
  LaunchMode launch = LaunchMode::per_gpu;
  /// The mean data of a channel divided by that of the fullest channel, which determines the time.
  double channel_utilization = 1;
  std::int64_t loop_count = 1;  ///< iterations of the schedule, each on a part of every chunk
  /// The size of the first loop relative to the others, in (0, 1]. It carries the remainder, so
  /// that additional data never shrinks the other loops' messages.
  double first_loop_fraction = 1;
  /// Messages per step. With two slices, the hop latency of one overlaps the sending of the other.
  int slices_per_step = 1;
  double message_gap_count = 0;  ///< the number of gaps between one channel's pipelined messages
  /// Folding limit: all loops except the last are merged into at most this many passes.
  std::int64_t max_passes = std::int64_t{1} << 40;
  /// Folding limit: the repetitions of one step are merged into at most this many batches.
  int max_batches = 1 << 20;

  double get_effective_channel_count() const { return channel_count * channel_utilization; }
  /// Divides the array into loops. `size_in_loops` is its size divided by that of a full loop.
  void set_loop_count(double size_in_loops) {
    constexpr double rounding_tolerance = 1e-9;
    loop_count =
        std::max<std::int64_t>(std::llround(std::ceil(size_in_loops - rounding_tolerance)), 1);
    first_loop_fraction =
        loop_count > 1 ? std::min(size_in_loops - static_cast<double>(loop_count - 1), 1.0) : 1;
  }
};

}  // namespace flitwise

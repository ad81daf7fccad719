#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <memory>
#include <ratio>
#include <vector>

#include "flitwise/core/state_visitor.hpp"
#include "flitwise/core/units.hpp"
#include "flitwise/topology/topology.hpp"

namespace flitwise {

/// The fabric's port to a node's memory or to a switch's reduction unit. Models bandwidth only,
/// with zero latency.
class MemoryPort {
 public:
  enum Direction { read, write };

  /// Constructs a port without a bandwidth limit, which only counts bytes.
  MemoryPort() = default;
  explicit MemoryPort(Rate bandwidth)
      : limiter_(std::make_unique<BandwidthLimiter>(BandwidthLimiter{bandwidth.bits_per_second})) {}

  bool is_bandwidth_limited() const { return limiter_ != nullptr; }
  Bytes get_accessed_bytes() const { return accessed_bytes_; }

  /// Reserves bandwidth for an access of `bytes` requested at `now`, and returns its grant time.
  Time reserve_access(Direction direction, Time now, int bytes) {
    accessed_bytes_ += bytes;
    if (!is_bandwidth_limited()) [[likely]]
      return now;
    return limiter_->reserve_access(direction, now, bytes);
  }

  void visit_state(StateVisitor& visitor, StateVisitor::Clock clock) {
    FLITWISE_BIND_MEMBERS(*this, accessed_bytes_, limiter_);
    visitor.visit_counter(accessed_bytes_);
    if (limiter_) limiter_->visit_state(visitor, clock);
  }

 private:
  /// A FIFO server that guarantees each direction half of the bandwidth, so that a long backlog in
  /// one direction cannot starve the other.
  struct BandwidthLimiter {
    Time reserve_access(Direction direction, Time now, int bytes) {
      if (busy_until < now) {
        busy_until = now;
        remainder = 0;
      }
      const Time grant_time =
          std::min(busy_until, std::max(now, guaranteed_grant_times[direction]));
      const std::int64_t scaled_bits = std::int64_t{bytes} * 8 * std::pico::den + remainder;
      const Time service_time{scaled_bits / bits_per_second};
      busy_until += service_time;
      guaranteed_grant_times[direction] = grant_time + 2 * (service_time + Time{1});
      remainder = scaled_bits % bits_per_second;
      return grant_time;
    }

    void visit_state(StateVisitor& visitor, StateVisitor::Clock clock) {
      FLITWISE_BIND_MEMBERS(*this, bits_per_second, busy_until, guaranteed_grant_times, remainder);
      visitor.visit_invariant(busy_until.count() < clock.now ? 0 : remainder);
      visitor.visit_timestamp(busy_until, clock, Time{1});
      for (Time& time : guaranteed_grant_times) visitor.visit_timestamp(time, clock, Time{1});
      StateVisitor::skip_constant_members(bits_per_second);
    }

    std::int64_t bits_per_second;
    Time busy_until{};
    std::array<Time, 2> guaranteed_grant_times{};  ///< indexed by `Direction`
    /// Remainder of the division by `bits_per_second`, carried to avoid drift.
    std::int64_t remainder = 0;
  };

  Bytes accessed_bytes_ = 0;
  std::unique_ptr<BandwidthLimiter> limiter_;
};

/// Returns one port per node. A port has a limit only if the node's links can saturate it.
std::vector<MemoryPort> make_memory_ports(const Topology& topology);

}  // namespace flitwise

#pragma once

#include <algorithm>
#include <cstdint>
#include <vector>

#include "flitwise/core/units.hpp"

namespace flitwise {

/// Traverses simulation state for fast-forward, either to record a signature of the state or to
/// advance the state by a number of periods. Each owner enumerates its state once, in a
/// `visit_state` function that starts with `FLITWISE_BIND_MEMBERS`, and both modes use that list.
class StateVisitor {
 public:
  /// One clock domain, in its own ticks (picoseconds or flit slots).
  struct Clock {
    std::int64_t now = 0;
    std::int64_t offset = 0;  ///< length of the jump; 0 when recording
  };

  /// Constructs a visitor that records the signature and the counters.
  StateVisitor() = default;
  /// Constructs a visitor that advances the state by `period_count` periods. `baseline` must have
  /// been recorded one period earlier, with the same signature as the current state.
  StateVisitor(const StateVisitor& baseline, std::int64_t period_count)
      : baseline_(&baseline), period_count_(period_count) {}

  /// Visits a value that must be equal at the start of every period.
  void visit_invariant(std::int64_t value) {
    if (baseline_ == nullptr) signature_.push_back(value);
  }

  /// Visits a timestamp, which is compared relative to `clock.now` and shifted by `clock.offset`.
  /// All timestamps that are at least `max_age` ticks in the past compare equal.
  void visit_timestamp(std::int64_t& ticks, Clock clock, std::int64_t max_age = infinite_ticks) {
    if (ticks >= infinite_ticks) return visit_invariant(infinite_ticks);
    visit_invariant(std::max(ticks - clock.now, -max_age));
    ticks += clock.offset;
  }
  void visit_timestamp(Time& time, Clock clock, Time max_age = Time{infinite_ticks}) {
    std::int64_t ticks = time.count();
    visit_timestamp(ticks, clock, max_age.count());
    time = Time{ticks};
  }

  /// Visits a counter that changes by the same amount in every period. A traversal must visit each
  /// counter exactly once.
  void visit_counter(std::int64_t& value) {
    if (baseline_ == nullptr) return counters_.push_back(value);
    value += period_count_ * (value - baseline_->counters_[next_counter_index_++]);
  }

  /// Declares members that cannot change while a partition is fast-forwarded.
  static void skip_constant_members(const auto&... /*members*/) {}
  /// Declares members that are a function of visited state, or that no result depends on (caches).
  static void skip_derived_members(const auto&... /*members*/) {}
  /// Declares error-recovery members, which have no effect while the link is quiescent.
  static void skip_inactive_members(const auto&... /*members*/) {}
  /// Declares members that another function of the same traversal visits.
  static void skip_members_visited_elsewhere(const auto&... /*members*/) {}

  bool has_same_signature(const StateVisitor& other) const {
    return signature_ == other.signature_;
  }
  std::size_t get_signature_length() const { return signature_.size(); }

 private:
  /// Timestamps from this value on are sentinels (`never`, `no_slot`) and are not shifted.
  static constexpr std::int64_t infinite_ticks = std::int64_t{1} << 62;

  std::vector<std::int64_t> signature_;
  std::vector<std::int64_t> counters_;
  const StateVisitor* baseline_ = nullptr;  ///< null when recording
  std::int64_t period_count_ = 0;
  std::size_t next_counter_index_ = 0;
};

}  // namespace flitwise

// clang-format off

/// Declares a local reference to each listed data member of `object`, under the member's own name.
/// The order of the list is irrelevant. Compilation fails if
///  - a data member is not listed, because the structured binding then has too few names, or
///  - a listed member is never used, so each must reach a `visit_*` or `skip_*` function.
#define FLITWISE_BIND_MEMBERS(object, ...)                          \
  _Pragma("GCC diagnostic push")                                    \
  _Pragma("GCC diagnostic ignored \"-Wshadow\"")                    \
  { [[maybe_unused]] auto& [__VA_ARGS__] = (object); }              \
  _Pragma("GCC diagnostic error \"-Wunused-variable\"")             \
  FLITWISE_RESCAN_64(FLITWISE_BIND_EACH(object, __VA_ARGS__))       \
  _Pragma("GCC diagnostic pop")                                     \
  static_assert(true)

// Recursive expansion: each rescan binds one more member, for up to 64 members.
#define FLITWISE_BIND_EACH(object, member, ...) \
  auto& member = (object).member;               \
  __VA_OPT__(FLITWISE_BIND_NEXT FLITWISE_PARENTHESES (object, __VA_ARGS__))
#define FLITWISE_BIND_NEXT() FLITWISE_BIND_EACH
#define FLITWISE_PARENTHESES ()
#define FLITWISE_RESCAN_64(...) FLITWISE_RESCAN_16(FLITWISE_RESCAN_16(FLITWISE_RESCAN_16(FLITWISE_RESCAN_16(__VA_ARGS__))))
#define FLITWISE_RESCAN_16(...) FLITWISE_RESCAN_4(FLITWISE_RESCAN_4(FLITWISE_RESCAN_4(FLITWISE_RESCAN_4(__VA_ARGS__))))
#define FLITWISE_RESCAN_4(...) FLITWISE_RESCAN_1(FLITWISE_RESCAN_1(FLITWISE_RESCAN_1(FLITWISE_RESCAN_1(__VA_ARGS__))))
#define FLITWISE_RESCAN_1(...) __VA_ARGS__

// clang-format on

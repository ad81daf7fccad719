#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <utility>
#include <vector>

#include "flitwise/core/units.hpp"

namespace flitwise {

/// An event callback. A closure that captures at most two pointers does not allocate.
using Action = std::function<void()>;

/// Returns an action that invokes `on_complete` on call number `call_count`. Copies of the action
/// share one counter.
Action make_countdown_action(std::size_t call_count, Action on_complete);

/// The simulation clock and the discrete-event queue for coarse-grained events: operations, kernel
/// waves, flows and faults. Packet events use a `TimingWheel` in the fabric instead. Events run in
/// time order, and simultaneous events in FIFO order.
class Scheduler {
 public:
  Time now() const { return now_; }
  /// Schedules `action` at `time`, which must not precede `now()`. Events cannot be cancelled, so
  /// an `action` that can become stale must detect that and return.
  void at(Time time, Action action);
  void after(Time delay, Action action) { at(now_ + delay, std::move(action)); }

  /// Returns `never` if no event is pending.
  Time get_next_event_time() const {
    return batch_heap_.empty() ? never : batch_heap_.front().time;
  }
  /// Runs the earliest pending event. Returns false if no event is pending.
  bool run_next_event();
  /// Marks the running event as a daemon event (stale, or only an observer), which does not extend
  /// the duration of the run.
  void mark_daemon_event() { is_foreground_event_ = false; }
  /// True unless the most recent event called `mark_daemon_event`.
  bool was_foreground_event() const { return is_foreground_event_; }

 private:
  static constexpr std::uint32_t no_event = ~0U;
  static constexpr int tail_cache_bits = 6;

  struct Event {
    Action action;
    std::uint32_t next_index = no_event;  ///< the next event in the batch or in the free list
  };
  /// A linked list of simultaneous events. Symmetric machines schedule thousands of events at one
  /// time, and batching reduces them to one heap entry.
  struct Batch {
    Time time;
    std::uint64_t sequence_number;
    std::uint32_t first_event_index;
  };
  /// An entry of a direct-mapped cache: the tail of the newest batch at `time`, to which `at`
  /// appends further events.
  struct BatchTail {
    Time time{};
    std::uint32_t event_index = no_event;
  };
  static bool is_later_batch(const Batch& first, const Batch& second);
  BatchTail& get_tail_cache_entry(Time time);

  std::vector<Event> events_;
  std::uint32_t free_list_head_ = no_event;
  std::vector<Batch> batch_heap_;
  std::array<BatchTail, 1 << tail_cache_bits> tail_cache_{};
  Time now_{};
  std::uint64_t next_sequence_number_ = 0;
  bool is_foreground_event_ = true;
};

}  // namespace flitwise

#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <vector>

#include "flitwise/core/units.hpp"

namespace flitwise {

/// A timing wheel for dense events that are encoded as 32-bit integers. Links share flit periods,
/// so many events are simultaneous; these are stored contiguously and popped as one batch in FIFO
/// order. Events beyond the horizon of the wheel are stored in an overflow heap.
class TimingWheel {
 public:
  struct Event {
    Time time;
    std::uint32_t code;
  };

  /// Each bucket spans 2^`bucket_bits` ps, and the horizon is 2^`horizon_bits` ps. The wheel is
  /// fastest when few buckets contain more than one distinct time.
  TimingWheel(int bucket_bits, int horizon_bits);

  /// `time` must not precede the time of the most recently popped batch.
  void push(Time time, std::uint32_t code);
  /// Removes and returns all events at the earliest pending time, and sets `now` to that time.
  /// Returns an empty span if no event is due by `time_limit`. The next `pop` or `drain_events`
  /// invalidates the span.
  std::span<std::uint32_t> pop(Time time_limit, Time& now);

  std::size_t size() const { return bucket_event_count_ + overflow_heap_.size(); }
  /// Removes and returns all events in order. Afterwards `push` accepts any time from `now` on.
  std::vector<Event> drain_events(Time now);

 private:
  static constexpr std::uint32_t no_node = ~0U;
  static constexpr std::uint32_t codes_per_node = 12;

  /// A linked-list node of simultaneous events that occupies one cache line.
  struct alignas(64) Node {
    Time time;
    std::uint32_t next_node;
    std::uint32_t code_count;
    std::array<std::uint32_t, codes_per_node> codes;
  };
  /// A list of nodes sorted by time. Valid only while the occupancy bit of the bucket is set.
  struct Bucket {
    std::uint32_t first_node;
    std::uint32_t last_node;
  };
  struct OverflowEvent {
    Time time;
    std::uint64_t sequence_number;
    std::uint32_t code;
    /// Reversed, so that the standard max-heap algorithms put the earliest event first.
    bool operator<(const OverflowEvent& rhs) const {
      return time != rhs.time ? time > rhs.time : sequence_number > rhs.sequence_number;
    }
  };

  /// The absolute bucket number of `time`. Masking it with `bucket_mask_` gives the bucket index.
  std::uint64_t get_bucket_number(Time time) const {
    return static_cast<std::uint64_t>(time.count()) >> bucket_bits_;
  }
  bool is_occupied(std::uint64_t bucket_index) const {
    return (occupancy_bitmap_[bucket_index / 64] >> (bucket_index % 64) & 1) != 0;
  }
  std::uint32_t make_node(Time time, std::uint32_t code);
  void add_free_node();
  void insert_before_last_node(Bucket& bucket, Time time, std::uint32_t code);
  void push_overflow_event(Time time, std::uint32_t code);
  std::span<std::uint32_t> pop_overflow_batch(Time time_limit, Time& now);
  /// Moves the leading nodes of the bucket, which are at `time`, to `batch_` after its first
  /// `batch_size` codes. Returns the complete batch.
  std::span<std::uint32_t> pop_bucket_batch(std::uint64_t bucket_index, Time time,
                                            std::size_t batch_size);
  void grow_batch_buffer();

  int bucket_bits_;
  std::uint64_t bucket_mask_;
  std::uint64_t current_bucket_number_ = 0;  ///< the bucket of the most recently popped batch
  std::size_t bucket_event_count_ = 0;
  std::uint32_t free_list_head_ = no_node;
  Time next_overflow_time_ = Time::max();
  std::vector<Node> nodes_;
  std::vector<Bucket> buckets_;
  std::vector<std::uint64_t> occupancy_bitmap_;
  std::vector<std::uint32_t> batch_;
  std::vector<OverflowEvent> overflow_heap_;
  std::uint64_t next_sequence_number_ = 0;
};

inline std::uint32_t TimingWheel::make_node(Time time, std::uint32_t code) {
  if (free_list_head_ == no_node) [[unlikely]]
    add_free_node();
  const std::uint32_t node_id = free_list_head_;
  Node& node = nodes_[node_id];
  free_list_head_ = node.next_node;
  node.time = time;
  node.next_node = no_node;
  node.code_count = 1;
  node.codes[0] = code;
  return node_id;
}

inline void TimingWheel::push(Time time, std::uint32_t code) {
  const std::uint64_t bucket_number = get_bucket_number(time);
  if (bucket_number - current_bucket_number_ > bucket_mask_) [[unlikely]]
    return push_overflow_event(time, code);
  ++bucket_event_count_;
  const std::uint64_t bucket_index = bucket_number & bucket_mask_;
  Bucket& bucket = buckets_[bucket_index];
  if (!is_occupied(bucket_index)) {
    occupancy_bitmap_[bucket_index / 64] |= std::uint64_t{1} << (bucket_index % 64);
    bucket.first_node = bucket.last_node = make_node(time, code);
    return;
  }
  Node& last_node = nodes_[bucket.last_node];
  if (last_node.time == time && last_node.code_count < codes_per_node) {
    last_node.codes[last_node.code_count++] = code;
  } else if (last_node.time <= time) {
    const std::uint32_t node_id = make_node(time, code);
    nodes_[bucket.last_node].next_node = node_id;
    bucket.last_node = node_id;
  } else {
    insert_before_last_node(bucket, time, code);
  }
}

inline std::span<std::uint32_t> TimingWheel::pop(Time time_limit, Time& now) {
  if (bucket_event_count_ == 0) [[unlikely]]
    return pop_overflow_batch(time_limit, now);
  std::uint64_t bucket_index = current_bucket_number_ & bucket_mask_;
  std::uint64_t occupancy_word = occupancy_bitmap_[bucket_index / 64] >> (bucket_index % 64);
  while (occupancy_word == 0) {
    bucket_index = ((bucket_index | 63) + 1) & bucket_mask_;
    occupancy_word = occupancy_bitmap_[bucket_index / 64];
  }
  bucket_index += std::countr_zero(occupancy_word);

  const Time time = nodes_[buckets_[bucket_index].first_node].time;
  if (next_overflow_time_ <= time) [[unlikely]]
    return pop_overflow_batch(time_limit, now);
  if (time > time_limit) return {};
  now = time;
  current_bucket_number_ = get_bucket_number(time);
  return pop_bucket_batch(bucket_index, time, 0);
}

inline std::span<std::uint32_t> TimingWheel::pop_bucket_batch(std::uint64_t bucket_index, Time time,
                                                              std::size_t batch_size) {
  std::uint32_t node_id = buckets_[bucket_index].first_node;
  do {
    if (batch_size + codes_per_node > batch_.size()) [[unlikely]]
      grow_batch_buffer();
    Node& node = nodes_[node_id];
    std::memcpy(&batch_[batch_size], node.codes.data(), sizeof node.codes);
    batch_size += node.code_count;
    bucket_event_count_ -= node.code_count;
    const std::uint32_t next_node = node.next_node;
    node.next_node = free_list_head_;
    free_list_head_ = node_id;
    node_id = next_node;
  } while (node_id != no_node && nodes_[node_id].time == time);
  buckets_[bucket_index].first_node = node_id;
  occupancy_bitmap_[bucket_index / 64] ^= static_cast<std::uint64_t>(node_id == no_node)
                                          << (bucket_index % 64);
  return {batch_.data(), batch_size};
}

}  // namespace flitwise

#include "flitwise/core/timing_wheel.hpp"

#include <algorithm>

namespace flitwise {

TimingWheel::TimingWheel(int bucket_bits, int horizon_bits)
    : bucket_bits_(bucket_bits),
      bucket_mask_((std::uint64_t{1} << (horizon_bits - bucket_bits)) - 1),
      buckets_(bucket_mask_ + 1),
      occupancy_bitmap_(bucket_mask_ / 64 + 1) {}

void TimingWheel::add_free_node() {
  free_list_head_ = static_cast<std::uint32_t>(nodes_.size());
  nodes_.push_back({.next_node = no_node});
}

void TimingWheel::grow_batch_buffer() { batch_.resize(2 * batch_.size() + codes_per_node); }

void TimingWheel::insert_before_last_node(Bucket& bucket, Time time, std::uint32_t code) {
  std::uint32_t previous_id = no_node;
  std::uint32_t next_id = bucket.first_node;
  for (; nodes_[next_id].time <= time; next_id = nodes_[next_id].next_node) previous_id = next_id;
  if (previous_id != no_node && nodes_[previous_id].time == time &&
      nodes_[previous_id].code_count < codes_per_node) {
    Node& node = nodes_[previous_id];
    node.codes[node.code_count++] = code;
    return;
  }
  const std::uint32_t node_id = make_node(time, code);
  nodes_[node_id].next_node = next_id;
  (previous_id == no_node ? bucket.first_node : nodes_[previous_id].next_node) = node_id;
}

void TimingWheel::push_overflow_event(Time time, std::uint32_t code) {
  overflow_heap_.push_back({time, next_sequence_number_++, code});
  std::push_heap(overflow_heap_.begin(), overflow_heap_.end());
  next_overflow_time_ = overflow_heap_.front().time;
}

std::span<std::uint32_t> TimingWheel::pop_overflow_batch(Time time_limit, Time& now) {
  if (overflow_heap_.empty() || next_overflow_time_ > time_limit) return {};
  now = next_overflow_time_;
  current_bucket_number_ = get_bucket_number(now);
  std::size_t batch_size = 0;
  while (!overflow_heap_.empty() && overflow_heap_.front().time == now) {
    if (batch_size == batch_.size()) grow_batch_buffer();
    batch_[batch_size++] = overflow_heap_.front().code;
    std::pop_heap(overflow_heap_.begin(), overflow_heap_.end());
    overflow_heap_.pop_back();
  }
  next_overflow_time_ = overflow_heap_.empty() ? Time::max() : overflow_heap_.front().time;

  // The overflow events were pushed while `now` was beyond the horizon, so in FIFO order they
  // precede the bucket's events at the same time.
  const std::uint64_t bucket_index = current_bucket_number_ & bucket_mask_;
  if (is_occupied(bucket_index) && nodes_[buckets_[bucket_index].first_node].time == now)
    return pop_bucket_batch(bucket_index, now, batch_size);
  return {batch_.data(), batch_size};
}

std::vector<TimingWheel::Event> TimingWheel::drain_events(Time now) {
  std::vector<Event> events;
  events.reserve(size());
  for (Time time{}; size() > 0;) {
    for (const std::uint32_t code : pop(Time::max(), time)) events.push_back({time, code});
  }
  current_bucket_number_ = get_bucket_number(now);
  return events;
}

}  // namespace flitwise

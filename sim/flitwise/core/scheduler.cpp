#include "flitwise/core/scheduler.hpp"

#include <algorithm>
#include <cassert>
#include <memory>
#include <tuple>
#include <utility>

namespace flitwise {

bool Scheduler::is_later_batch(const Batch& first, const Batch& second) {
  return std::tie(first.time, first.sequence_number) >
         std::tie(second.time, second.sequence_number);
}

Scheduler::BatchTail& Scheduler::get_tail_cache_entry(Time time) {
  constexpr std::uint64_t fibonacci_hash_multiplier = 0x9e3779b97f4a7c15;
  const std::uint64_t hash = static_cast<std::uint64_t>(time.count()) * fibonacci_hash_multiplier;
  return tail_cache_[hash >> (64 - tail_cache_bits)];
}

void Scheduler::at(Time time, Action action) {
  assert(time >= now_);
  if (free_list_head_ == no_event) {
    free_list_head_ = static_cast<std::uint32_t>(events_.size());
    events_.emplace_back();
  }
  const std::uint32_t index = free_list_head_;
  free_list_head_ = std::exchange(events_[index].next_index, no_event);
  events_[index].action.swap(action);

  BatchTail& tail = get_tail_cache_entry(time);
  if (tail.event_index != no_event && tail.time == time) {
    events_[tail.event_index].next_index = index;
  } else {
    batch_heap_.push_back({time, next_sequence_number_++, index});
    std::push_heap(batch_heap_.begin(), batch_heap_.end(), is_later_batch);
  }
  tail = {time, index};
}

bool Scheduler::run_next_event() {
  if (batch_heap_.empty()) return false;
  Batch& batch = batch_heap_.front();
  now_ = batch.time;
  const std::uint32_t index = batch.first_event_index;
  const Action action = std::exchange(events_[index].action, nullptr);
  batch.first_event_index = std::exchange(events_[index].next_index, free_list_head_);
  free_list_head_ = index;
  if (batch.first_event_index == no_event) {
    BatchTail& tail = get_tail_cache_entry(now_);
    if (tail.event_index == index) tail.event_index = no_event;
    std::pop_heap(batch_heap_.begin(), batch_heap_.end(), is_later_batch);
    batch_heap_.pop_back();
  }
  is_foreground_event_ = true;
  action();
  return true;
}

Action make_countdown_action(std::size_t call_count, Action on_complete) {
  struct Countdown {
    std::size_t remaining_calls;
    Action on_complete;
  };
  return [countdown = std::make_shared<Countdown>(call_count, std::move(on_complete))] {
    if (--countdown->remaining_calls == 0) countdown->on_complete();
  };
}

}  // namespace flitwise

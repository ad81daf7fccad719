#include "flitwise/fabric/packet/event_loop.hpp"

#include <algorithm>

#include "flitwise/core/random_stream.hpp"

namespace flitwise {

inline void EventLoop::dispatch_event(std::uint32_t code) {
  const std::uint32_t subject = get_event_subject(code);
  const EventKind kind = get_event_kind(code);
  // For the most frequent kinds, conditional branches predict better than a jump table.
  if (kind == EventKind::arrival) return network_.input_ports.handle_arrival_event(subject);
  if (kind == EventKind::injection)
    return endpoints_.traffic_source.handle_injection_event(subject);
  if (kind == EventKind::wakeup) return network_.output_ports.handle_wakeup_event(subject);
  dispatch_infrequent_event(kind, subject);
}

[[gnu::noinline]] void EventLoop::dispatch_infrequent_event(EventKind kind, std::uint32_t subject) {
  switch (kind) {
    case EventKind::delivery:
      return endpoints_.responder.handle_delivery_event(subject);
    case EventKind::memory_write:
      return endpoints_.responder.handle_memory_write_event(subject);
    case EventKind::route:
      return network_.input_ports.handle_route_event(subject);
    case EventKind::fifo_release:
      return network_.input_ports.handle_fifo_release_event(subject);
    case EventKind::pacing_timer:
      return endpoints_.transfer_source.handle_pacing_timer_event(subject);
    case EventKind::traffic_batch:
      return endpoints_.traffic_source.handle_batch_event(subject);
    default:
      return;
  }
}

[[gnu::flatten]] std::int64_t EventLoop::run_events(Time time_limit, std::int64_t event_budget) {
  state_.stop_time = time_limit;
  std::int64_t event_count = 0;
  for (;;) {
    const Time previous_time = state_.now;
    const std::span<std::uint32_t> codes = state_.events.pop(state_.stop_time, state_.now);
    if (codes.empty()) return event_count;
    if (has_canonical_order_) apply_canonical_order(codes, state_.now - previous_time);
    const bool should_prefetch = codes.size() >= EventPrefetcher::min_event_count;
    if (should_prefetch) prefetcher_.fill_pipeline(codes);
    for (std::size_t i = 0; i < codes.size(); ++i) {
      if (should_prefetch) prefetcher_.advance_pipeline(codes, i);
      dispatch_event(codes[i]);
    }
    event_count += std::ssize(codes);
    if (event_count >= event_budget) state_.request_stop();
  }
}

std::uint64_t EventLoop::get_event_signature(std::uint32_t code) const {
  const EventKind kind = get_event_kind(code);
  std::uint64_t subject = get_event_subject(code);
  if (is_packet_event(kind)) {
    const Packet& packet = state_.packets[subject];
    subject = packet.input_channel != invalid_id ? packet.input_channel
                                                 : (std::uint64_t{1} << 32) + packet.job;
  }
  return static_cast<std::uint64_t>(kind) << 40 | subject;
}

void EventLoop::apply_canonical_order(std::span<std::uint32_t> codes, Time time_step) {
  if (codes.size() > 1) sort_by_signature(codes);
  history_hash_ =
      (history_hash_ << 4) +
      RandomStream::hash_bits(time_step.count() ^ get_event_signature(codes.front()) << 20);
}

[[gnu::noinline]] void EventLoop::sort_by_signature(std::span<std::uint32_t> codes) {
  sort_buffer_.resize(codes.size());
  for (std::uint32_t i = 0; i < codes.size(); ++i)
    sort_buffer_[i] = {get_event_signature(codes[i]), i, codes[i]};
  if (std::ranges::is_sorted(sort_buffer_)) return;
  std::ranges::sort(sort_buffer_);
  std::ranges::transform(sort_buffer_, codes.begin(), &SortEntry::code);
}

}  // namespace flitwise

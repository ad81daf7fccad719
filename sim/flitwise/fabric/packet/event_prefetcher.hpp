#pragma once

#include <cstdint>
#include <span>

#include "flitwise/fabric/packet/channel.hpp"
#include "flitwise/fabric/packet/engine_state.hpp"

namespace flitwise {

/// Three-stage software prefetch pipeline over a batch of simultaneous events. The state of a large
/// topology exceeds the CPU caches, but its batches are long, so the cache lines of an event can be
/// loaded while earlier events run. Each stage dereferences only what the previous stage has
/// prefetched. Prefetching changes no result.
class EventPrefetcher {
 public:
  /// The smallest batch for which prefetching is a net gain.
  static constexpr std::size_t min_event_count = 24;

  explicit EventPrefetcher(const EngineState& state) : state_(state), channels_(state.channels) {}

  /// Call before the first event of `codes`, which must hold at least `min_event_count` events.
  void fill_pipeline(std::span<const std::uint32_t> codes) const {
    for (std::size_t i = 0; i < 3 * stride; ++i) prefetch_first_stage(codes[i]);
    for (std::size_t i = 0; i < 2 * stride; ++i) prefetch_second_stage(codes[i]);
  }
  /// Call before dispatching `codes[index]`.
  void advance_pipeline(std::span<const std::uint32_t> codes, std::size_t index) const {
    if (index + 3 * stride < codes.size()) prefetch_first_stage(codes[index + 3 * stride]);
    if (index + 2 * stride < codes.size()) prefetch_second_stage(codes[index + 2 * stride]);
    if (index + stride < codes.size()) prefetch_third_stage(codes[index + stride]);
  }

 private:
  /// Distance between consecutive stages, in events.
  static constexpr std::size_t stride = 4;

  static void prefetch_address(const void* address) {
    __builtin_prefetch(address);
    // Without a side effect, GCC treats a function that only prefetches as dead code.
    asm volatile("");
  }

  void prefetch_channel(ChannelId id, std::size_t line_count) const {
    if (id == invalid_id) return;
    const auto* base = reinterpret_cast<const char*>(&channels_[id]);
#pragma GCC unroll 3
    for (std::size_t line = 0; line < line_count; ++line) prefetch_address(base + 64 * line);
  }

  void prefetch_first_stage(std::uint32_t code) const {
    if (is_packet_event(get_event_kind(code))) {
      prefetch_address(&state_.packets[get_event_subject(code)]);
    } else if (get_event_kind(code) == EventKind::wakeup) {
      prefetch_channel(get_event_subject(code), 3);
    }
  }
  void prefetch_second_stage(std::uint32_t code) const {
    if (is_packet_event(get_event_kind(code))) {
      const Packet& packet = state_.packets[get_event_subject(code)];
      prefetch_channel(packet.output_channel, 3);
      prefetch_channel(packet.input_channel, 2);
    } else if (get_event_kind(code) == EventKind::wakeup) {
      const Channel& channel = channels_[get_event_subject(code)];
      prefetch_address(channel.link.get_prefetch_address());
      for (const QueueList& queues : channel.queues) {
        if (queues.first != invalid_id) prefetch_address(&state_.packets[queues.first]);
      }
    }
  }
  void prefetch_third_stage(std::uint32_t code) const {
    if (is_packet_event(get_event_kind(code))) {
      const ChannelId output = state_.packets[get_event_subject(code)].output_channel;
      if (output != invalid_id) prefetch_address(channels_[output].link.get_prefetch_address());
    } else if (get_event_kind(code) == EventKind::wakeup) {
      for (const QueueList& queues : channels_[get_event_subject(code)].queues) {
        if (queues.first == invalid_id) continue;
        const Packet& head = state_.packets[queues.first];
        prefetch_channel(head.input_channel, 2);
        if (head.next_in_queue != invalid_id) prefetch_address(&state_.packets[head.next_in_queue]);
      }
    }
  }

  const EngineState& state_;
  std::span<const Channel> channels_;
};

}  // namespace flitwise

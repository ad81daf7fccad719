#pragma once

#include <cstdint>
#include <span>
#include <utility>

#include "flitwise/core/pool.hpp"
#include "flitwise/core/timing_wheel.hpp"
#include "flitwise/fabric/packet/channel.hpp"
#include "flitwise/fabric/packet/packet.hpp"

namespace flitwise {

class PacketTrace;
class PayloadChecker;

/// The canonical order of simultaneous events (see `EventLoop`) follows the enumerator order.
enum class EventKind : std::uint32_t {
  // The subject is a `PacketId`.
  delivery,      ///< the packet has passed its CRC check at its destination
  memory_write,  ///< the destination's memory port has granted the packet's write
  arrival,       ///< an intermediate node can forward the packet
  injection,     ///< a packet of open-loop traffic is due
  route,         ///< a delayed packet is ready to enter its output queue
  // The subject is an `InputVcId`.
  fifo_release,  ///< the head packet has left the FIFO input
  // The subject is a `JobId`.
  pacing_timer,   ///< the transfer's rate limiter permits the next batch
  traffic_batch,  ///< the next batch of open-loop traffic must be generated
  // The subject is a `ChannelId`.
  wakeup,  ///< the channel may be able to transmit
};

/// Packs an event into 32 bits: the subject id in the upper 28 and the kind in the lower 4.
constexpr std::uint32_t encode_event(EventKind kind, std::uint32_t subject) {
  return subject << 4 | std::to_underlying(kind);
}
constexpr EventKind get_event_kind(std::uint32_t code) { return static_cast<EventKind>(code & 15); }
constexpr std::uint32_t get_event_subject(std::uint32_t code) { return code >> 4; }
constexpr bool is_packet_event(EventKind kind) { return kind <= EventKind::route; }

/// A packet and its output channel. Allocating any packet invalidates `packet`.
struct PacketHop {
  PacketId packet_id;
  ChannelId channel_id;
  Packet& packet;
  Channel& channel;
};

/// The state that all components of the packet engine share.
struct EngineState {
  TimingWheel events;
  Pool<Packet> packets;
  std::span<Channel> channels;
  PayloadChecker* payload_checker = nullptr;  ///< null except at bit fidelity
  PacketTrace* trace = nullptr;               ///< null unless tracing is enabled
  Time now{};
  Time stop_time{};  ///< `EventLoop::run_events` returns after the events at this time

  PacketHop make_hop(PacketId packet_id, ChannelId channel_id) {
    return {packet_id, channel_id, packets[packet_id], channels[channel_id]};
  }
  void schedule_event(Time time, EventKind kind, std::uint32_t subject) {
    events.push(time, encode_event(kind, subject));
  }
  /// Schedules a wakeup of `channel` at `slot`, unless one is pending at or before `slot`.
  void schedule_wakeup(ChannelId id, Channel& channel, Slot slot) {
    if (slot >= channel.wakeup_slot) return;
    channel.wakeup_slot = slot;
    schedule_event(channel.profile->clock.get_start_time(slot), EventKind::wakeup, id);
  }
  /// Makes the event loop return after the remaining events at `now`.
  void request_stop() { stop_time = now; }
};

}  // namespace flitwise

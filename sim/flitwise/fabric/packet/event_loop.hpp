#pragma once

#include <compare>
#include <cstdint>
#include <span>
#include <vector>

#include "flitwise/fabric/packet/endpoint/endpoints.hpp"
#include "flitwise/fabric/packet/engine_state.hpp"
#include "flitwise/fabric/packet/event_prefetcher.hpp"
#include "flitwise/fabric/packet/switch/network.hpp"

namespace flitwise {

/// Dispatches the packet engine's events in time order.
///
/// Simultaneous events initially run in insertion order. Fast-forward removes a partition's events
/// from the timing wheel and reinserts them, which loses the insertion order across partitions.
/// Once a transfer has started, simultaneous events therefore run in a canonical order, sorted by
/// `get_event_signature`, whether or not fast-forward is enabled.
///
/// `run_events` and `OutputPorts::transmit_packet` inline all their callees, so functions off the
/// per-packet path are marked `noinline`.
class EventLoop {
 public:
  EventLoop(EngineState& state, Network& network, Endpoints& endpoints)
      : state_(state), network_(network), endpoints_(endpoints), prefetcher_(state) {}

  void enable_canonical_order() { has_canonical_order_ = true; }

  /// Runs the events up to and including `time_limit`, and returns their count. Returns early, but
  /// never between simultaneous events, on `EngineState::request_stop` or after `event_budget`.
  std::int64_t run_events(Time time_limit, std::int64_t event_budget);

  /// Returns a key for the event `code` that is independent of packet ids, and therefore equal in
  /// every period of a periodic state.
  std::uint64_t get_event_signature(std::uint32_t code) const;
  /// Returns a rolling hash of the last 16 canonically ordered time steps and their spacing.
  std::uint64_t get_history_hash() const { return history_hash_; }

 private:
  struct SortEntry {
    std::uint64_t signature;
    std::uint32_t insertion_index;
    std::uint32_t code;
    auto operator<=>(const SortEntry&) const = default;
  };

  void dispatch_event(std::uint32_t code);
  void dispatch_infrequent_event(EventKind kind, std::uint32_t subject);
  void apply_canonical_order(std::span<std::uint32_t> codes, Time time_step);
  void sort_by_signature(std::span<std::uint32_t> codes);

  EngineState& state_;
  Network& network_;
  Endpoints& endpoints_;
  EventPrefetcher prefetcher_;
  bool has_canonical_order_ = false;
  std::uint64_t history_hash_ = 0;
  std::vector<SortEntry> sort_buffer_;
};

}  // namespace flitwise

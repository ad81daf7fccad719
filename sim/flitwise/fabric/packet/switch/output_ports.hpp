#pragma once

#include <utility>
#include <vector>

#include "flitwise/core/state_visitor.hpp"
#include "flitwise/fabric/packet/engine_state.hpp"
#include "flitwise/fabric/packet/switch/flow_control.hpp"
#include "flitwise/fabric/packet/switch/output_queues.hpp"
#include "flitwise/fabric/packet/switch/path_selector.hpp"

namespace flitwise {

struct Endpoints;

/// The transmit side of every channel: queuing, arbitration, transmission and link-level retry.
///
/// A hop costs one event if the channel is idle, and two if the packet is queued.
class OutputPorts {
 public:
  OutputPorts(const Topology& topology, EngineState& state, PathSelector& path_selector,
              Endpoints& endpoints)
      : state_(state),
        path_selector_(path_selector),
        endpoints_(endpoints),
        flow_control_(topology, state),
        queues_(state) {}

  /// Transmits the packet in the next slot if the channel is idle and flow control admits it, and
  /// enqueues it otherwise. `flit_count` and `vc` of the packet must be set for that channel.
  void enqueue_or_transmit(PacketHop hop);
  /// Transmits a queued packet or a retransmission if possible, and schedules the next wakeup.
  void try_transmit(ChannelId id);
  void handle_wakeup_event(ChannelId id);

  /// Returns the channels that have exceeded their retry limit since the previous call. They are
  /// already marked as down.
  std::vector<ChannelId> take_failed_channels() { return std::exchange(failed_channels_, {}); }
  /// Moves the packets queued for channel `id`, which must be down, to `packet_ids`.
  void flush_queues(ChannelId id, std::vector<PacketId>& packet_ids);

  FlowControl& get_flow_control() { return flow_control_; }

  void visit_state(StateVisitor& visitor, ChannelId id, StateVisitor::Clock clock);

 private:
  void enqueue_blocked_packet(PacketId packet_id, ChannelId channel_id, Slot now);
  void try_transmit(ChannelId id, Channel& channel, Slot now);
  /// Performs the go-back-N action that is due at `now`. Returns false if a new packet may be sent.
  bool try_retransmit_packet(ChannelId id, Slot now);
  /// Schedules a wakeup for the first slot in which the channel may be able to make progress.
  void schedule_next_wakeup(ChannelId id, Channel& channel, Slot now);
  void schedule_blocked_wakeup(ChannelId id, Slot now);
  PayloadView make_payload_view(PacketHop hop, Slot start_slot);
  /// Takes the fields of a `PacketHop` separately, so that the ABI passes them in registers.
  void transmit_packet(PacketId packet_id, ChannelId channel_id, Packet& packet, Channel& channel,
                       Slot start_slot);
  /// Schedules the arrival or delivery of a packet that was sent in `start_slot`.
  void propagate_packet(PacketHop hop, Slot start_slot, LinkLayer::ReceiveStatus status,
                        bool is_retransmission);
  /// Applies a `status` other than `accepted`. Returns true if the receiver accepts the packet
  /// regardless, because the CRC did not detect the error.
  bool handle_receive_error(PacketId packet_id, ChannelId channel_id, Slot start_slot,
                            LinkLayer::ReceiveStatus status);
  void forward_poisoned_copy(PacketId original_id, Time arrival_time);

  EngineState& state_;
  PathSelector& path_selector_;
  Endpoints& endpoints_;
  FlowControl flow_control_;
  OutputQueues queues_;
  std::vector<ChannelId> failed_channels_;
};

}  // namespace flitwise

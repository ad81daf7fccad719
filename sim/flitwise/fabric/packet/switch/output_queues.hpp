#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "flitwise/core/pool.hpp"
#include "flitwise/core/state_visitor.hpp"
#include "flitwise/fabric/packet/engine_state.hpp"

namespace flitwise {

/// Virtual output queues (VOQs). Each output channel has one queue per input and virtual channel,
/// stored as an intrusive list of packets. `Channel::queues` links the non-empty queues of each
/// traffic class in round-robin order.
class OutputQueues {
 public:
  /// Bit mask over the virtual channels of one traffic class.
  using VcMask = std::uint64_t;

  explicit OutputQueues(EngineState& state) : packets_(state.packets), channels_(state.channels) {}

  void enqueue_packet(PacketHop hop);
  /// Removes the packet of `hop` from the head of its queue, and moves that queue to the end of the
  /// round-robin order. `previous_head` is the head of the preceding queue, or `invalid_id`.
  void dequeue_packet(PacketHop hop, PacketId previous_head);
  /// Appends the packets queued for `output` to `packet_ids`, with `invalid_id` after each queue.
  void collect_packets(ChannelId output, std::vector<PacketId>& packet_ids) const;
  void clear_queues(ChannelId output);

  static VcMask get_vc_mask(const Packet& packet) {
    return VcMask{1} << packet.vc / traffic_class_count;
  }
  /// Returns the VCs of `traffic_class` on which a packet has ever been queued, at any output.
  VcMask get_used_vcs(int traffic_class) const { return used_vcs_[traffic_class]; }

  void visit_state(StateVisitor& visitor, ChannelId output, StateVisitor::Clock clock);

 private:
  /// An output switches from linear search to an index when a search passes more queues than this.
  static constexpr int max_linear_search_length = 6;

  /// Returns the head of the queue that the packet belongs to, or `invalid_id` if that is empty.
  PacketId find_queue_head(PacketHop hop);
  void append_queue(QueueList& queues, PacketId head);
  void build_index(ChannelId output);
  /// Returns the index entry that stores the head of the packet's queue. Requires a valid
  /// `packet.input_channel`.
  PacketId& get_index_entry(ChannelId output, const Packet& packet);

  Pool<Packet>& packets_;
  std::span<Channel> channels_;
  std::array<VcMask, traffic_class_count> used_vcs_{};
  /// Each channel's port number at its target node.
  std::vector<std::uint32_t> input_port_numbers_;
  std::vector<std::uint32_t> input_port_counts_;  ///< input port count of each node
  /// Queue lookup table of each output, indexed by VC and input port.
  std::vector<std::vector<PacketId>> queue_indexes_;
};

}  // namespace flitwise

#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <list>
#include <map>
#include <memory>
#include <utility>
#include <vector>

#include "flitwise/fabric/fabric_report.hpp"
#include "flitwise/fabric/transfer.hpp"
#include "flitwise/link/error_model/wire_errors.hpp"
#include "flitwise/link/link_timing.hpp"

namespace flitwise {

/// An unoptimized, cycle-accurate reference model of a star topology with node 0 as its hub. Every
/// sender transmits one flit in every slot, and a receiver's only input is the content of those
/// flits. It shares only the protocol parameters, the CRC and the bit error positions with the
/// packet engine.
class FlitOracle {
 public:
  FlitOracle(const Topology& topology, double ber, std::uint64_t seed);

  /// `transfer` must fit in one packet.
  void add_transfer(const Transfer& transfer, Time start_time);
  /// Runs until every packet has been delivered and acknowledged. Returns the slot count.
  Slot run_until_idle();

  std::vector<Time> completion_times;  ///< one time per `add_transfer` call, in call order
  std::vector<ChannelReport> channels;
  bool has_duplicate_delivery = false;

 private:
  static constexpr int posted_vc = 0;
  static constexpr int non_posted_vc = 1;
  static constexpr int response_vc = 2;
  static constexpr int vc_count = 3;

  /// The copy of a packet at one node and on that node's outgoing link.
  struct Message {
    int transfer_index = 0;
    PacketShape shape;
    NodeId destination = 0;
    int vc = 0;
    int flit_count = 0;
    int held_channel = -1;  ///< the channel whose receive buffer it occupies, or -1
    int held_vc = 0;
    int held_flits = 0;
    std::shared_ptr<Message> upstream;  ///< the copy at the previous node
    bool has_failed_crc = false;  ///< true if the CRC failed on the hop that created this copy
    bool is_poisoned() const { return has_failed_crc || (upstream && upstream->is_poisoned()); }
  };
  using MessagePtr = std::shared_ptr<Message>;

  struct Flit {
    enum class Kind { idle, replay_marker, packet } kind = Kind::idle;
    MessagePtr message;
    int index = 0;  ///< position in the packet; 0 is the head flit
    std::int64_t sequence_number = 0;
    int replay_round = 0;
    Slot slot = 0;
    std::vector<WireBit> flipped_bits;
    // Piggybacked cumulative feedback for the reverse direction.
    std::int64_t ack_number = 0;
    int nak_round = -1;
    std::array<std::int64_t, vc_count> returned_credits{};
  };

  struct UnackedPacket {
    MessagePtr message;
    std::int64_t sequence_number;
    Slot end_slot;
  };
  struct Sender {
    std::list<std::deque<MessagePtr>> queues;
    std::deque<UnackedPacket> replay_buffer;
    std::size_t sent_count = 0;  ///< entries of `replay_buffer` sent in this `replay_round`
    std::deque<Flit> pending_flits;
    std::int64_t next_sequence_number = 0;
    int replay_round = 0;
    int next_vc = 0;
    int packets_since_control_flit = 0;
    std::array<std::int64_t, vc_count> consumed_credits{};
    Flit last_feedback;  ///< the last intact ack-bearing flit of the reverse direction
  };
  struct Arrival {
    Flit head;
    MessagePtr forwarded_copy;  ///< set if forwarded by cut-through, before the CRC check
    bool has_crc_error = false;
  };
  struct Receiver {
    std::vector<WireBit> span_flipped_bits;  ///< bits flipped in the current CRC span
    std::vector<Arrival> unchecked_arrivals;
    std::int64_t expected_sequence_number = 0;
    bool is_discarding = false;
    int replay_round = 0;
    int nak_round = -1;
    std::array<std::int64_t, vc_count> returned_credits{};
  };
  struct LinkDirection {
    LinkTiming timing;
    WireErrors errors;
    Sender sender;
    std::deque<Flit> wire;
    Receiver receiver;
  };

  Time get_start_time(Slot slot) const;
  bool is_idle() const;
  void enqueue_message(NodeId node, const MessagePtr& message, Slot slot);
  void send_flit(ChannelId id, Slot slot);
  /// Fills `pending_flits` with a replay marker, a retransmission or a new packet, if one is due.
  void start_next_packet(ChannelId id, Slot slot);
  MessagePtr arbitrate_round_robin(Sender& sender);
  void receive_flit(ChannelId id, const Flit& flit);
  void receive_with_next_header_crc(ChannelId id, const Flit& flit, Time now);
  void receive_with_packet_crc(ChannelId id, const Flit& flit, Time now);
  void receive_with_frame_crc(ChannelId id, const Flit& flit, Time now);
  /// Ends the current CRC span, and returns true if the CRC detects no error in it.
  bool check_crc_span(ChannelId id);
  void begin_arrival(ChannelId id, const Flit& head, Time now);
  /// Accepts or discards a packet whose CRC check has completed.
  void complete_arrival(ChannelId id, const Arrival& arrival, Time now);
  MessagePtr copy_to_receive_buffer(ChannelId id, const MessagePtr& message);
  void deliver_message(NodeId node, const MessagePtr& message, Time now);
  void release_buffer(Message& message);

  const Topology& topology_;
  const Protocol& protocol_;
  std::vector<Transfer> transfers_;
  std::vector<LinkDirection> directions_;  ///< indexed by `ChannelId`
  /// Messages and their nodes, keyed by the time at which they enter an output queue.
  std::multimap<Time, std::pair<NodeId, MessagePtr>> scheduled_messages_;
  std::vector<MessagePtr> departed_messages_;  ///< their tail flit was sent in the previous slot
};

}  // namespace flitwise

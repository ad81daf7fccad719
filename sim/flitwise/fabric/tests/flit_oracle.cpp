#include "flitwise/fabric/tests/flit_oracle.hpp"

#include <algorithm>
#include <format>
#include <string>
#include <utility>

#include "flitwise/link/crc/crc.hpp"

namespace flitwise {

FlitOracle::FlitOracle(const Topology& topology, double ber, std::uint64_t seed)
    : channels(topology.get_channel_count()),
      topology_(topology),
      protocol_(topology.get_protocol(0)) {
  for (ChannelId id = 0; id < topology.get_channel_count(); ++id) {
    // The engine names its error streams identically, so both models sample the same bit errors.
    const std::string stream_name =
        std::format("{}>{}#0", topology.nodes[topology.get_source(id)].name,
                    topology.nodes[topology.get_target(id)].name);
    directions_.push_back(
        {{protocol_, topology.links[get_link_id(id)].latency}, {seed, stream_name}});
    const ErrorModel model{.ber = ber};
    directions_.back().errors.start_interval(0, protocol_, {&model, 1});
  }
}

Time FlitOracle::get_start_time(Slot slot) const {
  return Time{slot * protocol_.get_flit_period().numerator /
              protocol_.get_flit_period().denominator};
}

void FlitOracle::add_transfer(const Transfer& transfer, Time start_time) {
  const bool is_read = transfer.access == Access::read;
  auto message = std::make_shared<Message>();
  message->transfer_index = static_cast<int>(transfers_.size());
  message->shape = {is_read ? PacketKind::read_request : PacketKind::write,
                    is_read ? 0 : static_cast<int>(transfer.bytes), transfer.address_extension};
  message->destination = is_read ? transfer.from : transfer.to;
  message->vc = transfer.access == Access::write ? posted_vc : non_posted_vc;
  scheduled_messages_.insert({start_time, {is_read ? transfer.to : transfer.from, message}});
  transfers_.push_back(transfer);
  completion_times.push_back(never);
}

bool FlitOracle::is_idle() const {
  const auto is_direction_idle = [](const LinkDirection& direction) {
    const Sender& sender = direction.sender;
    return sender.queues.empty() && sender.replay_buffer.empty() && sender.pending_flits.empty() &&
           sender.last_feedback.nak_round != sender.replay_round &&
           direction.receiver.nak_round != sender.replay_round &&
           std::ranges::all_of(direction.wire,
                               [](const Flit& flit) { return flit.kind == Flit::Kind::idle; });
  };
  return scheduled_messages_.empty() && std::ranges::all_of(directions_, is_direction_idle);
}

Slot FlitOracle::run_until_idle() {
  Slot slot = 0;
  for (; slot % (4 * std::max(protocol_.frame_flits, 16)) != 0 || !is_idle(); ++slot) {
    const Time now = get_start_time(slot);
    for (ChannelId id = 0; id < directions_.size(); ++id) {
      LinkDirection& direction = directions_[id];
      while (!direction.wire.empty() &&
             get_start_time(direction.wire.front().slot + 1) + direction.timing.delay <= now) {
        receive_flit(id, direction.wire.front());
        direction.wire.pop_front();
      }
    }
    for (const MessagePtr& message : std::exchange(departed_messages_, {}))
      release_buffer(*message);
    while (!scheduled_messages_.empty() && scheduled_messages_.begin()->first <= now) {
      const auto& [node, message] = scheduled_messages_.begin()->second;
      enqueue_message(node, message, slot);
      scheduled_messages_.erase(scheduled_messages_.begin());
    }
    for (ChannelId id = 0; id < directions_.size(); ++id) send_flit(id, slot);
  }
  for (ChannelId id = 0; id < directions_.size(); ++id) {
    for (const Flit& flit : directions_[id].wire) receive_flit(id, flit);
  }
  return slot;
}

void FlitOracle::enqueue_message(NodeId node, const MessagePtr& message, Slot slot) {
  message->flit_count = protocol_.count_flits(message->shape);
  const NodeId next_node = node == 0 ? message->destination : 0;
  ChannelId output = 0;
  while (topology_.get_source(output) != node || topology_.get_target(output) != next_node)
    ++output;
  Sender& sender = directions_[output].sender;
  for (auto& queue : sender.queues) {
    const Message& head = *queue.front();
    if (message->held_channel >= 0 && head.held_channel == message->held_channel &&
        head.vc == message->vc) {
      return queue.push_back(message);
    }
  }
  sender.queues.push_back({message});
  // On an idle link the packet bypasses arbitration and takes the next slot.
  if (sender.queues.size() == 1 && sender.pending_flits.empty()) start_next_packet(output, slot);
}

void FlitOracle::release_buffer(Message& message) {
  // The credits of a packet that failed its CRC check stay reserved for its retransmission.
  if (message.held_channel >= 0 && !message.has_failed_crc) {
    directions_[message.held_channel].receiver.returned_credits[message.held_vc] +=
        message.held_flits;
  }
  message.held_flits = 0;
}

FlitOracle::MessagePtr FlitOracle::arbitrate_round_robin(Sender& sender) {
  int unacked_flits = 0;
  for (const UnackedPacket& packet : sender.replay_buffer)
    unacked_flits += packet.message->flit_count;
  for (int offset = 0; offset < vc_count; ++offset) {
    const int vc = (sender.next_vc + offset) % vc_count;
    const auto queue =
        std::ranges::find(sender.queues, vc, [](auto& messages) { return messages.front()->vc; });
    if (queue == sender.queues.end()) continue;
    MessagePtr message = queue->front();
    const std::int64_t occupied_flits =
        sender.consumed_credits[vc] - sender.last_feedback.returned_credits[vc];
    if (occupied_flits + message->flit_count > protocol_.receive_buffer_flits) continue;
    if (unacked_flits + message->flit_count > protocol_.replay_buffer_flits) return nullptr;
    queue->pop_front();
    if (!queue->empty()) sender.queues.push_back(*queue);
    sender.queues.erase(queue);
    sender.consumed_credits[vc] += message->flit_count;
    sender.next_vc = (vc + 1) % vc_count;
    return message;
  }
  return nullptr;
}

void FlitOracle::start_next_packet(ChannelId id, Slot slot) {
  Sender& sender = directions_[id].sender;
  while (sender.sent_count > 0 &&
         sender.replay_buffer.front().sequence_number < sender.last_feedback.ack_number) {
    sender.replay_buffer.pop_front();
    --sender.sent_count;
  }

  const bool has_timed_out =
      sender.sent_count > 0 &&
      slot >= sender.replay_buffer.front().end_slot + directions_[id].timing.timeout;
  if (has_timed_out || sender.last_feedback.nak_round == sender.replay_round) {
    ++channels[id].replays;
    ++sender.replay_round;
    sender.sent_count = 0;
    if (protocol_.crc_span == CrcSpan::next_header)
      return sender.pending_flits.push_back({Flit::Kind::replay_marker});
  }
  if (sender.sent_count == sender.replay_buffer.size()) {
    const MessagePtr message = arbitrate_round_robin(sender);
    if (!message) return;
    sender.replay_buffer.push_back({message, sender.next_sequence_number++, 0});
  }
  UnackedPacket& packet = sender.replay_buffer[sender.sent_count++];
  packet.end_slot = slot + packet.message->flit_count;
  for (int index = 0; index < packet.message->flit_count; ++index) {
    sender.pending_flits.push_back(
        {Flit::Kind::packet, packet.message, index, packet.sequence_number, sender.replay_round});
  }
  if (++sender.packets_since_control_flit == protocol_.packets_per_control_flit) {
    sender.pending_flits.resize(sender.pending_flits.size() + protocol_.control_flits);
    sender.packets_since_control_flit = 0;
  }
}

void FlitOracle::send_flit(ChannelId id, Slot slot) {
  LinkDirection& direction = directions_[id];
  Sender& sender = direction.sender;
  if (sender.pending_flits.empty()) start_next_packet(id, slot);
  Flit flit;
  if (sender.pending_flits.empty()) {
    sender.packets_since_control_flit = 0;
  } else {
    flit = sender.pending_flits.front();
    sender.pending_flits.pop_front();
    ++channels[id].flits;
  }
  if (flit.message && flit.index == flit.message->flit_count - 1)
    departed_messages_.push_back(flit.message);

  const Receiver& local_receiver = directions_[get_reverse_channel(id)].receiver;
  flit.slot = slot;
  flit.ack_number = local_receiver.expected_sequence_number;
  flit.nak_round = local_receiver.nak_round;
  flit.returned_credits = local_receiver.returned_credits;
  direction.errors.take_flips((slot + 1) * protocol_.get_flit_bits(), flit.flipped_bits);
  channels[id].bit_errors += std::ssize(flit.flipped_bits);
  direction.wire.push_back(flit);
}

bool FlitOracle::check_crc_span(ChannelId id) {
  const std::vector<WireBit> flipped_bits =
      std::exchange(directions_[id].receiver.span_flipped_bits, {});
  const bool is_valid = is_undetected_by_crc(protocol_.crc, flipped_bits);
  if (!flipped_bits.empty())
    ++(is_valid ? channels[id].undetected_errors : channels[id].crc_errors);
  return is_valid;
}

void FlitOracle::receive_flit(ChannelId id, const Flit& flit) {
  directions_[id].receiver.span_flipped_bits.append_range(flit.flipped_bits);
  const Time now = get_start_time(flit.slot + 1) + directions_[id].timing.delay;
  if (protocol_.crc_span == CrcSpan::next_header) receive_with_next_header_crc(id, flit, now);
  if (protocol_.crc_span == CrcSpan::packet) receive_with_packet_crc(id, flit, now);
  if (protocol_.crc_span == CrcSpan::frame) receive_with_frame_crc(id, flit, now);
}

void FlitOracle::receive_with_next_header_crc(ChannelId id, const Flit& flit, Time now) {
  if (flit.index > 0) return;
  Receiver& receiver = directions_[id].receiver;
  const bool is_valid = check_crc_span(id);
  receiver.is_discarding |= !is_valid;
  for (Arrival& arrival : std::exchange(receiver.unchecked_arrivals, {}))
    complete_arrival(id, arrival, now);
  if (is_valid) directions_[get_reverse_channel(id)].sender.last_feedback = flit;
  if (is_valid && flit.kind == Flit::Kind::replay_marker) receiver.is_discarding = false;
  if (!flit.message) return;
  begin_arrival(id, flit, now);
  if (flit.message->flit_count == 1)
    complete_arrival(id, std::exchange(receiver.unchecked_arrivals, {}).front(), now);
}

void FlitOracle::receive_with_packet_crc(ChannelId id, const Flit& flit, Time now) {
  Receiver& receiver = directions_[id].receiver;
  if (!flit.message) {
    if (check_crc_span(id)) directions_[get_reverse_channel(id)].sender.last_feedback = flit;
    return;
  }
  if (flit.replay_round != std::exchange(receiver.replay_round, flit.replay_round))
    receiver.is_discarding = false;
  if (flit.index == 0) begin_arrival(id, flit, now);
  if (flit.index < flit.message->flit_count - 1) return;
  receiver.is_discarding |= !check_crc_span(id);
  complete_arrival(id, std::exchange(receiver.unchecked_arrivals, {}).front(), now);
}

void FlitOracle::receive_with_frame_crc(ChannelId id, const Flit& flit, Time now) {
  Receiver& receiver = directions_[id].receiver;
  if (flit.message && flit.index == 0) receiver.unchecked_arrivals.push_back({flit});
  if ((flit.slot + 1) % protocol_.frame_flits != 0) return;
  const bool is_valid = check_crc_span(id);
  if (is_valid) directions_[get_reverse_channel(id)].sender.last_feedback = flit;
  for (Arrival& arrival : std::exchange(receiver.unchecked_arrivals, {})) {
    const Flit& head = arrival.head;
    arrival.has_crc_error |= !is_valid;
    if (head.slot + head.message->flit_count - 1 > flit.slot) {
      receiver.unchecked_arrivals.push_back(arrival);
      continue;
    }
    if (head.replay_round != std::exchange(receiver.replay_round, head.replay_round))
      receiver.is_discarding = false;
    receiver.is_discarding |= arrival.has_crc_error;
    complete_arrival(id, arrival, now);
  }
}

FlitOracle::MessagePtr FlitOracle::copy_to_receive_buffer(ChannelId id, const MessagePtr& message) {
  auto copy = std::make_shared<Message>(*message);
  copy->upstream = message;
  copy->has_failed_crc = false;
  copy->held_channel = static_cast<int>(id);
  copy->held_vc = message->vc;
  copy->held_flits = message->flit_count;
  return copy;
}

void FlitOracle::begin_arrival(ChannelId id, const Flit& head, Time now) {
  Receiver& receiver = directions_[id].receiver;
  const NodeId node = topology_.get_target(id);
  Arrival arrival{head};
  if (!receiver.is_discarding && head.sequence_number == receiver.expected_sequence_number &&
      head.message->destination != node) {
    arrival.forwarded_copy = copy_to_receive_buffer(id, head.message);
    scheduled_messages_.insert(
        {now + topology_.get_device(node).forward_latency, {node, arrival.forwarded_copy}});
  }
  receiver.unchecked_arrivals.push_back(arrival);
}

void FlitOracle::complete_arrival(ChannelId id, const Arrival& arrival, Time now) {
  Receiver& receiver = directions_[id].receiver;
  if (receiver.is_discarding) {
    if (arrival.forwarded_copy) arrival.forwarded_copy->has_failed_crc = true;
    if (protocol_.has_naks) receiver.nak_round = arrival.head.replay_round;
    return;
  }
  if (arrival.head.sequence_number != receiver.expected_sequence_number) return;
  ++receiver.expected_sequence_number;
  const MessagePtr& message = arrival.head.message;
  if (!message->is_poisoned()) {
    ++channels[id].packets;
    channels[id].payload_bytes += message->shape.payload;
  }
  const NodeId node = topology_.get_target(id);
  if (message->destination == node)
    return deliver_message(node, copy_to_receive_buffer(id, message), now);
  if (!arrival.forwarded_copy) {
    scheduled_messages_.insert({now + topology_.get_device(node).forward_latency,
                                {node, copy_to_receive_buffer(id, message)}});
  }
}

void FlitOracle::deliver_message(NodeId node, const MessagePtr& message, Time now) {
  if (message->is_poisoned()) return release_buffer(*message);
  if (message->vc != non_posted_vc) {
    has_duplicate_delivery |= completion_times[message->transfer_index] != never;
    completion_times[message->transfer_index] = now;
    return release_buffer(*message);
  }
  const Transfer& transfer = transfers_[message->transfer_index];
  const bool is_read = transfer.access == Access::read;
  message->shape = {is_read ? PacketKind::read_response : PacketKind::write_ack,
                    is_read ? static_cast<int>(transfer.bytes) : 0};
  message->destination = is_read ? transfer.to : transfer.from;
  message->vc = response_vc;
  scheduled_messages_.insert({now, {node, message}});
}

}  // namespace flitwise

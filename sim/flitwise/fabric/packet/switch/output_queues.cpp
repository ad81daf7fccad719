#include "flitwise/fabric/packet/switch/output_queues.hpp"

namespace flitwise {

void OutputQueues::enqueue_packet(PacketHop hop) {
  const auto [id, output, packet, channel] = hop;
  channel.queued_flits += packet.flit_count;
  packet.next_in_queue = invalid_id;
  if (const PacketId head = find_queue_head(hop); head != invalid_id) {
    packets_[packets_[head].queue_tail].next_in_queue = id;
    packets_[head].queue_tail = id;
    return;
  }
  packet.queue_tail = id;
  used_vcs_[packet.get_traffic_class()] |= get_vc_mask(packet);
  append_queue(channel.queues[packet.get_traffic_class()], id);
  if (channel.has_queue_index && packet.input_channel != invalid_id)
    get_index_entry(output, packet) = id;
}

PacketId OutputQueues::find_queue_head(PacketHop hop) {
  const Packet& packet = hop.packet;
  const bool is_local = packet.input_channel == invalid_id;
  // A transfer queues one packet per first-hop channel, so that packet is a queue of its own.
  if (is_local && packet.generator == invalid_id) return invalid_id;
  if (hop.channel.has_queue_index && !is_local) return get_index_entry(hop.channel_id, packet);
  int search_length = 0;
  PacketId head_id = hop.channel.queues[packet.get_traffic_class()].first;
  for (; head_id != invalid_id; head_id = packets_[head_id].next_queue_head, ++search_length) {
    const Packet& head = packets_[head_id];
    if (head.input_channel == packet.input_channel && head.vc == packet.vc &&
        (!is_local || (head.generator == packet.generator && head.job == packet.job))) {
      break;
    }
  }
  if (search_length > max_linear_search_length && !hop.channel.has_queue_index) [[unlikely]]
    build_index(hop.channel_id);
  return head_id;
}

void OutputQueues::append_queue(QueueList& queues, PacketId head) {
  packets_[head].next_queue_head = invalid_id;
  (queues.first == invalid_id ? queues.first : packets_[queues.last].next_queue_head) = head;
  queues.last = head;
}

void OutputQueues::dequeue_packet(PacketHop hop, PacketId previous_head) {
  const auto [id, output, packet, channel] = hop;
  QueueList& queues = channel.queues[packet.get_traffic_class()];
  (previous_head == invalid_id ? queues.first : packets_[previous_head].next_queue_head) =
      packet.next_queue_head;
  if (queues.last == id) queues.last = previous_head;
  if (packet.next_in_queue != invalid_id) {
    packets_[packet.next_in_queue].queue_tail = packet.queue_tail;
    append_queue(queues, packet.next_in_queue);
  }
  channel.queued_flits -= packet.flit_count;
  if (channel.has_queue_index && packet.input_channel != invalid_id)
    get_index_entry(output, packet) = packet.next_in_queue;
}

void OutputQueues::collect_packets(ChannelId output, std::vector<PacketId>& packet_ids) const {
  for (const QueueList& queues : channels_[output].queues) {
    for (PacketId head = queues.first; head != invalid_id; head = packets_[head].next_queue_head) {
      for (PacketId id = head; id != invalid_id; id = packets_[id].next_in_queue)
        packet_ids.push_back(id);
      packet_ids.push_back(invalid_id);
    }
  }
}

void OutputQueues::clear_queues(ChannelId output) {
  Channel& channel = channels_[output];
  channel.queues = {};
  channel.queued_flits = 0;
  if (channel.has_queue_index) queue_indexes_[output].clear();
}

[[gnu::noinline]] void OutputQueues::build_index(ChannelId output) {
  if (queue_indexes_.empty()) {
    queue_indexes_.resize(channels_.size());
    for (const Channel& channel : channels_) {
      if (channel.target >= input_port_counts_.size())
        input_port_counts_.resize(channel.target + 1);
      input_port_numbers_.push_back(input_port_counts_[channel.target]++);
    }
  }
  channels_[output].has_queue_index = true;
  for (const QueueList& queues : channels_[output].queues) {
    for (PacketId head = queues.first; head != invalid_id; head = packets_[head].next_queue_head) {
      if (packets_[head].input_channel != invalid_id)
        get_index_entry(output, packets_[head]) = head;
    }
  }
}

[[gnu::noinline]] PacketId& OutputQueues::get_index_entry(ChannelId output, const Packet& packet) {
  const std::size_t port_count = input_port_counts_[channels_[packet.input_channel].target];
  std::vector<PacketId>& index = queue_indexes_[output];
  if (index.size() <= packet.vc * port_count)
    index.resize((packet.vc + 1) * port_count, invalid_id);
  return index[packet.vc * port_count + input_port_numbers_[packet.input_channel]];
}

void OutputQueues::visit_state(StateVisitor& visitor, ChannelId output, StateVisitor::Clock clock) {
  FLITWISE_BIND_MEMBERS(*this, packets_, channels_, used_vcs_, input_port_numbers_,
                        input_port_counts_, queue_indexes_);
  std::vector<PacketId> packet_ids;
  collect_packets(output, packet_ids);
  for (const PacketId id : packet_ids) {
    visitor.visit_invariant(id == invalid_id);
    if (id != invalid_id) packets_[id].visit_state(visitor, clock);
  }
  StateVisitor::skip_constant_members(channels_);
  StateVisitor::skip_derived_members(used_vcs_, input_port_numbers_, input_port_counts_,
                                     queue_indexes_);
}

}  // namespace flitwise

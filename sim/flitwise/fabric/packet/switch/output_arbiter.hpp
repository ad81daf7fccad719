#pragma once

#include "flitwise/fabric/packet/engine_state.hpp"
#include "flitwise/fabric/packet/switch/flow_control.hpp"
#include "flitwise/fabric/packet/switch/output_queues.hpp"

namespace flitwise {

/// Two-level round-robin arbitration for `channel`, whose id is `output`: first over the traffic
/// classes, then over the queues of a class. Dequeues and returns the first head packet that flow
/// control admits in slot `now`, or returns `invalid_id`.
inline PacketId arbitrate_round_robin(ChannelId output, Channel& channel, Slot now,
                                      Pool<Packet>& packets, OutputQueues& queues,
                                      FlowControl& flow_control) {
  int traffic_class = channel.last_traffic_class;
  for (int attempt = 0; attempt < traffic_class_count; ++attempt) {
    if (++traffic_class == traffic_class_count) traffic_class = 0;
    // No packet may overtake one that is blocked on the same buffer; otherwise short packets would
    // starve long packets.
    OutputQueues::VcMask blocked_vcs = 0;
    for (PacketId previous_head = invalid_id, head = channel.queues[traffic_class].first;
         head != invalid_id; previous_head = head, head = packets[head].next_queue_head) {
      const PacketHop hop{head, output, packets[head], channel};
      if ((blocked_vcs & OutputQueues::get_vc_mask(hop.packet)) != 0) continue;
      if (!flow_control.can_send(hop, now)) {
        // A packet with credits is blocked on the replay buffer, which all VCs share.
        if (flow_control.has_credits_for(hop)) return invalid_id;
        blocked_vcs |= OutputQueues::get_vc_mask(hop.packet);
        if (blocked_vcs == queues.get_used_vcs(traffic_class)) break;
        continue;
      }
      queues.dequeue_packet(hop, previous_head);
      return head;
    }
  }
  return invalid_id;
}

}  // namespace flitwise

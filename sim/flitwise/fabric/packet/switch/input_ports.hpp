#pragma once

#include <vector>

#include "flitwise/core/state_visitor.hpp"
#include "flitwise/fabric/packet/engine_state.hpp"
#include "flitwise/fabric/packet/switch/output_ports.hpp"
#include "flitwise/fabric/packet/switch/path_selector.hpp"
#include "flitwise/fabric/packet/switch/virtual_channel.hpp"

namespace flitwise {

struct Endpoints;

/// The receive side of every channel, and every node's injection port: FIFO input queues, route
/// computation and virtual channel allocation. Passes each packet on to `OutputPorts`.
class InputPorts {
 public:
  InputPorts(EngineState& state, PathSelector& path_selector, OutputPorts& output_ports,
             Endpoints& endpoints)
      : state_(state),
        path_selector_(path_selector),
        output_ports_(output_ports),
        endpoints_(endpoints) {}

  /// Passes `packet`, whose id is `id`, from `source_node` to its first-hop channel.
  void route_from_source(PacketId id, Packet& packet, NodeId source_node);
  /// Selects a new output for a packet that is in no queue and whose output channel is down.
  void reroute_packet(PacketId id);
  /// Drops a packet that is in no queue, and frees its buffer. Its requester reissues it.
  void drop_packet(PacketId id);

  void handle_arrival_event(PacketId id);
  void handle_route_event(PacketId id);
  void handle_fifo_release_event(InputVcId id);

  void visit_state(StateVisitor& visitor, ChannelId id, StateVisitor::Clock clock);

 private:
  /// One virtual channel of a FIFO input. The list holds the packets behind the head packet.
  struct FifoInput {
    PacketId first = invalid_id;
    PacketId last = invalid_id;
    bool has_head_packet = false;
  };

  /// Returns true if the packet was queued behind the head packet (head-of-line blocking).
  bool try_enqueue_in_fifo(PacketId id);
  void forward_packet(PacketId id);
  /// Returns the preselected output of `packet` at `node` unless that is down, and otherwise
  /// selects one from the current routes. Returns `invalid_id` if there is no route.
  ChannelId resolve_output_channel(Packet& packet, NodeId node);
  /// Forwards to a channel with any `LinkProfile`, on a `Packet::vc` that need not be reserved.
  void forward_slow_path(PacketId id, ChannelId output);
  /// Sets the flit count and the virtual channel of `packet` for a link with `profile`, on the
  /// level of `level_vc`. A protocol without posted writes makes the packet non-posted. Returns
  /// false if a route change has led the packet to a link for which it is too large.
  bool try_encode_packet(Packet& packet, const LinkProfile& profile, int level_vc) const;
  FifoInput& get_fifo_input(ChannelId channel, int vc);

  EngineState& state_;
  PathSelector& path_selector_;
  OutputPorts& output_ports_;
  Endpoints& endpoints_;
  /// FIFO state indexed by channel and VC; allocated on first use.
  std::vector<std::vector<FifoInput>> fifo_inputs_;
};

}  // namespace flitwise

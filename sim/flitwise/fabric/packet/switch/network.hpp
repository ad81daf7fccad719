#pragma once

#include <cstdint>

#include "flitwise/core/state_visitor.hpp"
#include "flitwise/fabric/link_states.hpp"
#include "flitwise/fabric/packet/engine_state.hpp"
#include "flitwise/fabric/packet/switch/input_ports.hpp"
#include "flitwise/fabric/packet/switch/output_ports.hpp"
#include "flitwise/fabric/packet/switch/path_selector.hpp"

namespace flitwise {

/// The switch pipeline of all nodes. One instance of each component serves every channel.
struct Network {
  /// Only stores `endpoints`, which may therefore be constructed afterwards.
  Network(const Topology& topology, EngineState& state, LinkStates& link_states,
          Endpoints& endpoints, std::uint64_t seed)
      : output_ports(topology, state, path_selector, endpoints),
        path_selector(topology, link_states, state.channels, output_ports.get_flow_control(), seed),
        input_ports(state, path_selector, output_ports, endpoints) {}
  Network(const Network&) = delete;
  Network& operator=(const Network&) = delete;

  /// Visits the state of channel `id`, including the packets queued at either end.
  void visit_state(StateVisitor& visitor, ChannelId id, StateVisitor::Clock clock) {
    FLITWISE_BIND_MEMBERS(*this, output_ports, path_selector, input_ports);
    output_ports.visit_state(visitor, id, clock);
    input_ports.visit_state(visitor, id, clock);
    StateVisitor::skip_members_visited_elsewhere(
        path_selector);  // PathSelector::get_round_robin_pointer
  }

  OutputPorts output_ports;
  PathSelector path_selector;
  InputPorts input_ports;
};

}  // namespace flitwise

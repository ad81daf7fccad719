#pragma once

#include <array>
#include <cstdint>
#include <span>
#include <vector>

#include "flitwise/core/random_stream.hpp"
#include "flitwise/fabric/link_states.hpp"
#include "flitwise/fabric/packet/channel.hpp"
#include "flitwise/fabric/packet/switch/flow_control.hpp"
#include "flitwise/fabric/packet/switch/virtual_channel.hpp"
#include "flitwise/fabric/transfer_plan.hpp"

namespace flitwise {

/// Selects each packet's output channel and virtual channel from the current `Routes`, by
/// round-robin packet spraying, adaptive routing or Valiant routing.
///
/// VC levels always follow the channel ranks of the fault-free routes. A packet's pair of level and
/// rank then increases at each hop of any path, so packets on old and new routes cannot deadlock.
class PathSelector {
 public:
  PathSelector(const Topology& topology, LinkStates& link_states, std::span<Channel> channels,
               FlowControl& flow_control, std::uint64_t seed)
      : topology_(topology),
        link_states_(link_states),
        channels_(channels),
        flow_control_(flow_control),
        random_(seed, "valiant") {}

  /// Returns the routes for `forwarding`, and builds their forwarding table on first use. Must be
  /// called before a packet with that mode is routed. Throws `InputError` if the fault-free routes
  /// need more than `max_vc_count` virtual channels.
  const Routes& load_routes(Forwarding forwarding);
  /// Rebuilds the loaded tables from `LinkStates`. A next-hop group with unchanged channels keeps
  /// its round-robin pointers.
  void reload_routes();
  bool is_valiant() const { return is_valiant_; }

  /// Sets any Valiant intermediate node of a packet that enters the network.
  void initialize_route(Packet& packet, NodeId source_node) {
    if (is_valiant_) [[unlikely]]
      select_intermediate_node(packet, source_node);
  }
  /// Returns the output channel for `packet` at `node`, or `invalid_id` if there is no route.
  ChannelId select_channel(Packet& packet, NodeId node, Time now);
  /// Like `select_channel`, before `packet` has reached `node`. Also returns `invalid_id` under
  /// adaptive routing, which depends on the load at the arrival time.
  ChannelId select_lookahead_channel(Packet& packet, NodeId node);
  /// Returns `packet.held_vc`, moved up one level unless `output` outranks the input channel.
  std::uint16_t select_output_vc(const Packet& packet, ChannelId output) const;
  /// True if `vc` has credit counters. That always holds on the fault-free routes.
  bool is_vc_reserved(int vc) const { return vc < reserved_vc_count_; }
  /// Reserves all VCs up to the level of `vc`. Returns false if they exceed `max_vc_count`.
  bool try_reserve_vc_level(int vc);

  /// Returns the round-robin pointer for requests or responses at `node` toward `destination`.
  /// These and the transfer pointers are the only state that fast-forward must compare.
  const std::uint32_t& get_round_robin_pointer(Forwarding forwarding, NodeId node,
                                               NodeId destination, bool is_response);

  /// The round-robin pointer of one transfer at a node whose group `is_sprayed_per_transfer`.
  struct TransferPointer {
    NodeId node = 0;
    bool is_response = false;
    std::uint32_t next_index = invalid_id;  ///< `invalid_id` until the first packet
  };
  /// Gives the transfer `job` its own pointer wherever `plan` branches toward different NICs or
  /// network switches. With only a shared pointer, interleaved transfers would phase-lock to one
  /// branch each, and collide downstream as hashed flows do.
  void reset_transfer_pointers(JobId job, Forwarding forwarding, const TransferPlan& plan);
  std::span<const TransferPointer> get_transfer_pointers(JobId job) const {
    return transfer_pointers_[job];
  }

 private:
  /// A range of `ForwardingTable::next_hops`. The default range holds only `invalid_id`: no route.
  struct NextHopGroup {
    std::uint32_t first_index = 0;
    std::uint32_t size = 1;
    /// One pointer for requests and one for responses.
    std::array<std::uint32_t, 2> round_robin_pointers{};
    bool is_sprayed_per_transfer = false;
  };
  struct ForwardingTable {
    const Routes* routes = nullptr;  ///< null until loaded
    const std::uint32_t* channel_ranks = nullptr;
    bool is_adaptive = false;
    std::vector<NextHopGroup> groups;  ///< indexed by `Routes::NextHopGroupId`
    std::vector<ChannelId> next_hops;

    std::span<const ChannelId> get_next_hops(const NextHopGroup& group) const {
      return {&next_hops[group.first_index], group.size};
    }
  };

  static void copy_round_robin_pointers(const ForwardingTable& old_table,
                                        ForwardingTable& new_table);
  /// Returns the next-hop group of `packet` at `node`, and clears `packet.intermediate_node` if it
  /// equals `node`.
  static NextHopGroup& find_next_hop_group(ForwardingTable& table, Packet& packet, NodeId node);
  /// Returns the previous value of the pointer.
  static std::uint32_t advance_round_robin_pointer(NextHopGroup& group, const Packet& packet);
  /// Like `advance_round_robin_pointer`, with the pointer of the packet's transfer if it has one.
  std::uint32_t advance_transfer_pointer(NextHopGroup& group, const Packet& packet, NodeId node);
  bool is_network_branch(std::span<const ChannelId> next_hops) const;
  const ForwardingTable& get_table(const Packet& packet) const {
    return tables_[packet.has_flag(Packet::around_gpus)];
  }
  void select_intermediate_node(Packet& packet, NodeId source_node);
  /// Returns the candidate with the shortest queuing delay. Ties go to the first candidate in
  /// cyclic order from `start_index`.
  ChannelId find_least_loaded_channel(std::span<const ChannelId> candidates,
                                      std::uint32_t start_index, Time now) const;

  const Topology& topology_;
  LinkStates& link_states_;
  std::span<Channel> channels_;
  FlowControl& flow_control_;
  std::array<ForwardingTable, 2> tables_;                        ///< indexed by `Forwarding`
  std::vector<std::vector<TransferPointer>> transfer_pointers_;  ///< indexed by `JobId`
  RandomStream random_;
  int reserved_vc_count_ = 0;
  bool is_valiant_ = false;
};

inline PathSelector::NextHopGroup& PathSelector::find_next_hop_group(ForwardingTable& table,
                                                                     Packet& packet, NodeId node) {
  NodeId target = packet.get_destination();
  if (packet.intermediate_node != invalid_id) [[unlikely]] {
    if (packet.intermediate_node == node) packet.intermediate_node = invalid_id;
    if (packet.intermediate_node != invalid_id) target = packet.intermediate_node;
  }
  return table.groups[table.routes->get_next_hop_group(node, target)];
}

inline std::uint32_t PathSelector::advance_round_robin_pointer(NextHopGroup& group,
                                                               const Packet& packet) {
  std::uint32_t& pointer = group.round_robin_pointers[packet.is_response()];
  const std::uint32_t index = pointer;
  pointer = (index + 1) * static_cast<std::uint32_t>(index + 1 != group.size);
  return index;
}

inline ChannelId PathSelector::select_lookahead_channel(Packet& packet, NodeId node) {
  ForwardingTable& table = tables_[packet.has_flag(Packet::around_gpus)];
  if (table.is_adaptive) [[unlikely]]
    return invalid_id;
  NextHopGroup& group = find_next_hop_group(table, packet, node);
  if (group.is_sprayed_per_transfer) [[unlikely]]
    return table.next_hops[group.first_index + advance_transfer_pointer(group, packet, node)];
  return table.next_hops[group.first_index + advance_round_robin_pointer(group, packet)];
}

inline std::uint16_t PathSelector::select_output_vc(const Packet& packet, ChannelId output) const {
  const std::uint32_t* ranks = get_table(packet).channel_ranks;
  return packet.held_vc +
         vcs_per_level * static_cast<int>(ranks[output] <= ranks[packet.input_channel]);
}

}  // namespace flitwise

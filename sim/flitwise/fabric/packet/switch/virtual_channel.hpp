#pragma once

#include <cstdint>

#include "flitwise/fabric/packet/packet.hpp"

namespace flitwise {

/// Each deadlock-avoidance level (see `Routes`) has one virtual channel (VC) per `Forwarding` mode
/// and traffic class.
inline constexpr int vcs_per_level = 2 * traffic_class_count;
inline constexpr int max_vc_count = 128;

/// Returns the VC of the packet's forwarding mode and traffic class on the level of `level_vc`.
inline std::uint16_t get_class_vc(const Packet& packet, int level_vc) {
  return level_vc - level_vc % vcs_per_level +
         packet.has_flag(Packet::around_gpus) * traffic_class_count + packet.get_traffic_class();
}

/// Identifies the receive buffer of one VC of one channel.
using InputVcId = std::uint32_t;

constexpr InputVcId make_input_vc_id(ChannelId channel, std::uint32_t vc) {
  return channel * max_vc_count + vc;
}
constexpr ChannelId get_input_channel(InputVcId id) { return id / max_vc_count; }
constexpr int get_input_vc(InputVcId id) { return static_cast<int>(id % max_vc_count); }

}  // namespace flitwise

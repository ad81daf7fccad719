#pragma once

#include <optional>
#include <span>
#include <vector>

#include "flitwise/core/units.hpp"
#include "flitwise/link/error_model/error_model.hpp"
#include "flitwise/link/link_layer.hpp"
#include "flitwise/topology/topology.hpp"

namespace flitwise {

/// The parameters of one channel, resolved from its protocol, its link and its receiving device.
/// Both engines read them.
struct ChannelParams {
  ChannelParams(const Protocol& protocol, Time latency, const Device& receiver);
  /// `lane_count` overrides the lane count of the protocol.
  ChannelParams(const Topology& topology, ChannelId channel, std::optional<int> lane_count = {});

  int get_receive_buffer_flits() const {
    return static_cast<int>(receive_buffer_bytes / link.protocol.flit_bytes);
  }
  /// The latency of this hop without serialization delay. `is_forwarded` is false on the last hop.
  Time get_hop_latency(bool is_forwarded) const {
    return link.timing.delay + (is_forwarded ? forward_latency : Time{});
  }
  /// The mean number of flits, from the first of a packet of `flit_count`, that the receiver needs
  /// for the packet's CRC check.
  double get_crc_check_flits(int flit_count) const;
  /// Like `get_crc_check_flits`, for the flits that the receiver needs before it can forward.
  double get_forwarding_flits(int flit_count) const {
    return is_cut_through ? 1 : get_crc_check_flits(flit_count);
  }

  LinkParams link;
  NodeKind receiver_kind;
  Bytes receive_buffer_bytes;  ///< capacity per virtual channel
  bool is_cut_through;         ///< the receiver forwards a packet before its CRC check
  bool has_fifo_input;         ///< the receiver has FIFO input queues instead of VOQs
  Time forward_latency;        ///< forwarding latency of the receiver
};

/// The bandwidth of each node's memory or reduction unit, indexed by `NodeId`. Unset if the links
/// of the node cannot saturate it, because a limit would then only couple independent transfers.
std::vector<std::optional<Rate>> resolve_memory_limits(const Topology& topology);

/// The expected effect of errors on a channel that is saturated with full write packets.
struct ErrorImpact {
  double goodput_loss = 0;         ///< fraction of the error-free goodput
  double failures_per_second = 0;  ///< rate at which the channel reaches its retry limit
};

/// `errors` are the models of the channel, and `reverse_errors` those of the reverse channel, which
/// carries its acks.
ErrorImpact compute_error_impact(const ChannelParams& params, std::span<const ErrorModel> errors,
                                 std::span<const ErrorModel> reverse_errors);

}  // namespace flitwise

#pragma once

#include <deque>
#include <span>
#include <utility>

#include "flitwise/fabric/channel_params.hpp"
#include "flitwise/link/replay_model.hpp"

namespace flitwise::flow {

/// The expected cost of one packet on a saturated channel. Times are in picoseconds.
struct PacketCost {
  int packet_flits = 0;
  double flit_count = 0;  ///< `packet_flits` plus amortized control flits
  double wire_ps = 0;     ///< serialization delay
  double stall_ps = 0;    ///< stall time caused by a buffer below the bandwidth-delay product
  double window_packet_count = 0;  ///< the number of packets between two stalls
  double replay_ps = 0;            ///< time lost to go-back-N retransmission
  double replay_count = 0;
  double failures_per_packet = 0;  ///< see `ReplayCost`
  double failures_per_ps = 0;
  double failure_ps = 0;

  /// The channel occupancy.
  double get_total_ps() const { return wire_ps + stall_ps + replay_ps; }
};

/// What the receiver does with a packet before it releases the packet's credits.
struct BufferResidence {
  bool is_forwarded = false;
  Time service_latency{};  ///< a request holds its buffer until its response departs

  bool operator==(const BufferResidence&) const = default;
};

/// Closed-form model of a channel with fixed parameters and error models.
class ChannelModel {
 public:
  ChannelModel(ChannelParams params, std::span<const ErrorModel> errors,
               std::span<const ErrorModel> reverse_errors);

  const ChannelParams& get_params() const { return params_; }
  const Protocol& get_protocol() const { return params_.link.protocol; }
  double get_flit_period_ps() const { return flit_period_ps_; }
  /// Expected CRC errors per picosecond on an idle channel.
  double get_idle_crc_error_rate() const { return idle_crc_error_rate_; }
  /// Expected raw bit errors per transmitted bit.
  double get_mean_ber() const { return mean_ber_; }
  /// The part of `get_mean_ber` that FEC corrects.
  double get_corrected_ber() const { return corrected_ber_; }

  /// The reference is valid for the lifetime of the model.
  const PacketCost& get_packet_cost(const PacketShape& shape, BufferResidence residence) const;
  /// Assumes that only switches and NICs forward.
  const PacketCost& get_packet_cost(const PacketShape& shape) const;

 private:
  /// The sender transmits `packet_count` packets back to back, then stalls for `stall_flits` flit
  /// periods.
  struct SendWindow {
    double packet_count;
    double stall_flits;
  };

  PacketCost compute_packet_cost(const PacketShape& shape, BufferResidence residence) const;
  /// The more restrictive of the credit window and the replay buffer window.
  SendWindow compute_send_window(const PacketCost& cost, BufferResidence residence) const;

  ChannelParams params_;
  ReplayModel replay_model_;
  double flit_period_ps_;
  double idle_crc_error_rate_;
  double mean_ber_ = 0;
  double corrected_ber_ = 0;
  mutable std::deque<std::pair<BufferResidence, PacketCost>> cost_cache_;
};

}  // namespace flitwise::flow

#include "flitwise/fabric/flow/channel_model.hpp"

#include <algorithm>
#include <cmath>

namespace flitwise::flow {

ChannelModel::ChannelModel(ChannelParams params, std::span<const ErrorModel> errors,
                           std::span<const ErrorModel> reverse_errors)
    : params_(std::move(params)),
      replay_model_(params_.link, errors, reverse_errors),
      flit_period_ps_(get_protocol().get_flit_period().to_double()),
      idle_crc_error_rate_(replay_model_.compute_idle_crc_error_rate() / flit_period_ps_) {
  for (const ErrorModel& model : errors) mean_ber_ += model.get_mean_ber(get_protocol().lanes);
  if (get_protocol().fec)
    corrected_ber_ =
        std::max(mean_ber_ - replay_model_.get_errors().compute_uncorrected_ber(), 0.0);
}

const PacketCost& ChannelModel::get_packet_cost(const PacketShape& shape) const {
  return get_packet_cost(shape,
                         {.is_forwarded = params_.receiver_kind == NodeKind::network_switch ||
                                          params_.receiver_kind == NodeKind::nic});
}

const PacketCost& ChannelModel::get_packet_cost(const PacketShape& shape,
                                                BufferResidence residence) const {
  const int packet_flits = get_protocol().count_flits(shape);
  for (const auto& [cached_residence, cost] : cost_cache_) {
    if (cost.packet_flits == packet_flits && cached_residence == residence) return cost;
  }
  return cost_cache_.emplace_back(residence, compute_packet_cost(shape, residence)).second;
}

PacketCost ChannelModel::compute_packet_cost(const PacketShape& shape,
                                             BufferResidence residence) const {
  const Protocol& protocol = get_protocol();
  PacketCost cost{.packet_flits = protocol.count_flits(shape),
                  .flit_count = protocol.get_mean_flits(shape)};
  cost.wire_ps = cost.flit_count * flit_period_ps_;
  const SendWindow window = compute_send_window(cost, residence);
  const ReplayCost replay = replay_model_.compute_cost(cost.packet_flits);
  const double error_probability = std::min(replay.packet_error_probability, 1 - 1e-16);
  const auto compute_error_probability = [&](double packet_count) {
    return -std::expm1(packet_count * std::log1p(-error_probability));
  };
  const double window_error_probability = compute_error_probability(window.packet_count);

  // A replay restarts the window, so the sender stalls only after an error-free window.
  const double stalls_per_packet = std::pow(1 - error_probability, window.packet_count - 1) *
                                   error_probability / window_error_probability;
  cost.stall_ps = stalls_per_packet * window.stall_flits * flit_period_ps_;
  cost.window_packet_count = window.packet_count;
  // If the CRC covers null flits, an error during the stall also causes a replay.
  const double checked_stall_flits =
      protocol.crc_span == CrcSpan::next_header ? window.stall_flits : 0;
  const double replay_factor =
      compute_error_probability(window.packet_count + checked_stall_flits / cost.packet_flits) /
      window_error_probability;

  // A packet that does not reach the retry limit has at most half as many replays on average.
  cost.failure_ps = replay.failure_slots * flit_period_ps_;
  cost.replay_ps = replay_factor * cost.wire_ps * (1 / std::max(replay.efficiency, 1e-12) - 1);
  cost.replay_count = replay_factor * replay.replays_per_packet;
  cost.replay_ps = std::min(cost.replay_ps, cost.failure_ps / 2);
  cost.replay_count = std::min(cost.replay_count, protocol.retry_limit / 2.0);
  cost.failures_per_packet = replay.failures_per_packet;
  cost.failures_per_ps = replay.failures_per_slot / flit_period_ps_;
  return cost;
}

ChannelModel::SendWindow ChannelModel::compute_send_window(const PacketCost& cost,
                                                           BufferResidence residence) const {
  const auto make_window = [&](int buffer_flits, double residence_flits) {
    const double packet_count = std::max(buffer_flits / cost.packet_flits, 1);
    const double round_trip_flits = cost.packet_flits +
                                    2 * static_cast<double>(params_.link.timing.one_way_delay) +
                                    residence_flits;
    return SendWindow{packet_count,
                      std::max(0.0, round_trip_flits - packet_count * cost.flit_count)};
  };
  const Protocol& protocol = get_protocol();
  const Time residence_time =
      residence.is_forwarded ? params_.forward_latency : residence.service_latency;
  const double residence_flits =
      static_cast<double>(residence_time.count()) / flit_period_ps_ +
      (residence.is_forwarded ? params_.get_forwarding_flits(cost.packet_flits) - 1 : 0);
  return std::ranges::max(
      make_window(params_.get_receive_buffer_flits(), residence_flits),
      make_window(protocol.replay_buffer_flits, protocol.frame_flits), {},
      [](const SendWindow& window) { return window.stall_flits / window.packet_count; });
}

}  // namespace flitwise::flow

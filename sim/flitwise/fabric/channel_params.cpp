#include "flitwise/fabric/channel_params.hpp"

#include <algorithm>

#include "flitwise/link/replay_model.hpp"

namespace flitwise {
namespace {

Protocol override_lane_count(Protocol protocol, std::optional<int> lane_count) {
  protocol.lanes = lane_count.value_or(protocol.lanes);
  return protocol;
}

}  // namespace

ChannelParams::ChannelParams(const Protocol& protocol, Time latency, const Device& receiver)
    : link(protocol, latency),
      receiver_kind(receiver.kind),
      receive_buffer_bytes(receiver.input_buffer.value_or(Bytes{protocol.receive_buffer_flits} *
                                                          protocol.flit_bytes)),
      is_cut_through(receiver.cut_through && protocol.crc_span != CrcSpan::frame),
      has_fifo_input(receiver.queueing == Queueing::fifo),
      forward_latency(receiver.forward_latency) {}

ChannelParams::ChannelParams(const Topology& topology, ChannelId channel,
                             std::optional<int> lane_count)
    : ChannelParams(override_lane_count(topology.get_protocol(get_link_id(channel)), lane_count),
                    topology.links[get_link_id(channel)].latency,
                    topology.get_device(topology.get_target(channel))) {}

double ChannelParams::get_crc_check_flits(int flit_count) const {
  const Protocol& protocol = link.protocol;
  if (protocol.crc_span == CrcSpan::frame) return flit_count + (protocol.frame_flits - 1) / 2.0;
  return flit_count + (protocol.crc_span == CrcSpan::next_header && flit_count > 1);
}

std::vector<std::optional<Rate>> resolve_memory_limits(const Topology& topology) {
  std::vector<double> bidirectional_bytes_per_second(topology.nodes.size());
  for (ChannelId channel = 0; channel < topology.get_channel_count(); ++channel) {
    bidirectional_bytes_per_second[topology.get_source(channel)] +=
        2 * topology.get_protocol(get_link_id(channel)).get_bytes_per_second();
  }
  std::vector<std::optional<Rate>> limits(topology.nodes.size());
  for (NodeId node = 0; node < limits.size(); ++node) {
    const Device& device = topology.get_device(node);
    const auto& rate = device.reduction_rate ? device.reduction_rate : device.memory_bandwidth;
    if (rate && rate->to_bytes_per_second() < bidirectional_bytes_per_second[node])
      limits[node] = rate;
  }
  return limits;
}

ErrorImpact compute_error_impact(const ChannelParams& params, std::span<const ErrorModel> errors,
                                 std::span<const ErrorModel> reverse_errors) {
  const Protocol& protocol = params.link.protocol;
  const PacketShape shape{PacketKind::write, protocol.max_payload};
  const ReplayCost cost =
      ReplayModel(params.link, errors, reverse_errors).compute_cost(protocol.count_flits(shape));
  // No packet occupies the channel for longer than the retry limit allows.
  const double packets_per_slot = std::max(cost.efficiency / protocol.get_mean_flits(shape),
                                           1 / (cost.failure_slots + protocol.count_flits(shape)));
  const double slots_per_second = 1e12 / protocol.get_flit_period().to_double();
  return {.goodput_loss = 1 - cost.efficiency,
          .failures_per_second =
              (cost.failures_per_packet * packets_per_slot + cost.failures_per_slot) *
              slots_per_second};
}

}  // namespace flitwise

#include "flitwise/fabric/transfer_plan.hpp"

#include <algorithm>
#include <limits>

#include "flitwise/fabric/channel_params.hpp"

namespace flitwise {
namespace {

/// The window in packets that covers the receive buffers and forwarding latencies on the response
/// path, the same amount on the request path, and `backlog` at the wire limit.
int compute_backlog_window(const Topology& topology, const TransferPlan& plan, Time backlog) {
  double buffered_bytes = 0;
  double forwarding_seconds = 0;
  double max_share = 0;
  for (const ChannelShare& hop : plan.response_channels) {
    const ChannelParams params(topology, hop.channel);
    buffered_bytes += hop.share * static_cast<double>(params.receive_buffer_bytes);
    forwarding_seconds += hop.share * to_seconds(params.forward_latency);
    max_share = std::max(max_share, hop.share);
  }
  const double window_bytes =
      2 * buffered_bytes / max_share + compute_wire_limit(topology, plan).to_bytes_per_second() *
                                           (2 * forwarding_seconds + to_seconds(backlog));
  return static_cast<int>(std::min(window_bytes / plan.payload + 1, 1e9));
}

}  // namespace

std::optional<TransferPlan> plan_transfer(const Topology& topology, const Routes& routes,
                                          const Transfer& transfer) {
  const bool is_read = transfer.access == Access::read;
  const bool is_atomic = transfer.access == Access::atomic;
  const bool has_byte_enables = is_atomic || (transfer.byte_enables && !is_read);
  TransferPlan plan;
  plan.requester = is_read ? transfer.to : transfer.from;
  plan.responder = is_read ? transfer.from : transfer.to;
  plan.request_channels = compute_channel_shares(topology, routes, plan.requester, plan.responder);
  if (plan.request_channels.empty()) return std::nullopt;

  const auto get_hop_protocol = [&](const ChannelShare& hop) -> const Protocol& {
    return topology.get_protocol(get_link_id(hop.channel));
  };
  const bool is_posted =
      transfer.access == Access::write &&
      std::ranges::all_of(plan.request_channels, &Protocol::posted_writes, get_hop_protocol);
  if (!is_posted) {
    plan.response_channels =
        compute_channel_shares(topology, routes, plan.responder, plan.requester);
    if (plan.response_channels.empty()) return std::nullopt;
  }

  plan.payload = transfer.payload > 0 ? transfer.payload : std::numeric_limits<int>::max();
  bool crosses_nic = false;
  const auto apply_path_constraints = [&](const std::vector<ChannelShare>& hops) {
    for (const ChannelShare& hop : hops) {
      const Protocol& protocol = get_hop_protocol(hop);
      plan.payload = std::min(plan.payload, protocol.max_payload);
      if (has_byte_enables && protocol.byte_enable_bytes > 0) {
        plan.payload = std::min(plan.payload, protocol.byte_enable_max_payload);
      }
      crosses_nic |= topology.get_device(topology.get_target(hop.channel)).kind == NodeKind::nic;
    }
  };
  if (!is_read) apply_path_constraints(plan.request_channels);
  if (is_read || is_atomic) apply_path_constraints(plan.response_channels);

  plan.request = {is_read ? PacketKind::read_request : PacketKind::write,
                  is_read ? 0 : plan.payload, transfer.address_extension, has_byte_enables,
                  crosses_nic};
  if (is_read || is_atomic) {
    plan.response = {
        .kind = PacketKind::read_response, .payload = plan.payload, .merged = crosses_nic};
  } else if (!is_posted) {
    plan.response = {.kind = PacketKind::write_ack};
  }
  plan.window = transfer.backlog && plan.response
                    ? compute_backlog_window(topology, plan, *transfer.backlog)
                    : transfer.window;
  plan.rate_limit = transfer.rate_limit;
  if (transfer.wire_share < 1) {
    const Rate share_limit = Rate::from_bytes_per_second(
        compute_wire_limit(topology, plan).to_bytes_per_second() * transfer.wire_share);
    plan.rate_limit = std::min(transfer.rate_limit.value_or(share_limit), share_limit);
  }
  return plan;
}

Rate compute_wire_limit(const Topology& topology, const TransferPlan& plan) {
  double max_seconds_per_packet = 0;
  const auto update_bottleneck = [&](const std::vector<ChannelShare>& hops,
                                     const PacketShape& shape) {
    for (const ChannelShare& hop : hops) {
      const Protocol& protocol = topology.get_protocol(get_link_id(hop.channel));
      const double wire_bytes = hop.share * protocol.get_mean_flits(shape) * protocol.flit_bytes;
      max_seconds_per_packet =
          std::max(max_seconds_per_packet, wire_bytes / protocol.get_bytes_per_second());
    }
  };
  update_bottleneck(plan.request_channels, plan.request);
  if (plan.response) update_bottleneck(plan.response_channels, *plan.response);
  return Rate::from_bytes_per_second(plan.payload / max_seconds_per_packet);
}

}  // namespace flitwise

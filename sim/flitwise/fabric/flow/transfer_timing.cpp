#include "flitwise/fabric/flow/transfer_timing.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <utility>

namespace flitwise::flow {
namespace {

/// Clamps to a duration that can be added to any simulated time without overflow.
Time round_to_time(double duration_ps) {
  return Time{std::llround(std::clamp(duration_ps, 0.0, 1e18))};
}

}  // namespace

PacketLatency LatencyCalculator::compute_latency(const PathLoad& load, const TransferPlan& plan,
                                                 Time service_latency) {
  const auto compute_latency_ps = [&](int payload, bool is_mean) {
    const double request_ps = compute_one_way_ps(load.requests, plan.request, payload, is_mean);
    if (!plan.response) return request_ps;
    return request_ps + static_cast<double>(service_latency.count()) +
           compute_one_way_ps(load.responses, *plan.response, payload, is_mean);
  };
  return {.min_ps = compute_latency_ps(1, /*is_mean=*/false),
          .full_ps = compute_latency_ps(plan.payload, /*is_mean=*/false),
          .window_ps = plan.window > 0 ? compute_latency_ps(plan.payload, /*is_mean=*/true) : 0};
}

double LatencyCalculator::compute_one_way_ps(const std::vector<LoadedHop>& hops, PacketShape shape,
                                             int max_payload, bool is_mean) {
  shape.payload = std::min(shape.payload, max_payload);
  const NodeId destination = hops.back().target;
  const ChannelModel* model = nullptr;
  int flit_count = 0;
  for (const LoadedHop& hop : hops) {
    if (std::exchange(model, hop.model) != hop.model)
      flit_count = model->get_protocol().count_flits(shape);
    const ChannelParams& params = model->get_params();
    const double period_ps = model->get_flit_period_ps();
    // Cut-through must not underrun its input. The packet then waits for the next flit slot.
    const ReadyTimes input = ready_times_[hop.source];
    const double start_ps =
        std::max(input.head_ps, input.tail_ps - flit_count * period_ps) + period_ps / 2;
    const double arrival_ps =
        start_ps + static_cast<double>(params.get_hop_latency(hop.target != destination).count());
    const double check_ps = arrival_ps + params.get_crc_check_flits(flit_count) * period_ps;
    ReadyTimes& output = ready_times_[hop.target];
    output.share += hop.share;
    const auto merge_time = [&](double& merged_ps, double time_ps) {
      merged_ps = is_mean ? std::lerp(merged_ps, time_ps, hop.share / output.share)
                          : std::max(merged_ps, time_ps);
    };
    merge_time(output.head_ps, arrival_ps + params.get_forwarding_flits(flit_count) * period_ps);
    merge_time(output.tail_ps, check_ps);
  }
  const double latency_ps = ready_times_[destination].tail_ps;
  for (const LoadedHop& hop : hops) ready_times_[hop.target] = {};
  return latency_ps;
}

TransferTiming::TransferTiming(const PathLoad& load, const TransferPlan& plan,
                               PacketLatency latency, double capacity,
                               const LoadedHop& lossiest_hop)
    : latency_(latency), payload_(plan.payload), capacity_(capacity) {
  auto& [wire_limit, buffer_limit, capacity_limit, window_limit, pacing_limit] = limits_;
  constexpr double tolerance = 1 + 1e-9;
  const auto tighten_limit = [](BatchLimit& limit, BatchLimit candidate) {
    const double interval_ps = candidate.get_interval_ps();
    if (interval_ps > limit.get_interval_ps() * tolerance ||
        (interval_ps * tolerance >= limit.get_interval_ps() &&
         candidate.period_ps > limit.period_ps))
      limit = candidate;
  };
  load.visit_hops([&](const LoadedHop& hop) {
    const PacketCost& cost = *hop.cost;
    tighten_limit(wire_limit, {1 / hop.share, cost.wire_ps + cost.replay_ps});
    if (cost.stall_ps == 0) return;
    tighten_limit(buffer_limit, {cost.window_packet_count / hop.share,
                                 cost.window_packet_count * cost.get_total_ps()});
  });
  wire_ps_per_byte_ = wire_limit.get_interval_ps() / payload_;
  if (payload_ / capacity >
      std::max(wire_limit.get_interval_ps(), buffer_limit.get_interval_ps()) * tolerance) {
    capacity_limit = {1, payload_ / capacity};
  }
  if (plan.window > 0) window_limit = {static_cast<double>(plan.window), latency.window_ps};
  if (plan.rate_limit) {
    // The source releases one packet per first hop at a time.
    const auto batch_size =
        static_cast<double>(std::ranges::count(load.requests, plan.requester, &LoadedHop::source));
    pacing_limit = {batch_size,
                    batch_size * payload_ / plan.rate_limit->to_bytes_per_second() * 1e12};
  }
  std::ranges::sort(limits_, std::greater{}, &BatchLimit::get_interval_ps);
  rate_bound_ = std::min(capacity, payload_ / limits_.front().get_interval_ps());
  // A transmitter accepts new packets until its window is full or its first replay starts.
  const PacketCost& cost = *lossiest_hop.cost;
  const double detection_ps = cost.failure_ps / lossiest_hop.model->get_protocol().retry_limit;
  replay_backlog_ = {lossiest_hop.share,
                     std::min(cost.window_packet_count, detection_ps / cost.wire_ps),
                     cost.replay_ps};
}

Time TransferTiming::get_latency() const { return round_to_time(latency_.full_ps); }

/// The longest chain of waits: whole batches of one limit, then the remainder under looser limits.
double TransferTiming::compute_start_ps(double packet_index, std::size_t limit_index) const {
  if (limit_index == limits_.size() || limits_[limit_index].period_ps == 0) return 0;
  const BatchLimit& limit = limits_[limit_index];
  const double batch_count = std::floor(packet_index / limit.packet_count + 1e-9);
  const double looser_start_ps = compute_start_ps(packet_index, limit_index + 1);
  if (batch_count <= 0) return looser_start_ps;
  return std::max(
      looser_start_ps,
      batch_count * limit.period_ps +
          compute_start_ps(packet_index - batch_count * limit.packet_count, limit_index + 1));
}

FlowTiming TransferTiming::compute_flow_timing(Bytes bytes) const {
  if (bytes <= 0) return {};
  const Bytes preceding_packet_count = (bytes - 1) / payload_;
  const auto last_index = static_cast<double>(preceding_packet_count);
  const auto last_bytes = static_cast<double>((bytes - 1) % payload_ + 1);
  const auto total_bytes = static_cast<double>(bytes);
  const double last_start_ps = compute_start_ps(last_index);
  double duration_ps = last_start_ps + std::lerp(latency_.min_ps, latency_.full_ps,
                                                 (last_bytes - 1) / std::max(payload_ - 1, 1));
  // A partial last packet on a parallel channel overtakes the full packet before it.
  if (last_index > 0 && last_bytes < payload_)
    duration_ps = std::max(duration_ps, compute_start_ps(last_index - 1) + latency_.full_ps);
  const double send_ps =
      std::max(total_bytes * wire_ps_per_byte_, last_start_ps + last_bytes * wire_ps_per_byte_);
  const double replay_ps =
      replay_backlog_.replay_ps * std::min(std::floor((last_index + 1) * replay_backlog_.share),
                                           replay_backlog_.max_packet_count);
  return {.burst_rate = total_bytes / send_ps,
          .head_start_bytes = std::max(std::floor(total_bytes - capacity_ * send_ps), 0.0),
          .completion_delay = round_to_time(duration_ps - send_ps),
          .min_duration = round_to_time(std::max(duration_ps, latency_.min_ps + replay_ps))};
}

FlowTiming TransferTiming::compute_unbounded_flow_timing() const {
  return {.completion_delay = round_to_time(latency_.full_ps - payload_ / rate_bound_),
          .min_duration = get_latency()};
}

}  // namespace flitwise::flow

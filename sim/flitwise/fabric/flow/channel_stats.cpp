#include "flitwise/fabric/flow/channel_stats.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>

namespace flitwise::flow {
namespace {

/// Rounds a sequence by error diffusion, which preserves the sum even if every term is below 0.5.
class ErrorDiffusionRounder {
 public:
  std::int64_t round_value(double value) {
    const std::int64_t rounded = std::llround(std::max(residual_ += value, 0.0));
    residual_ -= static_cast<double>(rounded);
    return rounded;
  }

 private:
  double residual_ = 0;
};

}  // namespace

void ChannelStatsAccumulator::Counters::add_packets(const ChannelModel& model,
                                                    const PacketShape& shape, double bytes,
                                                    double added_packet_count) {
  const PacketCost& cost = model.get_packet_cost(shape);
  const double flit_bytes = model.get_protocol().flit_bytes;
  const double data_bytes = shape.payload > 0 ? bytes : 0;
  // The last packet of a transfer may have a partial payload, but always has a full header.
  const double sent_flits = added_packet_count * cost.flit_count -
                            (added_packet_count * shape.payload - data_bytes) / flit_bytes;
  const double full_packet_count = sent_flits / cost.flit_count;
  packet_count += added_packet_count;
  flit_count += sent_flits + full_packet_count * cost.replay_ps / model.get_flit_period_ps();
  payload_bytes += data_bytes;
  replay_count += full_packet_count * cost.replay_count;
  payload_ps += data_bytes / flit_bytes * model.get_flit_period_ps();
  wire_ps += sent_flits * model.get_flit_period_ps();
  // The caller adds the total occupancy, whose stall time depends on the path.
  stall_ps -= added_packet_count * (cost.wire_ps + cost.replay_ps);
  replay_ps += full_packet_count * cost.replay_ps;
}

void ChannelStatsAccumulator::Counters::add_traffic(const Counters& delta) {
  packet_count += delta.packet_count;
  flit_count += delta.flit_count;
  payload_bytes += delta.payload_bytes;
  replay_count += delta.replay_count;
  payload_ps += delta.payload_ps;
  wire_ps += delta.wire_ps;
  if (delta.stall_ps > 1e-9 * delta.wire_ps) stall_ps += delta.stall_ps;
  replay_ps += delta.replay_ps;
}

std::vector<ChannelStatsAccumulator::Counters> ChannelStatsAccumulator::compute_pending_counters(
    const ResourceNetwork& network, const FlowGroupTable& groups, Time now) {
  std::vector<Counters> pending_counters(network.get_resource_count());
  for (const FlowGroup& group : groups) {
    if (!group.path) continue;
    const FlowPath& path = *group.path;
    const double bytes = group.compute_sent_bytes(now) - group.accumulated_bytes;
    const double packet_count = bytes / path.payload + group.unused_packet_fraction;
    if (packet_count <= 0) continue;
    for (const ResourceUsage& usage : network.get_solver().get_usages(path.class_id)) {
      const ChannelModel* model = network.find_channel_model(usage.resource);
      if (model == nullptr) continue;
      Counters& counters = pending_counters[usage.resource];
      counters.stall_ps += packet_count * path.payload * usage.ps_per_byte;
      counters.add_packets(*model, path.request, bytes * usage.request_share,
                           packet_count * usage.request_share);
      if (path.response) {
        counters.add_packets(*model, *path.response, bytes * usage.response_share,
                             packet_count * usage.response_share);
      }
    }
  }
  return pending_counters;
}

void ChannelStatsAccumulator::accumulate_stats(const ResourceNetwork& network,
                                               const LinkStates& links, FlowGroupTable& groups,
                                               Time now) {
  const std::vector<Counters> pending_counters = compute_pending_counters(network, groups, now);
  for (FlowGroupId id = 0; id < groups.size(); ++id) {
    groups[id].accumulated_bytes = groups[id].compute_sent_bytes(now);
    groups[id].unused_packet_fraction = 0;
  }
  const Time elapsed = now - accumulation_time_;
  for (ChannelId channel = 0; channel < channels_.size(); ++channel) {
    const ResourceId resource = network.get_resource_id(channel);
    const Counters& delta = pending_counters[resource];
    Counters& counters = channels_[channel];
    counters.add_traffic(delta);
    payload_bytes_[channel] = std::llround(counters.payload_bytes);
    const LinkId link = get_link_id(channel);
    if (links.is_down(link) || links.is_in_outage(link, accumulation_time_)) continue;
    const double bit_count = to_seconds(elapsed) * links.get_lane_count(link) *
                             static_cast<double>(topology_.get_protocol(link).lane_bits_per_second);
    const ChannelModel& model = *network.find_channel_model(resource);
    counters.bit_error_count += bit_count * model.get_mean_ber();
    counters.corrected_bit_count += bit_count * model.get_corrected_ber();
    const double idle_ps = static_cast<double>(elapsed.count()) - delta.wire_ps - delta.replay_ps;
    counters.idle_crc_error_count += std::max(idle_ps, 0.0) * model.get_idle_crc_error_rate();
  }
  accumulation_time_ = now;
}

std::vector<Bytes> ChannelStatsAccumulator::compute_payload_bytes(const ResourceNetwork& network,
                                                                  const FlowGroupTable& groups,
                                                                  Time now) const {
  // Rounds once per resource, because a large machine has far more channels than resources.
  std::vector<Bytes> pending_bytes;
  for (const Counters& counters : compute_pending_counters(network, groups, now)) {
    pending_bytes.push_back(std::llround(counters.payload_bytes));
  }
  std::vector<Bytes> total_bytes = payload_bytes_;
  for (ChannelId channel = 0; channel < total_bytes.size(); ++channel) {
    total_bytes[channel] += pending_bytes[network.get_resource_id(channel)];
  }
  return total_bytes;
}

std::vector<ChannelReport> ChannelStatsAccumulator::make_reports(const LinkStates& links) const {
  std::vector<ChannelReport> reports(channels_.size());
  ErrorDiffusionRounder packet_rounder;
  ErrorDiffusionRounder replay_rounder;
  ErrorDiffusionRounder bit_error_rounder;
  ErrorDiffusionRounder idle_error_rounder;
  for (ChannelId channel = 0; channel < channels_.size(); ++channel) {
    const Counters& counters = channels_[channel];
    const double busy_ps = counters.wire_ps + counters.replay_ps;
    const double total_ps = std::max(
        {static_cast<double>(accumulation_time_.count()), busy_ps + counters.stall_ps, 1.0});
    ChannelReport& report = reports[channel];
    report.packets = packet_rounder.round_value(counters.packet_count);
    report.flits = std::llround(counters.flit_count);
    report.payload_bytes = payload_bytes_[channel];
    report.utilization = busy_ps / total_ps;
    report.time = {.payload = counters.payload_ps / total_ps,
                   .overhead = (counters.wire_ps - counters.payload_ps) / total_ps,
                   .replay = counters.replay_ps / total_ps,
                   .credit_stall = counters.stall_ps / total_ps,
                   .idle = 1 - (busy_ps + counters.stall_ps) / total_ps};
    report.replays = replay_rounder.round_value(counters.replay_count);
    report.crc_errors =
        report.replays + idle_error_rounder.round_value(counters.idle_crc_error_count);
    report.bit_errors = bit_error_rounder.round_value(counters.bit_error_count);
    if (counters.corrected_bit_count > 0) {
      report.corrected_bits = std::llround(static_cast<double>(report.bit_errors) *
                                           counters.corrected_bit_count / counters.bit_error_count);
    }
    report.down = links.is_down(get_link_id(channel));
  }
  return reports;
}

}  // namespace flitwise::flow

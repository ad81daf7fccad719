#include "flitwise/fabric/flow/flow_group.hpp"

#include <algorithm>
#include <cmath>
#include <tuple>
#include <utility>

#include "flitwise/core/random_stream.hpp"

namespace flitwise::flow {

void record_delivery(TransferStats& stats, Bytes bytes, Time start, Time end) {
  stats.bytes += bytes;
  if (start >= stats.measure_from && end <= stats.measure_until) {
    stats.measured_bytes += bytes;
  } else if (const Time overlap =
                 std::min(end, stats.measure_until) - std::max(start, stats.measure_from);
             overlap > Time{}) {
    stats.measured_bytes +=
        std::llround(static_cast<double>(bytes) * to_ns(overlap) / to_ns(end - start));
  }
}

void FlowGroup::finalize_expired_flows(Time now) {
  // A rate-limited flow is truncated: its packets are serialized at the link rate, so completing
  // the last packet at `rate_limit` would overestimate the duration.
  queue.finalize_expired_flows(now,
                               prototype.rate_limit ? std::nullopt : std::optional(path->payload));
}

const FlowTiming& FlowGroup::get_flow_timing(const Transfer& transfer) {
  if (transfer.until) {
    timed_bytes.reset();
    cached_timing = path->timing.compute_unbounded_flow_timing();
  } else if (std::exchange(timed_bytes, transfer.bytes) != transfer.bytes) {
    cached_timing = path->timing.compute_flow_timing(transfer.bytes);
  }
  return cached_timing;
}

Time FlowGroup::record_departure(const Flow& flow, Time now) {
  departed_bytes += flow.bytes;
  Time completion_time = now;
  if (path && flow.bytes > 0) {
    const double packet_count = static_cast<double>(flow.bytes) / path->payload;
    if (!flow.is_truncated) unused_packet_fraction += std::ceil(packet_count) - packet_count;
    completion_time = std::max(now + flow.completion_delay, flow.earliest_completion_time);
    // The transfer waits for the end of an outage if that is likely to block one of its packets.
    if (std::ceil(packet_count) * path->outage.share >= 0.5)
      completion_time = std::max(completion_time, path->outage.end + path->timing.get_latency());
  }
  if (flow.stats != nullptr) {
    record_delivery(*flow.stats, flow.bytes,
                    std::min(flow.start_time + flow.completion_delay, completion_time),
                    completion_time);
    if (!detour.empty()) flow.stats->detour = detour;
  }
  return completion_time;
}

std::size_t FlowGroupTable::GroupKeyHash::operator()(const Transfer& transfer) const noexcept {
  const auto rate =
      static_cast<std::uint64_t>(transfer.rate_limit.value_or(Rate{}).bits_per_second);
  return RandomStream::hash_bits((std::uint64_t{transfer.from} << 32 | transfer.to) ^ rate << 12);
}

bool FlowGroupTable::GroupKeyEqual::operator()(const Transfer& first,
                                               const Transfer& second) const {
  const auto make_key = [](const Transfer& transfer) {
    return std::tie(transfer.from, transfer.to, transfer.access, transfer.forwarding,
                    transfer.payload, transfer.address_extension, transfer.byte_enables,
                    transfer.first_leg, transfer.last_leg, transfer.window, transfer.backlog,
                    transfer.rate_limit, transfer.wire_share, transfer.service_latency);
  };
  return make_key(first) == make_key(second);
}

FlowGroupId FlowGroupTable::find_or_add_group(const Transfer& transfer) {
  FlowGroupId& recent_id = recent_id_by_source_[transfer.from];
  if (recent_id < groups_.size() && GroupKeyEqual{}(groups_[recent_id].prototype, transfer)) {
    return recent_id;
  }
  const auto [entry, is_new] = ids_.try_emplace(transfer, groups_.size());
  if (is_new) {
    groups_.emplace_back().prototype = transfer;
    ids_by_endpoint_[transfer.from].push_back(entry->second);
    ids_by_endpoint_[transfer.to].push_back(entry->second);
  }
  return recent_id = entry->second;
}

double FlowGroupTable::compute_endpoint_bytes(NodeId node, Time now) const {
  double bytes = 0;
  for (const FlowGroupId id : ids_by_endpoint_[node]) bytes += groups_[id].compute_sent_bytes(now);
  return bytes;
}

void FlowGroupTable::finalize_report(Time end_time, FabricReport& report) const {
  report.memory_bytes.resize(topology_.nodes.size());
  for (const FlowGroup& group : groups_) {
    Bytes bytes = group.departed_bytes;
    for (const Flow& flow : group.queue.get_flows()) {
      const auto sent_bytes = static_cast<Bytes>(group.queue.compute_sent_bytes(flow, end_time));
      if (flow.stats != nullptr)
        record_delivery(*flow.stats, sent_bytes, flow.start_time, end_time);
      bytes += sent_bytes;
    }
    if (group.prototype.first_leg) report.bytes_sent += bytes;
    if (group.prototype.last_leg) report.bytes_delivered += bytes;
    for (const NodeId node : {group.prototype.from, group.prototype.to}) {
      if (!topology_.get_device(node).reduction_rate) report.memory_bytes[node] += bytes;
    }
  }
}

}  // namespace flitwise::flow

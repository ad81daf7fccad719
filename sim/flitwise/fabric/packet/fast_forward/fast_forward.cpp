#include "flitwise/fabric/packet/fast_forward/fast_forward.hpp"

#include <boost/pending/disjoint_sets.hpp>

#include <algorithm>
#include <iterator>
#include <utility>

#include "flitwise/fabric/packet/packet_trace.hpp"
#include "flitwise/fabric/packet/switch/virtual_channel.hpp"

namespace flitwise {
namespace {

constexpr std::int64_t min_scan_interval_events = 96;
constexpr std::int64_t default_scan_interval_events = 1 << 16;
/// The exponential backoff of the scan interval saturates at this number of failed scans.
constexpr int max_failed_scan_count = 12;

}  // namespace

FastForward::FastForward(const EngineComponents& engine, bool is_enabled)
    : engine_(engine),
      is_enabled_(is_enabled),
      is_detached_(engine.topology.links.size() + engine.topology.nodes.size()),
      resource_owners_(is_detached_.size(), invalid_id),
      events_until_scan_(default_scan_interval_events) {}

void FastForward::detach_partitions_if_due() {
  if (events_until_scan_ > 0) return;
  events_until_scan_ = default_scan_interval_events;
  if (is_enabled_ && !engine_.network.path_selector.is_valiant()) scan_for_partitions();
}

void FastForward::scan_for_partitions() {
  EngineState& state = engine_.state;
  std::int64_t scan_cost = 0;
  std::vector<IndependentPartition> partitions = find_partitions(scan_cost);
  const Time time_limit =
      state.trace != nullptr ? state.trace->get_fast_forward_limit(state.now) : never;
  std::erase_if(partitions, [&](IndependentPartition& partition) {
    return !partition.compute_horizon(time_limit);
  });

  const auto can_leave_planned_links = [&](const Packet& packet) {
    return packet.has_flag(Packet::poisoned) || engine_.endpoints.jobs[packet.job].is_stale(packet);
  };
  if (!partitions.empty() && state.packets.any_of(can_leave_planned_links)) partitions.clear();

  failed_scan_count_ =
      partitions.empty() ? std::min(failed_scan_count_ + 1, max_failed_scan_count) : 0;
  if (!partitions.empty()) detach_partitions(std::move(partitions));
  scan_cost += static_cast<std::int64_t>(state.events.size());
  events_until_scan_ = (min_scan_interval_events + scan_cost) << (failed_scan_count_ / 3);
}

std::vector<IndependentPartition> FastForward::find_partitions(std::int64_t& scan_cost) {
  std::vector<JobId> jobs;
  for (const auto& [serial_number, id] : engine_.endpoints.jobs.get_active_jobs()) {
    if (engine_.endpoints.jobs[id].is_traffic()) {
      scan_cost = default_scan_interval_events / 16;
      return {};
    }
    const std::vector<SharedResourceId>& resources = get_transfer_state(id).resources;
    if (!resources.empty() && !is_detached_[resources.front()]) jobs.push_back(id);
  }
  if (jobs.empty()) return {};
  boost::disjoint_sets_with_storage<> job_sets(jobs.size());
  for (std::uint32_t i = 0; i < jobs.size(); ++i) {
    for (const SharedResourceId resource : get_transfer_state(jobs[i]).resources) {
      if (resource_owners_[resource] == invalid_id) resource_owners_[resource] = i;
      job_sets.union_set(std::size_t{i}, std::size_t{resource_owners_[resource]});
      ++scan_cost;
    }
  }
  std::vector<IndependentPartition> partitions;
  std::vector<std::uint32_t> partition_by_root(jobs.size(), invalid_id);
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    std::uint32_t& index = partition_by_root[job_sets.find_set(i)];
    if (index == invalid_id) {
      index = static_cast<std::uint32_t>(partitions.size());
      partitions.emplace_back(engine_);
    }
    partitions[index].jobs.push_back(jobs[i]);
    for (const SharedResourceId resource : get_transfer_state(jobs[i]).resources) {
      if (std::exchange(resource_owners_[resource], invalid_id) != invalid_id)
        partitions[index].resources.push_back(resource);
    }
  }
  return partitions;
}

void FastForward::detach_partitions(std::vector<IndependentPartition> partitions) {
  for (std::uint32_t index = 0; index < partitions.size(); ++index) {
    for (const SharedResourceId resource : partitions[index].resources)
      resource_owners_[resource] = index;
  }
  const auto find_job_partition = [&](JobId id) {
    const std::vector<SharedResourceId>& resources = get_transfer_state(id).resources;
    return resources.empty() ? invalid_id : resource_owners_[resources.front()];
  };
  const auto find_event_partition = [&](EventKind kind, std::uint32_t subject) {
    if (is_packet_event(kind)) return find_job_partition(engine_.state.packets[subject].job);
    if (kind == EventKind::pacing_timer) return find_job_partition(subject);
    const ChannelId channel = kind == EventKind::wakeup ? subject : get_input_channel(subject);
    return resource_owners_[get_link_id(channel)];
  };
  TimingWheel& events = engine_.state.events;
  for (const TimingWheel::Event& event : events.drain_events(engine_.state.now)) {
    const std::uint32_t index =
        find_event_partition(get_event_kind(event.code), get_event_subject(event.code));
    if (index == invalid_id) {
      events.push(event.time, event.code);
    } else {
      partitions[index].events.push_back(event);
    }
  }
  for (IndependentPartition& partition : partitions) {
    for (const SharedResourceId resource : partition.resources) {
      resource_owners_[resource] = invalid_id;
      is_detached_[resource] = true;
    }
    const Time horizon = partition.get_horizon();
    partitions_.emplace(horizon, std::move(partition));
  }
}

FastForward::PartitionMap::iterator FastForward::merge_partition(PartitionMap::iterator position) {
  IndependentPartition& partition = position->second;
  if (!scratch_wheel_) scratch_wheel_.emplace(8, 20);
  skipped_period_count_ += partition.advance_to_current_time(*scratch_wheel_);
  for (const TimingWheel::Event& event : partition.events)
    engine_.state.events.push(event.time, event.code);
  for (const SharedResourceId resource : partition.resources) is_detached_[resource] = false;
  request_early_scan();
  return partitions_.erase(position);
}

void FastForward::request_early_scan() {
  if (failed_scan_count_ >= max_failed_scan_count) return;
  const auto pending_event_count = static_cast<std::int64_t>(engine_.state.events.size());
  events_until_scan_ = std::min(events_until_scan_, min_scan_interval_events + pending_event_count);
}

void FastForward::merge_expired_partitions() {
  while (get_next_horizon() <= engine_.state.now) merge_partition(partitions_.begin());
}

void FastForward::merge_all_partitions() {
  while (!partitions_.empty()) merge_partition(partitions_.begin());
}

void FastForward::merge_partitions_using(std::span<const SharedResourceId> resources) {
  for (const SharedResourceId resource : resources) {
    if (!is_detached_[resource]) continue;
    merge_partition(std::ranges::find_if(partitions_, [&](const auto& entry) {
      return std::ranges::contains(entry.second.resources, resource);
    }));
  }
  request_early_scan();
}

void FastForward::merge_partitions_with_endpoint(NodeId node) {
  const auto has_endpoint = [&](JobId id) {
    const Transfer& transfer = get_transfer_state(id).transfer;
    return transfer.from == node || transfer.to == node;
  };
  for (auto position = partitions_.begin(); position != partitions_.end();) {
    position = std::ranges::any_of(position->second.jobs, has_endpoint) ? merge_partition(position)
                                                                        : std::next(position);
  }
}

}  // namespace flitwise

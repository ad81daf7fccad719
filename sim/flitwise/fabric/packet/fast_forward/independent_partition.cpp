#include "flitwise/fabric/packet/fast_forward/independent_partition.hpp"

#include <algorithm>
#include <limits>
#include <utility>

#include "flitwise/core/log.hpp"

namespace flitwise {
namespace {

/// Upper bound on `TransferState::max_detached_time` until the transfer has been found periodic.
/// The bound is needed because `advance_to_current_time` cannot be interrupted.
constexpr Time max_period_search_time{32'000'000'000};

template <typename T>
void deduplicate_pointers(std::vector<T*>& pointers) {
  std::ranges::sort(pointers);
  pointers.erase(std::ranges::unique(pointers).begin(), pointers.end());
}

void visit_transfer_stats(StateVisitor& visitor, TransferStats& stats) {
  FLITWISE_BIND_MEMBERS(stats, measure_from, measure_until, record_latency, bytes, measured_bytes,
                        latency, reissued_bytes, saturated, detour);
  visitor.visit_counter(bytes);
  visitor.visit_counter(measured_bytes);
  StateVisitor::skip_constant_members(measure_from, measure_until, record_latency, reissued_bytes,
                                      saturated, detour);
  StateVisitor::skip_members_visited_elsewhere(latency);  // IndependentPartition::skip_periods
}

}  // namespace

bool IndependentPartition::try_normalize_links() {
  EngineState& state = engine_->state;
  const auto get_current_slot = [&](ChannelId id) {
    return state.channels[id].profile->clock.convert_to_slot(state.now);
  };
  const auto is_quiescent = [&](ChannelId id) {
    const Channel& channel = state.channels[id];
    return !channel.is_down && channel.profile->clock.get_origin() <= state.now &&
           channel.link.is_quiescent(get_current_slot(id));
  };
  if (!std::ranges::all_of(channels_, is_quiescent)) return false;
  FlowControl& flow_control = engine_->network.output_ports.get_flow_control();
  for (const ChannelId id : channels_) flow_control.process_feedback(id, get_current_slot(id));
  return std::ranges::all_of(channels_, is_quiescent);
}

Time IndependentPartition::compute_job_horizon(const JobState& job) const {
  if (!job.is_open || !job.unroutable_packets.empty()) return detach_time_;
  const TransferState& source = job.get_transfer_state();
  const PacingState& pacing = source.pacing;
  // The last pacing timer is truncated at `end_time`, so the last interval is not periodic.
  Time horizon =
      std::min(job.end_time - pacing.interval - Time{1}, detach_time_ + source.max_detached_time);
  for (const Time boundary : {job.stats->measure_from, job.stats->measure_until}) {
    if (boundary >= detach_time_) horizon = std::min(horizon, boundary - Time{1});
  }
  if (source.transfer.until) return horizon;

  // Lower bound on the completion time: the unissued packets must cross the cut around the source
  // and the cut around the destination.
  const TransferPlan& plan = *source.plan;
  const bool is_read = job.access == Access::read;
  double egress_packets_per_ps = 0;
  double ingress_packets_per_ps = 0;
  const std::vector<ChannelShare>& hops = is_read ? plan.response_channels : plan.request_channels;
  for (const ChannelShare& hop : hops) {
    const LinkProfile& profile = *engine_->state.channels[hop.channel].profile;
    const int flits = profile.params.protocol.count_flits(is_read ? *plan.response : plan.request);
    const double packets_per_ps = 1 / (flits * profile.clock.get_period().to_double());
    if (engine_->topology.get_source(hop.channel) == source.transfer.from)
      egress_packets_per_ps += packets_per_ps;
    if (engine_->topology.get_target(hop.channel) == source.transfer.to)
      ingress_packets_per_ps += packets_per_ps;
  }
  double max_packets_per_ps = std::min(egress_packets_per_ps, ingress_packets_per_ps);
  if (pacing.interval > Time{}) {
    max_packets_per_ps = std::min(max_packets_per_ps,
                                  pacing.batch_size / static_cast<double>(pacing.interval.count()));
  }
  const std::int64_t packet_count = source.unissued_bytes / plan.payload - 3 * std::ssize(hops);
  return std::min(horizon, detach_time_ + from_seconds(static_cast<double>(packet_count) /
                                                       max_packets_per_ps * 1e-12));
}

bool IndependentPartition::compute_horizon(Time time_limit) {
  horizon_ = time_limit;
  for (const JobId id : jobs)
    horizon_ = std::min(horizon_, compute_job_horizon(engine_->endpoints.jobs[id]));
  Time min_useful_duration{};
  Time max_slot_duration{};
  for (const SharedResourceId link : resources) {
    if (link >= engine_->topology.links.size()) continue;
    channels_.insert(channels_.end(), {2 * link, 2 * link + 1});
    const LinkProfile& profile = *engine_->state.channels[2 * link].profile;
    min_useful_duration = std::max(min_useful_duration,
                                   profile.clock.get_duration(4 * profile.params.timing.timeout));
    max_slot_duration = std::max(max_slot_duration, profile.clock.get_duration(1) + Time{1});
  }
  // A packet's timestamp is the start of its slot, up to one slot after the event that sends it.
  horizon_ -= max_slot_duration;
  if (horizon_ < detach_time_ + min_useful_duration || !try_normalize_links()) return false;
  for (const ChannelId id : channels_) {
    const Channel& channel = engine_->state.channels[id];
    horizon_ =
        std::min(horizon_,
                 channel.profile->clock.get_clamped_start_time(channel.link.get_next_error_slot()));
  }
  return horizon_ >= detach_time_ + min_useful_duration;
}

void IndependentPartition::collect_shared_state() {
  for (const JobId id : jobs) {
    const TransferState& source = get_transfer_state(id);
    const TransferPlan& plan = *source.plan;
    stats_.push_back(engine_->endpoints.jobs[id].stats);
    for (const NodeId node : {plan.requester, plan.responder})
      memory_ports_.push_back(&engine_->endpoints.memory_ports[node]);
    const auto add_pointers = [&](const std::vector<ChannelShare>& hops, NodeId destination,
                                  bool is_response) {
      for (const ChannelShare& hop : hops) {
        round_robin_pointers_.push_back(&engine_->network.path_selector.get_round_robin_pointer(
            source.forwarding, engine_->topology.get_source(hop.channel), destination,
            is_response));
      }
    };
    add_pointers(plan.request_channels, plan.responder, false);
    add_pointers(plan.response_channels, plan.requester, true);
    for (const auto& pointer : engine_->network.path_selector.get_transfer_pointers(id)) {
      round_robin_pointers_.push_back(&pointer.next_index);
    }
  }
  deduplicate_pointers(stats_);
  deduplicate_pointers(memory_ports_);
  deduplicate_pointers(round_robin_pointers_);
}

void IndependentPartition::visit_state(StateVisitor& visitor, Time time_shift) {
  FLITWISE_BIND_MEMBERS(engine_->state, events, packets, channels, payload_checker, trace, now,
                        stop_time);
  const StateVisitor::Clock clock{now.count(), time_shift.count()};
  for (TimingWheel::Event& event : events.drain_events(now + time_shift)) {
    visitor.visit_invariant(
        static_cast<std::int64_t>(engine_->event_loop.get_event_signature(event.code)));
    visitor.visit_timestamp(event.time, clock);
    if (is_packet_event(get_event_kind(event.code)))
      packets[get_event_subject(event.code)].visit_state(visitor, clock);
    events.push(event.time, event.code);
  }
  StateVisitor::skip_members_visited_elsewhere(channels);  // OutputPorts::visit_state
  StateVisitor::skip_constant_members(payload_checker, trace);
  StateVisitor::skip_derived_members(stop_time);

  for (const ChannelId id : channels_) engine_->network.visit_state(visitor, id, clock);
  for (const JobId id : jobs) engine_->endpoints.jobs[id].visit_state(visitor, clock);
  for (MemoryPort* port : memory_ports_) port->visit_state(visitor, clock);
  for (const std::uint32_t* pointer : round_robin_pointers_) visitor.visit_invariant(*pointer);
  for (TransferStats* stats : stats_) visit_transfer_stats(visitor, *stats);
  engine_->endpoints.visit_state(visitor);
}

IndependentPartition::Snapshot IndependentPartition::take_snapshot() {
  Snapshot snapshot{.time = engine_->state.now,
                    .history_hash = engine_->event_loop.get_history_hash(),
                    .pending_event_count = engine_->state.events.size()};
  visit_state(snapshot.state, Time{});
  for (const JobId id : jobs)
    snapshot.unissued_bytes.push_back(get_transfer_state(id).unissued_bytes);
  for (const TransferStats* stats : stats_)
    snapshot.latencies.push_back(stats->record_latency ? stats->latency : Histogram{});
  return snapshot;
}

// Brent's cycle detection: each state is compared with one snapshot, which is retaken whenever the
// event count has doubled.
std::optional<IndependentPartition::Snapshot> IndependentPartition::find_recurrence(Time end_time) {
  EngineState& state = engine_->state;
  std::optional<Snapshot> baseline;
  std::int64_t event_count = 0;
  std::int64_t next_snapshot_count = 8 + static_cast<std::int64_t>(state.events.size());
  std::int64_t compared_value_count = 0;
  const auto is_multiple_of_clock_periods = [&](Time period) {
    return std::ranges::all_of(channels_, [&](ChannelId id) {
      return period.count() % state.channels[id].profile->clock.get_period().numerator == 0;
    });
  };
  while (const std::int64_t step_event_count = engine_->event_loop.run_events(end_time, 1)) {
    event_count += step_event_count;
    // The cheap filters run first, and failed comparisons are limited to 16 values per event.
    if (baseline && baseline->history_hash == engine_->event_loop.get_history_hash() &&
        baseline->pending_event_count == state.events.size() &&
        compared_value_count <= 16 * event_count &&
        is_multiple_of_clock_periods(state.now - baseline->time) && try_normalize_links()) {
      StateVisitor current;
      visit_state(current, Time{});
      if (current.has_same_signature(baseline->state)) return baseline;
      compared_value_count += static_cast<std::int64_t>(current.get_signature_length());
    }
    if (event_count >= next_snapshot_count && try_normalize_links()) {
      baseline = take_snapshot();
      next_snapshot_count = 2 * event_count;
      compared_value_count = 0;
    }
  }
  return std::nullopt;
}

std::int64_t IndependentPartition::skip_periods(const Snapshot& baseline, Time end_time) {
  EngineState& state = engine_->state;
  const Time period = state.now - baseline.time;
  std::int64_t period_count = (end_time - state.now) / period;
  for (std::size_t i = 0; i < jobs.size(); ++i) {
    const Bytes unissued_bytes = get_transfer_state(jobs[i]).unissued_bytes;
    const Bytes bytes_per_period = baseline.unissued_bytes[i] - unissued_bytes;
    if (bytes_per_period > 0)
      period_count = std::min(period_count, (unissued_bytes - 1) / bytes_per_period);
  }
  if (period_count <= 0) return 0;
  log_message(LogLevel::debug,
              "fast-forward at {} ps: skipping {} periods of {} ps for {} transfers on {} links",
              state.now.count(), period_count, period.count(), jobs.size(), channels_.size() / 2);
  StateVisitor extrapolator(baseline.state, period_count);
  visit_state(extrapolator, period_count * period);
  for (std::size_t i = 0; i < stats_.size(); ++i) {
    if (stats_[i]->record_latency)
      stats_[i]->latency.extrapolate_samples(baseline.latencies[i], period_count);
  }
  state.now += period_count * period;
  return period_count;
}

std::int64_t IndependentPartition::advance_to_current_time(TimingWheel& scratch_wheel) {
  EngineState& state = engine_->state;
  const Time end_time = std::exchange(state.now, detach_time_);
  std::swap(state.events, scratch_wheel);
  state.events.drain_events(detach_time_);
  for (const TimingWheel::Event& event : events) state.events.push(event.time, event.code);

  collect_shared_state();
  const std::optional<Snapshot> baseline = find_recurrence(end_time);
  const std::int64_t skipped_period_count = baseline ? skip_periods(*baseline, end_time) : 0;
  while (engine_->event_loop.run_events(end_time, std::numeric_limits<std::int64_t>::max()) > 0) {
  }
  for (const JobId id : jobs) {
    Time& max_detached_time = get_transfer_state(id).max_detached_time;
    if (baseline) {
      max_detached_time = never / 2;
    } else if (end_time - detach_time_ >= std::min(max_detached_time, max_period_search_time)) {
      max_detached_time = 2 * std::min(max_detached_time, max_period_search_time / 2);
    }
  }

  events = state.events.drain_events(end_time);
  std::swap(state.events, scratch_wheel);
  state.now = end_time;
  return skipped_period_count;
}

}  // namespace flitwise

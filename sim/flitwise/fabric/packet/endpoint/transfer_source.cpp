#include "flitwise/fabric/packet/endpoint/transfer_source.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <vector>

namespace flitwise {
namespace {

/// Packets that one transfer may queue at its source under Valiant routing, where each packet
/// selects its own first hop.
constexpr int valiant_injection_slot_count = 64;

/// Returns the time per batch at `rate`, rounded by at most 0.2% to a simple fraction of
/// `flit_period`. The packets' phase on the flit clock then has a short period, which fast-forward
/// requires.
Time compute_pacing_interval(Rate rate, Bytes batch_bytes, Ratio flit_period) {
  const std::int64_t exact_ps = rate.get_transfer_time(batch_bytes).count();
  for (std::int64_t divisor = 1; divisor <= 4096; ++divisor) {
    const std::int64_t step_ps = flit_period.numerator / divisor;
    if (flit_period.numerator % divisor == 0 && step_ps * 256 <= exact_ps)
      return Time{(exact_ps + step_ps / 2) / step_ps * step_ps};
  }
  return Time{exact_ps};
}

bool is_same_plan(const std::optional<TransferPlan>& first,
                  const std::optional<TransferPlan>& second) {
  if (!first || !second) return !first && !second;
  const auto is_same_hop = [](const ChannelShare& first_hop, const ChannelShare& second_hop) {
    return first_hop.channel == second_hop.channel && first_hop.share == second_hop.share;
  };
  // The channels determine the packet formats.
  return std::ranges::equal(first->request_channels, second->request_channels, is_same_hop) &&
         std::ranges::equal(first->response_channels, second->response_channels, is_same_hop) &&
         first->window == second->window && first->rate_limit == second->rate_limit;
}

Packet make_request_template(const Topology& topology, const JobState& job) {
  const TransferState& source = job.get_transfer_state();
  const TransferPlan& plan = *source.plan;
  Packet packet{.job = job.packet_template.job,
                .requester = plan.requester,
                .responder = plan.responder,
                .payload_bytes = static_cast<std::uint16_t>(plan.payload),
                .flags = Packet::holds_injection_slot,
                .plan_epoch = job.packet_template.plan_epoch,
                .kind = plan.request.kind};
  if (plan.request.address_extension) packet.set_flag(Packet::address_extension);
  if (plan.request.byte_enables) packet.set_flag(Packet::byte_enables);
  if (plan.request.merged) packet.set_flag(Packet::merged);
  if (plan.response) packet.set_flag(Packet::non_posted);
  if (source.forwarding == Forwarding::around_gpus) packet.set_flag(Packet::around_gpus);
  if (topology.get_device(source.transfer.from).kind == NodeKind::network_switch)
    packet.set_flag(Packet::from_switch);
  return packet;
}

}  // namespace

JobId TransferSource::add_transfer(const Transfer& transfer, Action on_complete) {
  const JobId id = jobs_.add_job(
      {.stats = transfer.stats,
       .access = transfer.access,
       .is_first_leg = transfer.first_leg,
       .is_last_leg = transfer.last_leg,
       .requested_forwarding = transfer.forwarding,
       .service_latency = transfer.service_latency,
       .end_time = transfer.until.value_or(never),
       .source_state =
           TransferState{.unissued_bytes = transfer.until ? never.count() : transfer.bytes,
                         .pacing = {.next_batch_time = state_.now},
                         .transfer = transfer},
       .on_complete = std::move(on_complete)});
  update_plan(jobs_[id]);
  return id;
}

void TransferSource::start_transfer(JobId id) {
  reset_injection_slots(jobs_[id]);
  issue_packets(id);
}

std::vector<JobId> TransferSource::replan_transfers() {
  std::vector<JobId> replanned_jobs;
  for (const auto& [serial_number, id] : jobs_.get_active_jobs()) {
    JobState& job = jobs_[id];
    if (job.is_traffic() || !update_plan(job)) continue;
    ++job.packet_template.plan_epoch;
    job.get_transfer_state().idle_channels.clear();
    replanned_jobs.push_back(id);
  }
  return replanned_jobs;
}

bool TransferSource::update_plan(JobState& job) {
  TransferState& source = job.get_transfer_state();
  const Transfer& transfer = source.transfer;
  const Forwarding forwarding =
      link_states_.select_forwarding(transfer.forwarding, transfer.from, transfer.to);
  std::optional<TransferPlan> plan =
      plan_transfer(topology_, path_selector_.load_routes(forwarding), transfer);
  if (forwarding == source.forwarding && is_same_plan(plan, source.plan)) return false;
  source.forwarding = forwarding;
  source.plan = std::move(plan);
  std::vector<SharedResourceId>& resources = source.resources;
  resources.clear();
  if (!source.plan) return true;
  job.packet_template = make_request_template(topology_, job);
  path_selector_.reset_transfer_pointers(job.packet_template.job, forwarding, *source.plan);
  for (const auto* hops : {&source.plan->request_channels, &source.plan->response_channels}) {
    for (const ChannelShare& hop : *hops) resources.push_back(get_link_id(hop.channel));
  }
  for (const NodeId node : {transfer.from, transfer.to}) {
    if (memory_ports_[node].is_bandwidth_limited())
      resources.push_back(topology_.links.size() + node);
  }
  std::ranges::sort(resources);
  resources.erase(std::ranges::unique(resources).begin(), resources.end());
  if (std::string detour = link_states_.describe_detour(transfer); !detour.empty())
    job.stats->detour = std::move(detour);
  return true;
}

void TransferSource::reset_injection_slots(JobState& job) {
  TransferState& source = job.get_transfer_state();
  source.idle_channels.clear();
  if (!source.plan) return;
  const TransferPlan& plan = *source.plan;
  std::vector<ChannelId> first_hops;
  for (const ChannelShare& hop : plan.request_channels) {
    if (topology_.get_source(hop.channel) == plan.requester) first_hops.push_back(hop.channel);
  }
  if (path_selector_.is_valiant()) {
    for (int i = 0; i < valiant_injection_slot_count; ++i) source.idle_channels.push(invalid_id);
  } else {
    // The rotation balances short transfers across the first-hop channels.
    start_counts_.resize(topology_.get_channel_count());
    const std::size_t offset = start_counts_[first_hops.front()]++ % first_hops.size();
    for (std::size_t i = 0; i < first_hops.size(); ++i)
      source.idle_channels.push(first_hops[(offset + i) % first_hops.size()]);
  }
  if (!plan.rate_limit) return;
  source.pacing.batch_size = static_cast<int>(first_hops.size());
  source.pacing.interval = compute_pacing_interval(
      *plan.rate_limit, Bytes{source.pacing.batch_size} * plan.payload,
      topology_.get_protocol(get_link_id(first_hops.front())).get_flit_period());
}

void TransferSource::handle_pacing_timer_event(JobId id) {
  jobs_[id].get_transfer_state().pacing.is_timer_pending = false;
  issue_packets(id);
}

void TransferSource::remove_cancelled_timers() {
  for (const TimingWheel::Event& event : state_.events.drain_events(state_.now)) {
    const bool is_cancelled = get_event_kind(event.code) == EventKind::pacing_timer &&
                              jobs_[get_event_subject(event.code)].is_cancelled;
    if (!is_cancelled) state_.events.push(event.time, event.code);
  }
}

[[gnu::noinline, gnu::flatten]] void TransferSource::issue_packets(JobId id) {
  JobState& job = jobs_[id];
  TransferState& source = job.get_transfer_state();
  // A packet that departs immediately re-enters this function; the outer loop issues the next one.
  if (source.is_issuing || source.pacing.is_timer_pending || !job.is_open) return;
  source.is_issuing = true;
  while (try_reserve_packet(id, job)) {
    Packet request = job.packet_template;
    request.payload_bytes =
        static_cast<std::uint16_t>(std::min<Bytes>(request.payload_bytes, source.unissued_bytes));
    request.output_channel = source.idle_channels.front();
    source.idle_channels.pop();
    source.unissued_bytes -= request.payload_bytes;
    const PacketId packet_id = injector_.allocate_packet(job, request);
    injector_.inject_packet(packet_id, state_.packets[packet_id], request.requester, state_.now);
  }
  source.is_issuing = false;
  if (source.unissued_bytes == 0 || (state_.now >= job.end_time && source.plan))
    jobs_.close_job(id);
}

bool TransferSource::try_reserve_packet(JobId id, JobState& job) {
  TransferState& source = job.get_transfer_state();
  const int window = source.plan ? source.plan->window : 0;
  if (source.idle_channels.empty() || source.unissued_bytes == 0 || state_.now >= job.end_time ||
      (window > 0 && job.outstanding_packets >= window)) {
    return false;
  }
  PacingState& pacing = source.pacing;
  if (pacing.interval == Time{}) return true;
  if (pacing.remaining_in_batch == 0) {
    if (pacing.next_batch_time > state_.now) {
      pacing.is_timer_pending = true;
      state_.schedule_event(std::min(pacing.next_batch_time, job.end_time), EventKind::pacing_timer,
                            id);
      return false;
    }
    pacing.next_batch_time = std::max(pacing.next_batch_time + pacing.interval, state_.now);
    pacing.remaining_in_batch = pacing.batch_size;
  }
  --pacing.remaining_in_batch;
  return true;
}

void TransferSource::visit_state(StateVisitor& /*visitor*/) const {
  FLITWISE_BIND_MEMBERS(*this, topology_, state_, link_states_, path_selector_, jobs_,
                        memory_ports_, injector_, start_counts_);
  StateVisitor::skip_constant_members(topology_, state_, link_states_, path_selector_, jobs_,
                                      memory_ports_, injector_, start_counts_);
}

}  // namespace flitwise

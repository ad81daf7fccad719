#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <format>
#include <iterator>
#include <memory>
#include <optional>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/config/input_error.hpp"
#include "flitwise/core/log.hpp"
#include "flitwise/core/random_stream.hpp"
#include "flitwise/fabric/fabric.hpp"
#include "flitwise/fabric/flow/channel_stats.hpp"
#include "flitwise/fabric/flow/flow_group.hpp"
#include "flitwise/fabric/flow/resource_network.hpp"
#include "flitwise/fabric/flow/retry_limit_monitor.hpp"
#include "flitwise/fabric/flow/traffic_flows.hpp"
#include "flitwise/fabric/link_states.hpp"
#include "flitwise/fabric/transfer_plan.hpp"

namespace flitwise {
namespace flow {
namespace {

/// A token bucket limits the solver's work, counted in flow classes solved. Each new flow adds
/// `solver_budget_per_flow` tokens. While tokens remain, every change is solved without delay.
constexpr std::int64_t solver_budget_per_flow = 32;
constexpr std::int64_t max_solver_budget = 1 << 21;
/// Without tokens, a change is deferred by up to the duration of its flow divided by this value,
/// and is solved in one batch with other changes.
constexpr std::int64_t batching_interval_divisor = 256;

/// The flow-level engine: each transfer is a fluid flow at its weighted max-min fair rate.
class FlowFabric final : public Fabric {
 public:
  FlowFabric(const Machine& machine, Scheduler& scheduler, const FabricSettings& settings);

  void start(const Transfer& transfer, Action done) override;
  void start(const Traffic& traffic, Action done) override {
    start_traffic_flows(traffic, seed_, *this, scheduler_, std::move(done));
  }
  void apply_cancellations() override;
  bool run_event_batch() override;
  Time get_current_time() const override { return scheduler_.now(); }
  Bytes get_memory_traffic(NodeId node) override {
    return std::llround(groups_.compute_endpoint_bytes(node, scheduler_.now()));
  }
  std::vector<Bytes> get_channel_payload_bytes() override {
    return channel_stats_.compute_payload_bytes(*network_, groups_, scheduler_.now());
  }
  std::string get_stall_reason() const override;
  FabricReport finalize_report(Time end) override;

 private:
  void apply_fault(const Fault& fault) override;
  void resolve_path(FlowGroupId id);
  void fail_link(LinkId link);
  void set_group_rate(FlowGroup& group, double rate);
  void update_demand(FlowGroupId id, std::size_t previous_flow_count, Time flow_duration);
  void solve_rates();
  void schedule_departures(std::span<const FlowGroupId> ids);
  void schedule_departure(FlowGroupId id, Time departure_time);
  void handle_departure_event(FlowGroupId id);
  void handle_deadline_event(FlowGroupId id);
  std::uint64_t hash_group_routes();
  void apply_link_change(std::span<const LinkId> links, const Action& change_links);
  void rebuild_network();
  void log_reroute(const FlowGroup& group) const;

  const Topology& topology_;
  Scheduler& scheduler_;
  std::uint64_t seed_;
  double weight_spread_;
  RandomStream weight_random_{0, "flow weights"};
  RetryLimitMonitor retry_monitor_;
  std::optional<ResourceNetwork> network_;
  ChannelStatsAccumulator channel_stats_;

  FlowGroupTable groups_;
  std::vector<FlowGroupId> group_id_by_class_;
  std::vector<FlowGroupId> updated_group_ids_;  ///< scratch buffer of `solve_rates`

  Time next_solve_time_ = never;
  std::int64_t solver_budget_ = max_solver_budget;
};

FlowFabric::FlowFabric(const Machine& machine, Scheduler& scheduler, const FabricSettings& settings)
    : Fabric(machine, scheduler, settings),
      topology_(machine.topology()),
      scheduler_(scheduler),
      seed_(settings.seed),
      weight_spread_(settings.flow_weight_spread),
      retry_monitor_(
          scheduler, [this](LinkId link) { apply_link_change({&link, 1}, [] {}); },
          [this](LinkId link) { fail_link(link); }),
      network_(std::in_place, topology_, link_states_, retry_monitor_.get_pending_failures(),
               scheduler.now()),
      channel_stats_(topology_),
      groups_(topology_) {
  if (!settings.flips.empty()) {
    throw InputError(
        "`fidelity: flow` does not support scripted bit flips; set `fidelity` to packet or bit");
  }
  schedule_faults(scheduler_, settings.faults);
}

void FlowFabric::apply_fault(const Fault& fault) {
  apply_link_change(fault.links, [&] {
    link_states_.apply_fault(fault);
    // Retraining leaves the errors unchanged, so it does not avert a failure.
    if (fault.action == Fault::Action::retrain) return;
    for (const LinkId link : fault.links) retry_monitor_.cancel_failure(link);
  });
  if (fault.outage > Time{}) {
    scheduler_.at(fault.at + fault.outage,
                  [this, links = fault.links] { apply_link_change(links, [] {}); });
  }
}

void FlowFabric::fail_link(LinkId link) {
  apply_link_change({&link, 1}, [&] {
    link_states_.fail_link(link, scheduler_.now(),
                           std::format("{} consecutive replays failed, reaching the retry limit",
                                       topology_.get_protocol(link).retry_limit));
  });
}

void FlowFabric::start(const Transfer& transfer, Action done) {
  const Time now = scheduler_.now();
  if (is_cancelled(transfer.cancellation)) return scheduler_.at(now, std::move(done));
  const FlowGroupId id = groups_.find_or_add_group(transfer);
  FlowGroup& group = groups_[id];
  if (!group.path) resolve_path(id);
  FlowTiming timing = group.path ? group.get_flow_timing(transfer) : FlowTiming{};
  if (timing.head_start_bytes > 0 &&
      (!group.queue.empty() || !network_->get_solver().is_path_idle(group.path->class_id))) {
    timing.head_start_bytes = 0;
  }
  group.queue.add_flow(transfer, timing, std::move(done), now);
  solver_budget_ = std::min(solver_budget_ + solver_budget_per_flow, max_solver_budget);
  if (transfer.until) {
    scheduler_.at(std::max(*transfer.until, now), [this, id] { handle_deadline_event(id); });
  }
  if (group.path)
    update_demand(id, group.queue.size() - 1, timing.min_duration - timing.completion_delay);
}

void FlowFabric::apply_cancellations() {
  const Time now = scheduler_.now();
  for (FlowGroupId id = 0; id < groups_.size(); ++id) {
    FlowGroup& group = groups_[id];
    const std::size_t previous_flow_count = group.queue.size();
    for (Flow& flow : group.queue.take_cancelled_flows(now)) {
      scheduler_.at(group.record_departure(flow, now), std::move(flow.done));
    }
    if (group.path && group.queue.size() != previous_flow_count) {
      update_demand(id, previous_flow_count, Time{});
    }
  }
}

/// Sets the path of group `id`, or leaves it unset if no route exists.
void FlowFabric::resolve_path(FlowGroupId id) {
  FlowGroup& group = groups_[id];
  const Routes& routes = link_states_.select_routes(group.prototype);
  const std::optional<TransferPlan> plan = plan_transfer(topology_, routes, group.prototype);
  if (!plan) return;
  const double weight_factor = std::pow(weight_spread_, 2 * weight_random_.unit() - 1);
  group.path = network_->add_path(group.prototype, *plan, routes, weight_factor);
  group_id_by_class_.push_back(id);
  group.detour = link_states_.describe_detour(group.prototype);
  group.timed_bytes.reset();
}

/// `rate` is in bytes per picosecond per flow.
void FlowFabric::set_group_rate(FlowGroup& group, double rate) {
  group.queue.set_rate(rate, scheduler_.now());
  const FlowPath& path = *group.path;
  if (path.unreliable_hops.empty()) return;
  int payload = path.payload;
  if (!group.queue.empty()) {
    const Flow& flow = group.queue.get_flows().front();
    if (flow.deadline == never)
      payload = static_cast<int>(std::clamp<Bytes>(flow.bytes, 1, payload));
  }
  retry_monitor_.set_load(path, rate * static_cast<double>(group.queue.size()) / payload, payload);
}

/// Passes the new flow count of group `id` to the solver. `flow_duration` estimates the duration of
/// the flow that arrived or departed, and bounds the deferral of the next solve.
void FlowFabric::update_demand(FlowGroupId id, std::size_t previous_flow_count,
                               Time flow_duration) {
  const Time now = scheduler_.now();
  FlowGroup& group = groups_[id];
  const FlowPath& path = *group.path;
  const std::size_t flow_count = group.queue.size();
  // The flows of a group share one rate, so they take the burst rate of the next one to depart.
  // `Flow::earliest_completion_time` keeps the others from gaining by that.
  const double burst_rate = flow_count > 0 ? group.queue.get_flows().front().burst_rate : 0;
  const double rate_bound =
      std::min(std::max(path.timing.get_rate_bound(), burst_rate),
               flow_count > 1 ? path.capacity / static_cast<double>(flow_count) : path.capacity);
  if (network_->get_solver().set_demand(path.class_id, flow_count, rate_bound)) {
    set_group_rate(group, rate_bound);
  } else {
    // Until the next solve, the aggregate rate of the group must not increase.
    const double rate_scale = static_cast<double>(std::min(previous_flow_count, flow_count)) /
                              static_cast<double>(std::max<std::size_t>(flow_count, 1));
    set_group_rate(group, group.queue.get_rate() * rate_scale);
  }
  if (network_->get_solver().has_modified_resources()) {
    const Time solve_time =
        solver_budget_ > 0 ? now : now + flow_duration / batching_interval_divisor;
    if (solve_time > now && solve_time < next_solve_time_) {
      scheduler_.at(solve_time, [this] { scheduler_.mark_daemon_event(); });
    }
    next_solve_time_ = std::min(next_solve_time_, solve_time);
  }
  schedule_departure(id, group.queue.compute_next_departure());
}

bool FlowFabric::run_event_batch() {
  // Solves after the last event of a timestamp, so that simultaneous changes form one batch.
  const Time now = scheduler_.now();
  if (next_solve_time_ <= now && scheduler_.get_next_event_time() > now) solve_rates();
  return false;
}

void FlowFabric::solve_rates() {
  next_solve_time_ = never;
  MaxMinSolver& solver = network_->get_solver();
  for (auto class_ids = solver.solve_next_subproblem(); !class_ids.empty();
       class_ids = solver.solve_next_subproblem()) {
    updated_group_ids_.clear();
    for (const FlowClassId class_id : class_ids) {
      FlowGroup& group = groups_[group_id_by_class_[class_id]];
      if (group.queue.get_rate() == solver.get_rate(class_id)) continue;
      set_group_rate(group, solver.get_rate(class_id));
      updated_group_ids_.push_back(group_id_by_class_[class_id]);
    }
    schedule_departures(updated_group_ids_);
    solver_budget_ = std::max(solver_budget_ - std::ssize(class_ids), -max_solver_budget);
  }
}

/// In a large subproblem, the first departure usually changes all rates and would make all later
/// departure events stale. Those events are therefore scheduled lazily, shortly after the first
/// departure, and only if their time is unchanged.
void FlowFabric::schedule_departures(std::span<const FlowGroupId> ids) {
  constexpr std::size_t min_lazy_group_count = 32;
  Time horizon = never;
  if (ids.size() >= min_lazy_group_count) {
    for (const FlowGroupId id : ids) {
      horizon = std::min(horizon, groups_[id].queue.compute_next_departure());
    }
    if (horizon < never) {
      horizon += (horizon - scheduler_.now()) / batching_interval_divisor + Time{1};
    }
  }
  std::vector<std::pair<FlowGroupId, Time>> deferred_departures;
  for (const FlowGroupId id : ids) {
    const Time departure_time = groups_[id].queue.compute_next_departure();
    if (departure_time <= horizon || departure_time == never) {
      schedule_departure(id, departure_time);
    } else {
      groups_[id].departure_time = departure_time;
      deferred_departures.emplace_back(id, departure_time);
    }
  }
  if (deferred_departures.empty()) return;
  scheduler_.at(horizon, [this, departures = std::move(deferred_departures)] {
    scheduler_.mark_daemon_event();
    for (const auto& [id, departure_time] : departures) {
      if (groups_[id].departure_time != departure_time) continue;
      scheduler_.at(departure_time, [this, id] { handle_departure_event(id); });
    }
  });
}

void FlowFabric::schedule_departure(FlowGroupId id, Time departure_time) {
  const Time previous_time = std::exchange(groups_[id].departure_time, departure_time);
  if (departure_time == previous_time || departure_time == never) return;
  scheduler_.at(departure_time, [this, id] { handle_departure_event(id); });
}

void FlowFabric::handle_departure_event(FlowGroupId id) {
  const Time now = scheduler_.now();
  FlowGroup& group = groups_[id];
  if (group.departure_time != now) return scheduler_.mark_daemon_event();
  group.departure_time = never;
  const std::size_t previous_flow_count = group.queue.size();
  Time min_duration = never;
  group.remove_departed_flows(now, [&](Flow& flow, Time completion_time) {
    min_duration = std::min(min_duration, now - flow.start_time);
    scheduler_.at(completion_time, std::move(flow.done));
  });
  update_demand(id, previous_flow_count, min_duration);
}

void FlowFabric::handle_deadline_event(FlowGroupId id) {
  FlowGroup& group = groups_[id];
  if (group.queue.empty()) return scheduler_.mark_daemon_event();
  if (!group.path) return;
  group.finalize_expired_flows(scheduler_.now());
  schedule_departure(id, group.queue.compute_next_departure());
}

/// A hash of the current routes of all groups that have a path or wait for one.
std::uint64_t FlowFabric::hash_group_routes() {
  std::uint64_t hash = 0;
  const auto add_to_hash = [&](std::uint64_t bits) {
    hash = RandomStream::hash_bits(hash + bits + 1);
  };
  for (const FlowGroup& group : groups_) {
    if (!group.path && group.queue.empty()) continue;
    const Routes& routes = link_states_.select_routes(group.prototype);
    // A Valiant route can use any link, so it depends on every route change.
    if (routes.path_selection == PathSelection::valiant)
      add_to_hash(link_states_.get_route_change_count());
    const std::optional<TransferPlan> plan = plan_transfer(topology_, routes, group.prototype);
    add_to_hash(plan.has_value());
    if (!plan) continue;
    for (const auto* hops : {&plan->request_channels, &plan->response_channels}) {
      for (const auto [channel, share] : *hops)
        add_to_hash(std::uint64_t{channel} << 32 |
                    std::bit_cast<std::uint32_t>(static_cast<float>(share)));
    }
  }
  return hash;
}

/// Accumulates the statistics of the current link states, and calls `change_links`, which may
/// modify only `links`. A change that affects no path leaves all rates and events as they are.
void FlowFabric::apply_link_change(std::span<const LinkId> links, const Action& change_links) {
  const Time now = scheduler_.now();
  channel_stats_.accumulate_stats(*network_, link_states_, groups_, now);
  const bool is_routed =
      std::ranges::any_of(links, [&](LinkId link) { return network_->is_link_routed(link); });
  const std::uint64_t previous_hash = is_routed ? 0 : hash_group_routes();
  const int previous_route_change_count = link_states_.get_route_change_count();
  change_links();
  const bool has_new_routes = link_states_.get_route_change_count() != previous_route_change_count;
  if (!is_routed && (!has_new_routes || hash_group_routes() == previous_hash)) {
    for (const LinkId link : links) network_->update_unrouted_link(link, now);
    return;
  }
  if (has_new_routes) {
    log_message(LogLevel::info, "{:.3f} ns: flow engine reroutes all active flows", to_ns(now));
  }
  rebuild_network();
}

/// Rebuilds `network_`, and resolves the paths of all active groups again.
void FlowFabric::rebuild_network() {
  const Time now = scheduler_.now();
  retry_monitor_.clear_loads();
  network_.emplace(topology_, link_states_, retry_monitor_.get_pending_failures(), now);
  group_id_by_class_.clear();
  for (FlowGroupId id = 0; id < groups_.size(); ++id) {
    FlowGroup& group = groups_[id];
    const std::optional<FlowPath> previous_path = std::exchange(group.path, std::nullopt);
    group.departure_time = never;
    group.queue.set_rate(0, now);
    if (group.queue.empty()) continue;
    const std::string previous_detour = group.detour;
    resolve_path(id);
    if (group.path.has_value() != previous_path.has_value() || group.detour != previous_detour)
      log_reroute(group);
    if (!group.path) continue;
    if (!previous_path || previous_path->timing != group.path->timing)
      group.queue.retime_flows(group.path->timing, now);
    group.finalize_expired_flows(now);
    update_demand(id, 0, Time{});
  }
}

void FlowFabric::log_reroute(const FlowGroup& group) const {
  if (!is_log_enabled(LogLevel::info)) return;
  const std::string status = !group.path            ? "have no route"
                             : group.detour.empty() ? "use the fault-free path"
                                                    : "use the path " + group.detour;
  log_message(LogLevel::info, "{:.3f} ns: flows from {} to {} {}", to_ns(scheduler_.now()),
              topology_.nodes[group.prototype.from].name, topology_.nodes[group.prototype.to].name,
              status);
}

std::string FlowFabric::get_stall_reason() const {
  for (const FlowGroup& group : groups_) {
    if (!group.queue.empty() && !group.path)
      return link_states_.describe_missing_route(group.prototype);
  }
  return {};
}

FabricReport FlowFabric::finalize_report(Time end) {
  channel_stats_.accumulate_stats(*network_, link_states_, groups_, end);
  FabricReport report{.channels = channel_stats_.make_reports(link_states_),
                      .events = link_states_.get_events()};
  groups_.finalize_report(end, report);
  return report;
}

}  // namespace
}  // namespace flow

std::unique_ptr<Fabric> make_flow_fabric(const Machine& machine, Scheduler& scheduler,
                                         const FabricSettings& settings) {
  return std::make_unique<flow::FlowFabric>(machine, scheduler, settings);
}

}  // namespace flitwise

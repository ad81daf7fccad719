#include "flitwise/fabric/flow/retry_limit_monitor.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <ranges>

namespace flitwise::flow {
namespace {

/// The cumulative hazard at which the survival probability is one half.
constexpr double median_hazard = std::numbers::ln2;

}  // namespace

void RetryLimitMonitor::set_load(const FlowPath& path, double packet_rate, int max_payload) {
  for (std::size_t index = 0; index < path.unreliable_hops.size(); ++index) {
    auto [hop, shape] = path.unreliable_hops[index];
    const LinkId link = get_link_id(hop.channel);
    auto& loads = hazards_[link].loads;
    if (packet_rate > 0 && !pending_failures_.contains(link)) {
      shape.payload = std::min(shape.payload, max_payload);
      const PacketCost& cost = hop.model->get_packet_cost(shape);
      // The replays of the packet in progress are already part of the fatal run.
      loads[{path.class_id, index}] = {packet_rate * hop.share * cost.failures_per_packet,
                                       cost.failures_per_ps,
                                       cost.failure_ps - median_hazard * cost.replay_ps};
    } else {
      loads.erase({path.class_id, index});
    }
    update_hazard(link);
  }
}

void RetryLimitMonitor::clear_loads() {
  for (auto& [link, hazard] : hazards_) {
    hazard.loads.clear();
    update_hazard(link);
  }
}

void RetryLimitMonitor::update_hazard(LinkId link) {
  const Time now = scheduler_.now();
  LinkHazard& hazard = hazards_[link];
  hazard.cumulative_hazard +=
      hazard.failure_rate *
      static_cast<double>((now - std::exchange(hazard.update_time, now)).count());
  hazard.failure_rate = 0;
  double shared_failure_rate = 0;
  for (const Load& load : std::views::values(hazard.loads)) {
    hazard.failure_rate += load.packet_failure_rate;
    shared_failure_rate = std::max(shared_failure_rate, load.shared_failure_rate);
  }
  hazard.failure_rate += shared_failure_rate;
  if (hazard.failure_rate == 0) return;
  const double delay_ps =
      std::ceil(std::max(median_hazard - hazard.cumulative_hazard, 0.0) / hazard.failure_rate);
  if (delay_ps >= static_cast<double>((hazard.event_time - now).count())) return;
  hazard.event_time = now + Time{static_cast<std::int64_t>(delay_ps)};
  scheduler_.at(hazard.event_time, [this, link] { handle_hazard_event(link); });
}

void RetryLimitMonitor::handle_hazard_event(LinkId link) {
  const Time now = scheduler_.now();
  LinkHazard& hazard = hazards_[link];
  if (hazard.event_time != now) return scheduler_.mark_daemon_event();
  update_hazard(link);
  hazard.event_time = never;
  if (hazard.cumulative_hazard < median_hazard || hazard.loads.empty()) {
    update_hazard(link);
    return scheduler_.mark_daemon_event();
  }
  const Load& worst_load = std::ranges::max_element(hazard.loads, {}, [](const auto& entry) {
                             return entry.second.packet_failure_rate;
                           })->second;
  const Time failure_time = now + Time{std::llround(worst_load.failure_ps)};
  hazard.cumulative_hazard = 0;
  pending_failures_[link] = failure_time;
  scheduler_.at(failure_time, [this, link] {
    const auto failure = pending_failures_.find(link);
    if (failure == pending_failures_.end() || failure->second != scheduler_.now())
      return scheduler_.mark_daemon_event();
    pending_failures_.erase(failure);
    on_failure_(link);
  });
  on_outage_(link);
}

}  // namespace flitwise::flow

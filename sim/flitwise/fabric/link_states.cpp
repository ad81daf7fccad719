#include "flitwise/fabric/link_states.hpp"

#include <cstddef>
#include <format>
#include <ranges>
#include <utility>

#include "flitwise/core/log.hpp"
#include "flitwise/topology/routing/prior_routes.hpp"

namespace flitwise {
namespace {

/// The initial error models, indexed by channel. `ErrorRule` defines the precedence of `rules`.
std::vector<std::vector<ErrorModel>> resolve_error_rules(const Topology& topology,
                                                         const std::vector<ErrorRule>& rules) {
  std::vector<std::vector<ErrorModel>> models(topology.get_channel_count());
  for (ChannelId channel = 0; channel < models.size(); ++channel) {
    models[channel] = {{.ber = topology.get_protocol(get_link_id(channel)).ber}};
  }
  for (const ErrorRule& rule : rules) {
    const auto apply_rule = [&](std::vector<ErrorModel>& channel_models) {
      if (!rule.model.lane) channel_models.clear();
      channel_models.push_back(rule.model);
    };
    if (rule.channels.empty()) {
      for (auto& channel_models : models) apply_rule(channel_models);
    }
    for (const ChannelId channel : rule.channels) apply_rule(models[channel]);
  }
  return models;
}

}  // namespace

LinkStates::LinkStates(const Machine& machine, Scheduler& scheduler,
                       const std::vector<ErrorRule>& error_rules)
    : machine_(machine),
      topology_(machine.topology()),
      scheduler_(scheduler),
      links_(topology_.links.size()),
      failed_nodes_(topology_.nodes.size()),
      error_models_(resolve_error_rules(topology_, error_rules)) {
  for (LinkId link = 0; link < links_.size(); ++link) {
    links_[link].lane_count = topology_.get_protocol(link).lanes;
  }
}

bool LinkStates::is_down(LinkId link) const {
  const auto& ends = topology_.links[link].ends;
  return links_[link].failed || failed_nodes_[ends[0]] || failed_nodes_[ends[1]];
}

void LinkStates::apply_fault(const Fault& fault) {
  if (!fault.node) {
    for (const LinkId link : fault.links) apply_link_fault(fault, link);
    return;
  }
  const bool is_failure = fault.action == Fault::Action::fail;
  const std::string& node_name = topology_.nodes[*fault.node].name;
  failed_nodes_[*fault.node] = is_failure;
  for (const LinkId link : fault.links) {
    const bool was_down = !health_.empty() && health_[link] == 0;
    if (was_down == is_down(link)) continue;
    record_event(link, fault.at, is_failure,
                 is_failure ? "down: " + node_name + " failed" : "restored with " + node_name);
    update_health(link, fault.at);
  }
}

void LinkStates::apply_link_fault(const Fault& fault, LinkId link) {
  LinkState& state = links_[link];
  switch (fault.action) {
    case Fault::Action::fail:
      fail_link(link, fault.at, "failed");
      break;
    case Fault::Action::restore:
      state = {.lane_count = topology_.get_protocol(link).lanes};
      if (!is_down(link)) record_event(link, fault.at, false, "restored");
      break;
    case Fault::Action::retrain:
      state.outage_end = fault.at + fault.outage;
      record_event(link, fault.at, false, "retrains for " + format_time(fault.outage));
      break;
    case Fault::Action::set_lanes:
      state.outage_end = fault.at + fault.outage;
      state.lane_count = fault.lanes;
      record_event(link, fault.at, false, std::format("runs on {} lanes", fault.lanes));
      break;
    case Fault::Action::set_errors:
      error_models_[2 * std::size_t{link}] =
          error_models_[2 * std::size_t{link} + 1] = {fault.errors};
      record_event(link, fault.at, false, "has a new error rate");
      break;
  }
  update_health(link, fault.at);
}

void LinkStates::fail_link(LinkId link, Time now, const std::string& cause) {
  if (!is_down(link)) record_event(link, now, true, "down: " + cause);
  links_[link].failed = true;
  update_health(link, now);
}

void LinkStates::record_event(LinkId link, Time time, bool is_failure,
                              std::string_view description) {
  const auto& ends = topology_.links[link].ends;
  std::string text = std::format("{}-{} {}", topology_.nodes[ends[0]].name,
                                 topology_.nodes[ends[1]].name, description);
  log_message(LogLevel::info, "{:.3f} ns: link {}: {}", to_ns(time), link, text);
  events_.push_back({time, link, is_failure, std::move(text)});
}

void LinkStates::update_health(LinkId link, Time now) {
  const double health = is_down(link) ? 0
                                      : static_cast<double>(get_lane_count(link)) /
                                            topology_.get_protocol(link).lanes;
  if (health == (health_.empty() ? 1 : health_[link])) return;
  health_.resize(links_.size(), 1);
  degraded_link_count_ += static_cast<int>(health != 1) - static_cast<int>(health_[link] != 1);
  health_[link] = health;
  if (degraded_link_count_ == 0) {
    health_.clear();
    degraded_routes_ = {};
  }
  ++route_change_count_;
  schedule_observer_calls(now);
}

LinkStates::ObserverId LinkStates::add_health_observer(Action on_change) {
  health_observers_.emplace(next_observer_id_, HealthObserver{std::move(on_change)});
  return next_observer_id_++;
}

void LinkStates::schedule_observer_calls(Time now) {
  for (auto& [id, observer] : health_observers_) {
    if (std::exchange(observer.is_call_pending, true)) continue;
    scheduler_.at(now, [this, id] {
      const auto entry = health_observers_.find(id);
      if (entry == health_observers_.end()) return scheduler_.mark_daemon_event();
      entry->second.is_call_pending = false;
      // The copy stays valid if the observer removes itself.
      const Action on_change = entry->second.on_change;
      on_change();
    });
  }
}

const Routes& LinkStates::get_routes(Forwarding forwarding) {
  if (health_.empty()) return machine_.routes(forwarding);
  std::optional<DegradedRoutes>& degraded = degraded_routes_[std::to_underlying(forwarding)];
  if (!degraded || degraded->route_change_count != route_change_count_) {
    std::vector<PriorRoutes> priors;
    if (degraded) priors.push_back({&degraded->routes, degraded->health});
    priors.push_back({&machine_.routes(forwarding)});
    degraded = {rebuild_routes(topology_, forwarding, health_, priors), health_,
                route_change_count_};
  }
  return degraded->routes;
}

Forwarding LinkStates::select_forwarding(Forwarding preferred, NodeId from, NodeId to) {
  const bool has_lost_route =
      !health_.empty() && get_routes(preferred).get_next_hop_group(from, to) == Routes::no_route &&
      machine_.routes(preferred).get_next_hop_group(from, to) != Routes::no_route;
  return has_lost_route ? Forwarding::through_gpus : preferred;
}

const Routes& LinkStates::select_routes(const Transfer& transfer) {
  return get_routes(select_forwarding(transfer.forwarding, transfer.from, transfer.to));
}

std::string LinkStates::describe_detour(const Transfer& transfer) {
  if (health_.empty()) return {};
  const auto describe_transfer_path = [&](const Routes& routes) {
    return describe_path(topology_, routes, transfer.from, transfer.to);
  };
  std::string path = describe_transfer_path(select_routes(transfer));
  if (path == describe_transfer_path(machine_.routes(transfer.forwarding))) return {};
  return path;
}

std::string LinkStates::describe_missing_route(const Transfer& transfer) const {
  std::string text = std::format("no route from {} to {}", topology_.nodes[transfer.from].name,
                                 topology_.nodes[transfer.to].name);
  for (const LinkEvent& event : std::views::reverse(events_)) {
    if (event.lost && is_down(event.link)) return text + ": " + event.text;
  }
  return text;
}

}  // namespace flitwise

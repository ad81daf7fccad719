#pragma once

#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flitwise/core/scheduler.hpp"
#include "flitwise/fabric/fabric_report.hpp"
#include "flitwise/fabric/settings.hpp"
#include "flitwise/fabric/transfer.hpp"
#include "flitwise/topology/machine.hpp"

namespace flitwise {

/// The state of each link under fault injection, and the routes over the operational links. Both
/// engines use this class. Each state change is recorded as a `LinkEvent` and logged.
class LinkStates {
 public:
  using ObserverId = std::uint64_t;

  LinkStates(const Machine& machine, Scheduler& scheduler,
             const std::vector<ErrorRule>& error_rules);

  /// Registers `on_change`, which runs as its own scheduler event at the time of each later change
  /// of `get_health`. Observers run in registration order. Changes that precede a pending call,
  /// such as those of all links of one switch, share that call.
  ObserverId add_health_observer(Action on_change);
  /// Also cancels a pending call. An observer may remove itself.
  void remove_health_observer(ObserverId id) { health_observers_.erase(id); }

  void apply_fault(const Fault& fault);
  void fail_link(LinkId link, Time now, const std::string& cause);

  /// True if `link` or one of its end nodes has failed.
  bool is_down(LinkId link) const;
  bool is_in_outage(LinkId link, Time now) const { return now < get_outage_end(link); }
  Time get_outage_end(LinkId link) const { return links_[link].outage_end; }
  int get_lane_count(LinkId link) const { return links_[link].lane_count; }
  const std::vector<ErrorModel>& get_error_models(ChannelId channel) const {
    return error_models_[channel];
  }
  /// Empty while every link is up at its full lane count.
  const LinkHealth& get_health() const { return health_; }
  const std::vector<LinkEvent>& get_events() const { return events_; }

  /// The number of state changes that have invalidated the routes.
  int get_route_change_count() const { return route_change_count_; }
  const Routes& get_fault_free_routes(Forwarding forwarding) const {
    return machine_.routes(forwarding);
  }
  /// A route is the fault-free one if all links of that route have full health. Any other route
  /// changes only with one of its links, or if a repair makes it shorter or wider. The reference is
  /// valid until `get_route_change_count` changes.
  const Routes& get_routes(Forwarding forwarding);
  /// Returns `preferred`, or `Forwarding::through_gpus` if faults have removed all routes from
  /// `from` to `to` under `preferred`.
  Forwarding select_forwarding(Forwarding preferred, NodeId from, NodeId to);
  const Routes& select_routes(const Transfer& transfer);
  /// Describes the path of `transfer` if it differs from the fault-free path; empty otherwise.
  std::string describe_detour(const Transfer& transfer);
  /// Names the endpoints of `transfer` and the most recent failure of a link that is still down.
  std::string describe_missing_route(const Transfer& transfer) const;

 private:
  struct LinkState {
    bool failed = false;
    int lane_count = 0;
    Time outage_end{};
  };

  struct DegradedRoutes {
    Routes routes;
    LinkHealth health;           ///< the argument of `rebuild_routes`
    int route_change_count = 0;  ///< `routes` is current while this equals `route_change_count_`
  };
  struct HealthObserver {
    Action on_change;
    bool is_call_pending = false;
  };

  void apply_link_fault(const Fault& fault, LinkId link);
  void record_event(LinkId link, Time time, bool is_failure, std::string_view description);
  void update_health(LinkId link, Time now);
  void schedule_observer_calls(Time now);

  const Machine& machine_;
  const Topology& topology_;
  Scheduler& scheduler_;
  std::vector<LinkState> links_;
  std::vector<bool> failed_nodes_;
  std::vector<std::vector<ErrorModel>> error_models_;  ///< indexed by channel
  LinkHealth health_;
  int degraded_link_count_ = 0;                                   ///< links whose health is not 1
  std::array<std::optional<DegradedRoutes>, 2> degraded_routes_;  ///< indexed by `Forwarding`
  int route_change_count_ = 0;
  std::vector<LinkEvent> events_;
  std::map<ObserverId, HealthObserver> health_observers_;
  ObserverId next_observer_id_ = 0;
};

}  // namespace flitwise

#pragma once

#include <cstddef>
#include <functional>
#include <map>
#include <utility>

#include "flitwise/core/scheduler.hpp"
#include "flitwise/fabric/flow/flow_path.hpp"

namespace flitwise::flow {

/// Decides when a link reaches its retry limit. It integrates the link's failure rate under the
/// current load, and starts the fatal run of replays once a failure is more likely than not.
class RetryLimitMonitor {
 public:
  using LinkHandler = std::function<void(LinkId)>;

  /// `on_outage` runs when a link enters `get_pending_failures`, and `on_failure` when its replays
  /// are exhausted.
  RetryLimitMonitor(Scheduler& scheduler, LinkHandler on_outage, LinkHandler on_failure)
      : scheduler_(scheduler),
        on_outage_(std::move(on_outage)),
        on_failure_(std::move(on_failure)) {}

  /// Sets the load of the flows on `path`: `packet_rate` packets per picosecond, with at most
  /// `max_payload` bytes each.
  void set_load(const FlowPath& path, double packet_rate, int max_payload);
  /// Removes all loads. Call when the paths become invalid.
  void clear_loads();
  /// Abandons the fatal run of replays on `link`, if there is one.
  void cancel_failure(LinkId link) { pending_failures_.erase(link); }
  const PendingFailures& get_pending_failures() const { return pending_failures_; }

 private:
  /// Rates are in failures per picosecond.
  struct Load {
    double packet_failure_rate = 0;  ///< adds up over the loads of a link
    double shared_failure_rate = 0;  ///< applies once, while the link has any load
    double failure_ps = 0;           ///< the remaining duration of a fatal run of replays
  };
  struct LinkHazard {
    std::map<std::pair<FlowClassId, std::size_t>, Load> loads;  ///< keyed by path and hop index
    double failure_rate = 0;
    double cumulative_hazard = 0;  ///< the integral of `failure_rate` up to `update_time`
    Time update_time{};
    Time event_time = never;  ///< an event at any other time is stale
  };

  void update_hazard(LinkId link);
  void handle_hazard_event(LinkId link);

  Scheduler& scheduler_;
  LinkHandler on_outage_;
  LinkHandler on_failure_;
  std::map<LinkId, LinkHazard> hazards_;
  PendingFailures pending_failures_;
};

}  // namespace flitwise::flow

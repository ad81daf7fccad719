#pragma once

#include <memory>
#include <string>
#include <vector>

#include "flitwise/core/scheduler.hpp"
#include "flitwise/fabric/fabric_report.hpp"
#include "flitwise/fabric/link_states.hpp"
#include "flitwise/fabric/settings.hpp"
#include "flitwise/fabric/transfer.hpp"
#include "flitwise/topology/machine.hpp"

namespace flitwise {

/// Base class of the packet and flow engines, which transfer bytes between nodes. It owns the link
/// states and schedules `FabricSettings::faults`. A transfer without a route blocks until a link is
/// restored, and never completes otherwise.
///
/// The caller alternates `run_event_batch` with `Scheduler::run_next_event`. All other methods take
/// effect at `Scheduler::now`.
class Fabric {
 public:
  virtual ~Fabric() = default;

  /// The scheduler calls `done` after all data, and all required responses, have been delivered.
  virtual void start(const Transfer& transfer, Action done) = 0;
  virtual void start(const Traffic& traffic, Action done) = 0;

  /// Runs a bounded batch of engine events, up to the time of the next scheduler event. Returns
  /// true if it must be called again before that event runs.
  virtual bool run_event_batch() = 0;
  /// The simulated time that `run_event_batch` has reached, for progress reports.
  virtual Time get_current_time() const = 0;

  /// Cumulative bytes read from or written to the memory of `node`. Fabric accesses have priority
  /// on the memory bandwidth; kernels share the remainder.
  virtual Bytes get_memory_traffic(NodeId node) = 0;
  /// Cumulative payload bytes, indexed by channel, for timelines.
  virtual std::vector<Bytes> get_channel_payload_bytes() = 0;

  /// The reason why an incomplete transfer is blocked, such as "no route from gpu0 to gpu1: ...".
  /// Empty if no transfer is blocked.
  virtual std::string get_stall_reason() const = 0;
  /// Finalizes the statistics at `end`, which must not precede any executed event. Call once.
  virtual FabricReport finalize_report(Time end) = 0;

  /// Ends every active transfer whose `Transfer::cancellation` is requested. Such a transfer
  /// injects no further data, its data without a route is discarded, and its `done` callback runs
  /// as soon as none of its data is in flight.
  virtual void apply_cancellations() = 0;

  LinkStates& get_link_states() { return link_states_; }

 protected:
  Fabric(const Machine& machine, Scheduler& scheduler, const FabricSettings& settings)
      : link_states_(machine, scheduler, settings.errors) {}

  /// Schedules `apply_fault` for each of `faults`. A fault at time 0 is applied immediately, so
  /// that no transfer starts on a failed link. Call once, at the end of the engine's constructor.
  void schedule_faults(Scheduler& scheduler, const std::vector<Fault>& faults);
  /// Applies `fault` to `link_states_` and to the engine's state.
  virtual void apply_fault(const Fault& fault) = 0;

  LinkStates link_states_;
};

/// `machine` and `scheduler` must outlive the fabric.
std::unique_ptr<Fabric> make_packet_fabric(const Machine& machine, Scheduler& scheduler,
                                           const FabricSettings& settings);
std::unique_ptr<Fabric> make_flow_fabric(const Machine& machine, Scheduler& scheduler,
                                         const FabricSettings& settings);

}  // namespace flitwise

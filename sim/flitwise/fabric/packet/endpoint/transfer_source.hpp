#pragma once

#include <cstdint>
#include <span>
#include <vector>

#include "flitwise/core/state_visitor.hpp"
#include "flitwise/fabric/link_states.hpp"
#include "flitwise/fabric/packet/endpoint/job_table.hpp"
#include "flitwise/fabric/packet/endpoint/memory_port.hpp"
#include "flitwise/fabric/packet/endpoint/packet_injector.hpp"
#include "flitwise/fabric/packet/switch/path_selector.hpp"

namespace flitwise {

/// Closed-loop packet source. Segments each `Transfer` into requests, subject to its window and its
/// rate limit. It keeps one packet queued at each first-hop channel, so channels of unequal
/// bandwidth carry proportional shares of the transfer.
class TransferSource {
 public:
  TransferSource(const Topology& topology, EngineState& state, LinkStates& link_states,
                 PathSelector& path_selector, JobTable& jobs,
                 std::span<const MemoryPort> memory_ports, PacketInjector& injector)
      : topology_(topology),
        state_(state),
        link_states_(link_states),
        path_selector_(path_selector),
        jobs_(jobs),
        memory_ports_(memory_ports),
        injector_(injector) {}

  /// Creates and plans the job. No channel or memory port is modified until `start_transfer`.
  JobId add_transfer(const Transfer& transfer, Action on_complete);
  /// Starts the transfer, or resumes it after `replan_transfers`.
  void start_transfer(JobId id);
  /// Recomputes the plan of every active transfer for the current routes. Returns the transfers
  /// whose plan has changed, and suspends their injection. The state of the others is not modified.
  std::vector<JobId> replan_transfers();

  /// Issues as many packets as the idle channels, the window and the rate limit permit.
  void issue_packets(JobId id);
  /// Marks the first-hop channel that `packet` has just entered as idle.
  void release_injection_slot(JobState& job, const Packet& packet) const {
    job.get_transfer_state().idle_channels.push(path_selector_.is_valiant() ? invalid_id
                                                                            : packet.input_channel);
  }
  void handle_pacing_timer_event(JobId id);
  /// Removes the pacing timer events of cancelled jobs, whose ids can be reused before the timers
  /// expire.
  void remove_cancelled_timers();

  void visit_state(StateVisitor& visitor) const;

 private:
  /// Plans the transfer on the current routes. Returns false if the plan is unchanged.
  bool update_plan(JobState& job);
  /// Refills `idle_channels` from the plan and sets the pacing parameters.
  void reset_injection_slots(JobState& job);
  /// Returns true if one more packet may be issued now, and counts it against the rate limit.
  /// Schedules the pacing timer if only the rate limit prevents the packet.
  bool try_reserve_packet(JobId id, JobState& job);

  const Topology& topology_;
  EngineState& state_;
  LinkStates& link_states_;
  PathSelector& path_selector_;
  JobTable& jobs_;
  std::span<const MemoryPort> memory_ports_;
  PacketInjector& injector_;
  /// The number of transfers started on each next-hop group, indexed by its first channel.
  std::vector<std::uint32_t> start_counts_;
};

}  // namespace flitwise

#pragma once

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <vector>

#include "flitwise/collective/communicator.hpp"
#include "flitwise/collective/kernel_profile.hpp"
#include "flitwise/collective/kernel_rates.hpp"
#include "flitwise/collective/plan.hpp"
#include "flitwise/collective/schedule.hpp"
#include "flitwise/core/limit_usage.hpp"
#include "flitwise/core/scheduler.hpp"
#include "flitwise/fabric/fabric.hpp"

namespace flitwise {

/// Executes a schedule once, as fabric transfers and local copies or reductions.
///
/// Folding merges consecutive loops into a pass, and consecutive repetitions of a step into a
/// batch. In a pass, each step processes two fragments: the head (the data of the first loop, whose
/// delivery unblocks the receiver) and the body (the remainder). The last loop is never merged, so
/// a pipeline fills and drains with its real message size. A batch of k repetitions transfers k
/// times the bytes and incurs each latency k times.
class ScheduleExecutor {
 public:
  /// All reference arguments except `plan` must outlive the executor. The executor must stay alive
  /// until the `on_complete` callback of `start_execution` runs.
  ScheduleExecutor(Scheduler& scheduler, Fabric& fabric, const Communicator& communicator,
                   const Schedule& schedule, const CollectivePlan& plan, TransferStats& stats);

  /// `on_complete` runs in a separate event, so it may destroy the executor.
  void start_execution(Action on_complete);
  /// False once all thread blocks have finished, or `stop_execution` was called.
  bool can_stop() const { return active_block_count_ > 0 && !cancellation_.is_requested; }
  /// Cancels the transfers. `on_stopped` replaces `on_complete`, and runs once no data is in
  /// flight. Stale events can refer to the executor afterwards, so it must outlive the simulation.
  void stop_execution(Action on_stopped);
  /// The fraction of the array that needs no further communication, after `on_stopped`.
  double compute_completed_fraction() const;
  /// True if any transfer merges several loops or repetitions.
  bool is_folded() const;
  /// The load on each software and device limit. Call after the execution has completed.
  std::vector<LimitUsage> list_limit_usages() const {
    return profile_.list_limit_usages(communicator_, schedule_, plan_, rates_);
  }

 private:
  static constexpr int no_relay_path = -1;

  /// Fractions of each chunk: the head is [`begin`, `head_end`), the body [`head_end`, `end`).
  struct Pass {
    double begin, head_end, end;
  };
  struct ConnectionState {
    NodeId source = 0;
    NodeId destination = 0;
    Forwarding forwarding = Forwarding::around_gpus;
    bool is_inter_chassis = false;
    bool is_acked = false;
    double payload_fraction = 1;           ///< data bytes / transferred bytes
    int relay_path_index = no_relay_path;  ///< an index into `relay_paths_`
    int pending_message_count = 0;  ///< messages that are visible to the receiver and not consumed
    int blocked_receiver = no_thread_block;     ///< the thread block that waits for a message
    int in_flight_count = 0;                    ///< asynchronous sends that are not yet delivered
    bool is_sender_blocked = false;             ///< `in_flight_count` has reached the send window
    Time completion_latency{-1};                ///< computed lazily; negative until then
    double serialization_seconds_per_byte = 0;  ///< computed with `completion_latency`
    double uncontended_rate = 0;                ///< bytes per second, computed lazily; 0 until then

    Bytes convert_to_transfer_bytes(Bytes data_bytes) const {
      return std::llround(static_cast<double>(data_bytes) / payload_fraction);
    }
  };
  struct BlockState {
    int pass_index = 0;
    int step_index = 0;
    int repetition = 0;
    int slice_index = 0;
    int batch_size = 1;  ///< the number of repetitions merged into the current message
    bool is_in_body = false;
    bool is_async_send = false;  ///< the current fragment may end before its delivery
    Time fragment_start_time{};
    /// Accumulated over all passes. A step counts as completed when its head fragment ends.
    std::int64_t completed_step_count = 0;
    /// An intrusive singly linked list of the thread blocks that wait for this thread block.
    int first_waiter = no_thread_block;
    int next_waiter = no_thread_block;
  };

  void initialize_passes();
  void initialize_connections();
  void schedule_completion();

  const ScheduleStep& get_current_step(int block) const;
  void wake_block(int block);
  void advance_block(int block);
  bool try_acquire_inputs(int block, const ScheduleStep& step);
  Bytes compute_fragment_bytes(const BlockState& state, const ScheduleStep& step) const;
  double compute_fragment_seconds(int block, double kernel_rate) const;
  bool start_fragment(int block, const ScheduleStep& step);
  void start_transfer(int block, const ConnectionState& connection, Bytes bytes,
                      Action on_delivery);
  void start_async_send(int block, int connection_index, Bytes bytes);
  void handle_delivery_event(int block);
  Time compute_pacing_delay(ConnectionState& connection, Bytes bytes, Time elapsed_time,
                            double send_seconds) const;
  void record_idle_time(int block, const ConnectionState& connection, double seconds);
  void resume_block(int block);
  void resume_block_after(int block, Time delay);
  void finish_fragment(int block);
  Time get_hop_latency(int connection_index) const;
  Time compute_folded_hop_latency(const BlockState& state, const ScheduleStep& step) const;
  void notify_receiver(int connection_index, Time delay);
  void complete_step(BlockState& state);
  /// Returns false if the execution is stopping.
  bool finish_transfer();
  RelayPath get_path(const ConnectionState& connection) const;
  Time get_completion_latency(ConnectionState& connection) const;
  double get_duty_cycle(const ConnectionState& connection) const {
    const CollectiveLibrary& library = communicator_.library;
    return connection.is_inter_chassis ? library.network_duty_cycle : library.duty_cycle;
  }

  Scheduler& scheduler_;
  Fabric& fabric_;
  const Communicator& communicator_;
  const Schedule& schedule_;
  const ProtocolCosts& costs_;
  CollectivePlan plan_;
  TransferStats& stats_;
  KernelRates rates_;
  KernelProfile profile_;
  std::vector<Pass> passes_;
  std::vector<ConnectionState> connections_;  ///< indexed like `schedule_.connections`
  std::vector<RelayPath> relay_paths_;
  std::vector<BlockState> block_states_;  ///< indexed like `schedule_.thread_blocks`
  std::vector<int> ready_blocks_;
  bool is_draining_ready_blocks_ = false;
  std::size_t active_block_count_ = 0;
  Time start_time_{};
  Time host_launch_time_{};  ///< the time that a host takes to launch the kernel on all its GPUs
  CancellationToken cancellation_;
  std::size_t active_transfer_count_ = 0;
  Bytes initial_delivered_bytes_ = 0;  ///< `stats_.bytes` at the start
  Action on_complete_;
};

}  // namespace flitwise

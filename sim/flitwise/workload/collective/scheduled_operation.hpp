#pragma once

#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/collective/executor.hpp"
#include "flitwise/collective/launch.hpp"
#include "flitwise/collective/program.hpp"
#include "flitwise/gpu/gpu_executor.hpp"
#include "flitwise/workload/operation.hpp"

namespace flitwise {

/// Executes a collective schedule, and reserves SMs and HBM bandwidth on its GPUs for the duration.
///
/// The schedule is the fault-free one unless that crosses a degraded link. If a link that it uses
/// changes during the execution, and planning on the live links yields another schedule, the
/// remaining part of the array is launched again with that schedule.
class ScheduledOperation final : public Operation {
 public:
  /// Returns the launch for `size` bytes of the array on `communicator`, which may be degraded.
  using Planner =
      std::function<CollectiveLaunch(std::shared_ptr<const Communicator> communicator, Bytes size)>;

  struct Definition {
    std::shared_ptr<const Communicator> communicator;  ///< fault-free
    std::string algorithm_name;  ///< labels the result of an operation that has not started
    Bytes size = 0;
    std::optional<bool> fold;  ///< if unset, `Runtime::folding` decides
    /// Called at each start. A schedule is released on completion, unless a fault stopped it.
    Planner plan_launch;
    WorkScale scale;
  };

  explicit ScheduledOperation(Definition definition);

  void start(Runtime& runtime, Action on_complete) override;
  void report(OpResult& result) const override;
  std::unique_ptr<Operation> make_scaled_copy(const WorkScale& scale) const override;

 private:
  struct Execution {
    CollectiveLaunch launch;
    std::unique_ptr<ScheduleExecutor> executor;  ///< null for a single rank
    Bytes size = 0;  ///< the part of the array that `launch` covers, before scaling
    Time start_time{};
  };

  /// Plans `size` bytes on the links that `health` leaves operational.
  CollectiveLaunch plan_on_live_links(const LinkHealth& health, Bytes size);
  void start_execution(Bytes size);
  void handle_health_event();
  void handle_stop_event();
  void handle_completion_event();
  void finish_execution();
  GpuReservation compute_reservation() const;

  Definition definition_;
  Runtime* runtime_ = nullptr;
  Action on_complete_;
  LinkStates::ObserverId health_observer_ = 0;
  Execution execution_;  ///< the current or most recent one
  std::vector<Execution> stopped_executions_;
  LinkHealth degraded_health_;
  /// The communicator for `degraded_health_`; null if those links do not connect the ranks.
  std::shared_ptr<const Communicator> degraded_communicator_;
  TransferStats transfer_stats_;
  bool is_folded_ = false;
  double message_count_ = 0;
  Bytes total_bytes_ = 0;
  double total_bus_bytes_ = 0;
  Time total_duration_{};
  std::vector<Activity> activities_;
  std::vector<LimitUsage> limits_;
};

/// Reads the `size` of a collective. Throws InputError if it exceeds 16 TiB.
Bytes read_collective_size(const Value& size);

}  // namespace flitwise

#pragma once

#include <vector>

#include "flitwise/collective/communicator.hpp"
#include "flitwise/collective/kernel_rates.hpp"
#include "flitwise/collective/plan.hpp"
#include "flitwise/collective/schedule.hpp"
#include "flitwise/core/limit_usage.hpp"
#include "flitwise/core/units.hpp"

namespace flitwise {

/// The time in seconds that the library's limits impose on one thread block.
struct BlockProfile {
  double send_seconds = 0;          ///< the duration of its sends at `KernelRates::send_rate`
  double local_seconds = 0;         ///< the duration of its local copies and reductions
  double idle_seconds = 0;          ///< the idle time that `duty` implies
  double network_idle_seconds = 0;  ///< the idle time that `network_duty` implies

  /// Raises each member to its value in `other`.
  void merge_maxima(const BlockProfile& other);
};

/// Records the load that one execution of a schedule puts on each software and device limit.
struct KernelProfile {
  std::vector<BlockProfile> blocks;       ///< indexed like `Schedule::thread_blocks`
  std::vector<Bytes> switch_input_bytes;  ///< indexed like `Schedule::switches`
  Time max_stagger{};                     ///< the delay of the last kernel start after the first
  Time exposed_host_time{};  ///< the host's launch time if it is longer than the kernels, and
                             ///< otherwise 0

  /// `LimitUsage::active_time` is zero in the result.
  std::vector<LimitUsage> list_limit_usages(const Communicator& communicator,
                                            const Schedule& schedule, const CollectivePlan& plan,
                                            const KernelRates& rates) const;
};

}  // namespace flitwise

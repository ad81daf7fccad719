#pragma once

#include "flitwise/collective/communicator.hpp"
#include "flitwise/collective/plan.hpp"
#include "flitwise/collective/schedule.hpp"
#include "flitwise/core/units.hpp"

namespace flitwise {

/// The library's limits for one collective kernel, scaled to the links of its communicator. Rates
/// are data bytes per second over all channels, and are infinite if the library sets no limit.
struct KernelRates {
  double channel_rate = 0;  ///< `channel_rate` times the channel count
  double data_rate = 0;     ///< `channel_rate`, reduced by the gaps between messages
  double send_rate = 0;     ///< `data_rate`, capped at the injection limit
  /// The rate of a local copy or reduction, counting only the time that overlaps no send.
  double local_rate = 0;
  Time drift{};  ///< the lag of the slowest channel at the end of the kernel
};

KernelRates compute_kernel_rates(const Communicator& communicator, const Schedule& schedule,
                                 const CollectivePlan& plan);

}  // namespace flitwise

#include "flitwise/collective/kernel_rates.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace flitwise {
namespace {

/// The fraction of a local copy's duration that does not overlap the sends of other channels.
double compute_exposed_copy_fraction(const ProtocolCosts& costs, const Schedule& schedule,
                                     const CollectivePlan& plan) {
  if (plan.slices_per_step == 1 || costs.lockstep_bytes == 0) return 1;
  const double step_bytes =
      static_cast<double>(plan.size) / schedule.rank_count / plan.get_effective_channel_count();
  return 1 / std::sqrt(1 + step_bytes / static_cast<double>(costs.lockstep_bytes));
}

/// One `ThreadBlock` models several channels, whose skew on hardware is a random walk and so grows
/// with the square root of the slot count. Pipeline drain time and network queueing hide the skew.
double compute_drift_seconds(const Communicator& communicator, const Schedule& schedule,
                             const CollectivePlan& plan) {
  if (schedule.pipeline || communicator.inter_chassis_rate > 0) return 0;
  const ProtocolCosts& costs = communicator.library.get_costs(plan.protocol);
  const double slots_per_channel =
      static_cast<double>(plan.size) / static_cast<double>(costs.slot_bytes * costs.max_channels);
  return std::sqrt(slots_per_channel) * to_seconds(costs.channel_drift);
}

}  // namespace

KernelRates compute_kernel_rates(const Communicator& communicator, const Schedule& schedule,
                                 const CollectivePlan& plan) {
  constexpr double unlimited = std::numeric_limits<double>::infinity();
  const ProtocolCosts& costs = communicator.library.get_costs(plan.protocol);
  KernelRates rates{.channel_rate = unlimited};
  // The gaps and the drift of a channel shrink by the factor by which its rate grows.
  double channel_scale = 1;
  if (costs.channel_rate) {
    channel_scale = communicator.compute_limit_scale(*costs.channel_rate);
    rates.channel_rate =
        plan.get_effective_channel_count() * communicator.compute_limit_rate(*costs.channel_rate);
  }
  double seconds_per_byte = 1 / rates.channel_rate;
  if (plan.message_gap_count > 0) {
    seconds_per_byte += plan.message_gap_count * to_seconds(costs.message_gap) / channel_scale /
                        static_cast<double>(plan.size);
  }
  rates.data_rate = seconds_per_byte > 0 ? 1 / seconds_per_byte : unlimited;
  rates.send_rate = rates.data_rate;
  if (costs.injection_limit) {
    rates.send_rate =
        std::min(rates.data_rate, communicator.compute_limit_rate(*costs.injection_limit));
  }
  rates.local_rate = rates.data_rate / compute_exposed_copy_fraction(costs, schedule, plan);
  rates.drift = from_seconds(compute_drift_seconds(communicator, schedule, plan) / channel_scale);
  return rates;
}

}  // namespace flitwise

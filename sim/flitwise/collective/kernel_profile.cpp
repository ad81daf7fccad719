#include "flitwise/collective/kernel_profile.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <string>

namespace flitwise {
namespace {

LimitUsage compute_reduction_usage(const Topology& topology, const Schedule& schedule,
                                   const std::vector<Bytes>& switch_input_bytes) {
  LimitUsage usage{.key = "reduction_rate"};
  for (const auto [node, bytes] : std::views::zip(schedule.switches, switch_input_bytes)) {
    const auto& rate = topology.get_device(node).reduction_rate;
    if (!rate || rate->get_transfer_time(bytes) <= usage.limited_time) continue;
    usage.name = "the reduction rate of " + topology.nodes[node].name;
    usage.limited_time = rate->get_transfer_time(bytes);
  }
  return usage;
}

}  // namespace

void BlockProfile::merge_maxima(const BlockProfile& other) {
  send_seconds = std::max(send_seconds, other.send_seconds);
  local_seconds = std::max(local_seconds, other.local_seconds);
  idle_seconds = std::max(idle_seconds, other.idle_seconds);
  network_idle_seconds = std::max(network_idle_seconds, other.network_idle_seconds);
}

std::vector<LimitUsage> KernelProfile::list_limit_usages(const Communicator& communicator,
                                                         const Schedule& schedule,
                                                         const CollectivePlan& plan,
                                                         const KernelRates& rates) const {
  const bool is_injection_limited = rates.send_rate < rates.data_rate;
  BlockProfile maxima;
  double channel_seconds = 0;
  for (const BlockProfile& block : blocks) {
    maxima.merge_maxima(block);
    channel_seconds = std::max(
        channel_seconds, block.local_seconds + (is_injection_limited ? 0 : block.send_seconds));
  }
  const CollectiveLibrary& library = communicator.library;
  const ProtocolCosts& costs = library.get_costs(plan.protocol);
  const std::string prefix = std::format("library.protocols.{}.", get_name(plan.protocol));
  const bool is_gap_dominant = 2 * rates.data_rate < rates.channel_rate;
  const bool is_peer_dominant =
      schedule.kind == Collective::all_to_all &&
      schedule.rank_count * library.launch_per_peer > library.launch_per_gpu;
  std::vector<LimitUsage> usages{
      {"the injection limit",
       (costs.inherits_injection_limit ? "library." : prefix) + "injection_limit",
       from_seconds(is_injection_limited ? maxima.send_seconds : 0)},
      {is_gap_dominant ? "the gap between messages" : "the channel rate",
       prefix + (is_gap_dominant ? "gap" : "channel_rate"), from_seconds(channel_seconds)},
      {"the duty cycle", "library.duty", from_seconds(maxima.idle_seconds)},
      {"the network duty cycle", "library.network_duty", from_seconds(maxima.network_idle_seconds)},
      {"the channel drift", prefix + "drift", rates.drift},
      {"the launch overhead", prefix + "start", costs.launch_latency},
      {"the launch stagger", "library.launch.stagger", max_stagger},
      {"the host's launch overhead",
       is_peer_dominant ? "library.launch.per_peer" : "library.launch.per_gpu", exposed_host_time},
      compute_reduction_usage(communicator.machine.topology(), schedule, switch_input_bytes)};
  std::erase_if(usages, [](const LimitUsage& usage) { return usage.limited_time == Time{}; });
  return usages;
}

}  // namespace flitwise

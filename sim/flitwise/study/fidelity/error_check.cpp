#include "flitwise/study/fidelity/error_check.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <tuple>

#include "flitwise/fabric/channel_params.hpp"
#include "flitwise/fabric/link_states.hpp"
#include "flitwise/study/fidelity/probe.hpp"

namespace flitwise {
namespace {

/// The limit on the expected replay time, summed over all channels, as a fraction of the run. A sum
/// is used because a replay on any link can stall all ranks of a collective.
constexpr double max_total_replay_fraction = 0.005;
constexpr double max_expected_link_failures = 1e-4;

/// A rare burst can take a link down, and a probe is too short to sample it.
bool has_correlated_errors(const FabricSettings& settings) {
  const auto is_correlated = [](const ErrorModel& model) {
    return model.bursts || model.gilbert_elliott;
  };
  return std::ranges::any_of(settings.errors, is_correlated, &ErrorRule::model) ||
         std::ranges::any_of(settings.faults, is_correlated, &Fault::errors);
}

double compute_total_replay_fraction(const RunResult& run) {
  double fraction = 0;
  for (const ChannelReport& channel : run.fabric.channels) fraction += channel.time.replay;
  return fraction;
}

/// An upper bound, because it assumes that every channel with traffic is saturated.
double compute_expected_link_failures(const FabricSettings& settings, const RunResult& run) {
  const Topology& topology = run.machine->topology();
  Scheduler scheduler;
  LinkStates links(*run.machine, scheduler, settings.errors);
  for (const Fault& fault : settings.faults) links.apply_fault(fault);
  std::map<std::tuple<std::uint32_t, Time, int, double, double>, double> rate_by_channel_class;
  double failures_per_second = 0;
  for (ChannelId channel = 0; channel < topology.get_channel_count(); ++channel) {
    if (run.fabric.channels[channel].packets == 0) continue;
    const LinkId link = get_link_id(channel);
    const int lane_count = links.get_lane_count(link);
    const auto sum_error_rates = [&](ChannelId id) {
      double ber = 0;
      for (const ErrorModel& model : links.get_error_models(id))
        ber += model.get_mean_ber(lane_count);
      return ber;
    };
    const auto [entry, is_new] = rate_by_channel_class.try_emplace(
        {topology.links[link].type, topology.links[link].latency, lane_count,
         sum_error_rates(channel), sum_error_rates(channel ^ 1U)});
    if (is_new) {
      entry->second =
          compute_error_impact({topology, channel, lane_count}, links.get_error_models(channel),
                               links.get_error_models(channel ^ 1U))
              .failures_per_second;
    }
    failures_per_second += entry->second;
  }
  return failures_per_second * to_seconds(run.time);
}

}  // namespace

bool has_negligible_errors(const FabricSettings& settings, const RunResult& flow_run) {
  return !has_correlated_errors(settings) && !has_run_failure(flow_run) &&
         compute_total_replay_fraction(flow_run) <= max_total_replay_fraction &&
         compute_expected_link_failures(settings, flow_run) <= max_expected_link_failures;
}

}  // namespace flitwise

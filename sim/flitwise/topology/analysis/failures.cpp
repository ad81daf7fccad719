#include "flitwise/topology/analysis/failures.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <map>
#include <set>
#include <tuple>
#include <utility>

#include "flitwise/topology/analysis/inventory.hpp"

namespace flitwise {
namespace {

struct FailureCandidate {
  /// Two device indices and a link count. The second index of a switch is ~0U.
  using Signature = std::tuple<std::uint32_t, std::uint32_t, std::size_t>;

  SingleFailure failure;
  /// Maximum over the candidate's channels, in thousandths of the fabric's maximum utilization.
  long utilization_permille = 0;
  /// Candidates with equal `signature` and `utilization_permille` are assumed to be symmetric.
  Signature signature;
  int index_in_class = 0;
};

/// The gangs and switches that carry traffic in `load`, in evaluation order.
std::vector<FailureCandidate> find_failure_candidates(const Topology& topology,
                                                      const UniformLoad& load) {
  struct SwitchUsage {
    long utilization_permille = 0;
    std::size_t link_count = 0;
  };
  std::vector<FailureCandidate> candidates;
  std::map<NodeId, SwitchUsage> switches;
  for (const Gang& gang : find_gangs(topology)) {
    const ChannelId channel = 2 * gang.front();
    const double utilization =
        std::max(load.utilization[channel], load.utilization[get_reverse_channel(channel)]);
    if (utilization == 0) continue;
    const long permille = std::lround(1e3 * utilization);
    const auto& endpoints = topology.links[gang.front()].ends;
    candidates.push_back(
        {{.link = gang.front()},
         permille,
         {topology.nodes[endpoints[0]].device, topology.nodes[endpoints[1]].device, gang.size()}});
    for (const NodeId endpoint : endpoints) {
      if (topology.get_kind(endpoint) != NodeKind::network_switch) continue;
      SwitchUsage& usage = switches[endpoint];
      usage.utilization_permille = std::max(usage.utilization_permille, permille);
      usage.link_count += gang.size();
    }
  }
  for (const auto& [node, usage] : switches) {
    candidates.push_back({{.node = node},
                          usage.utilization_permille,
                          {topology.nodes[node].device, ~0U, usage.link_count}});
  }
  std::map<std::pair<long, FailureCandidate::Signature>, int> class_sizes;
  for (FailureCandidate& candidate : candidates) {
    candidate.index_in_class = class_sizes[{candidate.utilization_permille, candidate.signature}]++;
  }
  std::ranges::stable_sort(candidates, {}, [](const FailureCandidate& candidate) {
    return std::pair{candidate.index_in_class, -candidate.utilization_permille};
  });
  return candidates;
}

/// The number of failures that fits a budget of `max_channel_visits`. Rerouting visits every
/// channel once per table column, plus a setup cost equivalent to `setup_cost_columns` columns.
std::size_t compute_default_failure_limit(const Machine& machine) {
  constexpr std::size_t max_channel_visits = 12'000'000;
  constexpr std::size_t setup_cost_columns = 32;
  const Routes& routes = machine.routes(Forwarding::through_gpus);
  std::set<std::uint32_t> columns;
  for (const auto& address : routes.addresses) columns.insert(address.core_entry.column);
  // A grid with a failed link falls back to tables with one column per GPU.
  const std::size_t column_count = routes.grid ? machine.topology().gpus.size() : columns.size();
  return max_channel_visits /
         ((column_count + setup_cost_columns) * (machine.topology().get_channel_count() + 1));
}

SingleFailure evaluate_single_failure(const Machine& machine, SingleFailure failure) {
  const Topology& topology = machine.topology();
  LinkHealth health(topology.links.size(), 1);
  for (LinkId link = 0; link < health.size(); ++link) {
    const auto& endpoints = topology.links[link].ends;
    if (failure.link == link || failure.node == endpoints[0] || failure.node == endpoints[1]) {
      health[link] = 0;
    }
  }
  const UniformLoad load = compute_uniform_load(machine, health);
  failure.unreachable_pairs = load.unreachable_pairs;
  failure.throughput_GBps = load.throughput_GBps;
  failure.diameter = load.diameter;
  return failure;
}

}  // namespace

FailureAnalysis analyse_single_failures(const Machine& machine, const UniformLoad& fault_free_load,
                                        std::optional<std::size_t> max_failures) {
  const auto candidates = find_failure_candidates(machine.topology(), fault_free_load);
  FailureAnalysis analysis{.candidate_count = candidates.size()};
  const std::size_t failure_count = std::min(
      candidates.size(), max_failures ? *max_failures : compute_default_failure_limit(machine));
  for (std::size_t i = 0; i < failure_count; ++i) {
    analysis.evaluated.push_back(evaluate_single_failure(machine, candidates[i].failure));
  }
  const auto get_severity = [](const SingleFailure& failure) {
    return std::tuple{failure.unreachable_pairs, -std::round(failure.throughput_GBps * 1e6),
                      failure.diameter};
  };
  std::ranges::stable_sort(analysis.evaluated, std::greater{}, get_severity);
  return analysis;
}

}  // namespace flitwise

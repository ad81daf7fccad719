#include "flitwise/study/p2p/p2p.hpp"

#include <algorithm>
#include <cstdint>
#include <map>
#include <ranges>
#include <utility>

#include "flitwise/workload/transfer/copy.hpp"
#include "flitwise/workload/transfer/relay.hpp"
#include "flitwise/workload/workload.hpp"

namespace flitwise {
namespace {

/// Limits on the row and column counts of the default matrix, which keep the output readable.
constexpr std::size_t max_p2p_source_count = 160;
constexpr std::size_t max_p2p_destination_count = 1024;
constexpr Bytes p2p_latency_size = 4;

/// Computes a canonical encoding of all parameters that affect the copies of a pair, with nodes and
/// links relabelled in order of first occurrence. Pairs with equal fingerprints have equal metrics.
class PairFingerprinter {
 public:
  explicit PairFingerprinter(const Machine& machine)
      : machine_(machine),
        topology_(machine.topology()),
        node_labels_(topology_.nodes.size()),
        link_labels_(topology_.links.size()) {}

  /// The returned reference is valid until the next call.
  const std::vector<double>& compute_fingerprint(const RelayPath& forward,
                                                 const RelayPath& reverse) {
    fingerprint_.clear();
    first_label_ = next_label_;
    append_path(forward);
    if (!std::ranges::equal(forward.nodes, reverse.nodes | std::views::reverse)) {
      fingerprint_.push_back(path_separator);
      append_path(reverse);
    }
    return fingerprint_;
  }

 private:
  static constexpr double route_terminator = -1;
  static constexpr double path_separator = -2;

  void append_path(const RelayPath& path) {
    const Routes& routes = machine_.routes(path.forwarding);
    for (const auto [source, destination] : path.nodes | std::views::pairwise) {
      append_route(compute_channel_shares(topology_, routes, source, destination));
      append_route(compute_channel_shares(topology_, routes, destination, source));
    }
  }

  void append_route(const std::vector<ChannelShare>& hops) {
    for (const ChannelShare& hop : hops) {
      const LinkId link_id = get_link_id(hop.channel);
      const Link& link = topology_.links[link_id];
      fingerprint_.insert(fingerprint_.end(),
                          {assign_label(link_labels_[link_id]), hop.share,
                           static_cast<double>(link.type), to_ns(link.latency)});
      for (const NodeId node :
           {topology_.get_source(hop.channel), topology_.get_target(hop.channel)}) {
        fingerprint_.push_back(assign_label(node_labels_[node]));
        fingerprint_.push_back(topology_.nodes[node].device);
      }
    }
    fingerprint_.push_back(route_terminator);
  }

  /// Replaces `label` if it is stale, and returns its offset from `first_label_`.
  double assign_label(std::int64_t& label) {
    if (label < first_label_) label = next_label_++;
    return static_cast<double>(label - first_label_);
  }

  const Machine& machine_;
  const Topology& topology_;
  /// Labels below `first_label_` are stale: they belong to earlier pairs.
  std::vector<std::int64_t> node_labels_;
  std::vector<std::int64_t> link_labels_;
  std::int64_t first_label_ = 1;
  std::int64_t next_label_ = 1;
  std::vector<double> fingerprint_;
};

struct CopyPair {
  CopyPlan forward;
  CopyPlan reverse;
};

/// Batches of concurrent copies that run sequentially in one simulation, which amortizes the
/// construction of the fabric.
class CopyBatchSequence {
 public:
  CopyBatchSequence(std::shared_ptr<const Machine> machine, Bytes copy_size)
      : machine_(std::move(machine)), copy_size_(copy_size) {}

  void add_batch(const std::vector<CopyPlan>& plans) {
    const std::size_t previous_offset = batch_offsets_.empty() ? 0 : batch_offsets_.back();
    batch_offsets_.push_back(workload_->size());
    for (const CopyPlan& plan : plans) {
      const std::size_t copy_index =
          workload_->add({"copy", "copy", make_copy(*machine_, plan, copy_size_)});
      for (std::size_t i = previous_offset; i < batch_offsets_.back(); ++i) {
        workload_->order(i, copy_index);
      }
    }
  }

  RunResult run_batches(Fidelity fidelity, const ProgressHook& progress) const {
    Scenario scenario{machine_, {.fidelity = fidelity}, workload_};
    scenario.probe.get_checked_times = [this](const RunResult& run) { return get_durations(run); };
    return simulate(std::move(scenario), progress);
  }

  /// Returns the duration of each batch in `run`, or zero for a batch that did not complete.
  std::vector<Time> get_durations(const RunResult& run) const {
    std::vector<std::size_t> offsets = batch_offsets_;
    offsets.push_back(run.ops.size());
    std::vector<Time> durations;
    for (const auto [begin_index, end_index] : offsets | std::views::pairwise) {
      Time end_time{};
      for (std::size_t i = begin_index; i < end_index; ++i) {
        end_time = std::max(end_time, run.ops[i].end.value_or(never));
      }
      durations.push_back(
          end_time == never ? Time{} : end_time - run.ops[begin_index].start.value_or(end_time));
    }
    return durations;
  }

 private:
  std::shared_ptr<const Machine> machine_;
  Bytes copy_size_;
  std::shared_ptr<Workload> workload_ = std::make_shared<Workload>();
  std::vector<std::size_t> batch_offsets_;  ///< workload index of each batch's first copy
};

/// Also sets the fidelity and the failure of `result`.
std::vector<P2pMetrics> measure_pairs(const std::shared_ptr<const Machine>& machine,
                                      const std::vector<CopyPair>& pairs,
                                      const P2pSettings& settings, const ProgressHook& progress,
                                      P2pResult& result) {
  const Bytes size = settings.size;
  CopyBatchSequence bandwidth_copies(machine, size);
  CopyBatchSequence latency_copies(machine, p2p_latency_size);
  for (const CopyPair& pair : pairs) {
    bandwidth_copies.add_batch({pair.forward});
    bandwidth_copies.add_batch({pair.forward, pair.reverse});
    latency_copies.add_batch({pair.forward});
  }
  const RunResult bandwidth_run = bandwidth_copies.run_batches(settings.fidelity, progress);
  // A latency copy is one packet, so no shortcut would save time.
  const RunResult latency_run = latency_copies.run_batches(
      settings.fidelity == Fidelity::automatic ? Fidelity::packet : settings.fidelity, {});
  result.fidelity = bandwidth_run.fidelity;
  result.fidelity_choice = bandwidth_run.fidelity_choice;
  result.failure = bandwidth_run.failure.empty() ? latency_run.failure : bandwidth_run.failure;
  const std::vector<Time> durations = bandwidth_copies.get_durations(bandwidth_run);
  const std::vector<Time> latencies = latency_copies.get_durations(latency_run);

  std::vector<P2pMetrics> metrics;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    Time launch_overhead{};
    for (const CopyLeg& leg : pairs[i].forward.legs) launch_overhead += leg.launch_latency;
    metrics.push_back({compute_GBps(size, durations[2 * i]),
                       compute_GBps(2 * size, durations[2 * i + 1]), latencies[i],
                       std::max(latencies[i] - launch_overhead, Time{})});
  }
  return metrics;
}

/// Returns up to `max_per_kind` GPUs and up to `max_per_kind` CPUs, half from the start of each
/// node list (rounded up) and half from its end.
std::vector<NodeId> sample_copy_endpoints(const Topology& topology, std::size_t max_per_kind) {
  std::vector<NodeId> endpoints;
  for (const auto* nodes : {&topology.gpus, &topology.cpus}) {
    for (std::size_t i = 0; i < nodes->size(); ++i) {
      if (2 * i < max_per_kind || 2 * (nodes->size() - i) <= max_per_kind) {
        endpoints.push_back((*nodes)[i]);
      }
    }
  }
  return endpoints;
}

/// Sets `settings.from` and `settings.to` if they are empty. Returns true if a default omits a
/// node.
bool set_default_endpoints(const Topology& topology, P2pSettings& settings) {
  const std::size_t endpoint_count = topology.gpus.size() + topology.cpus.size();
  const bool is_full_matrix = settings.from.empty() && settings.to.empty();
  bool is_sampled = false;
  const auto set_default = [&](std::vector<NodeId>& endpoints, std::size_t max_per_kind) {
    if (!endpoints.empty()) return;
    endpoints = sample_copy_endpoints(topology, max_per_kind);
    is_sampled |= endpoints.size() < endpoint_count;
  };
  set_default(settings.from, is_full_matrix && endpoint_count > max_p2p_source_count
                                 ? 1
                                 : max_p2p_destination_count);
  set_default(settings.to, max_p2p_destination_count);
  return is_sampled;
}

}  // namespace

P2pResult measure_p2p(const std::shared_ptr<const Machine>& machine, const P2pSettings& settings,
                      const ProgressHook& progress) {
  const Topology& topology = machine->topology();
  P2pSettings resolved = settings;
  P2pResult result{.sampled = set_default_endpoints(topology, resolved)};

  PairFingerprinter fingerprinter(*machine);
  std::map<std::vector<double>, std::size_t> class_by_fingerprint;
  std::vector<CopyPair> representatives;  // one per equivalence class
  std::vector<std::size_t> class_by_row;
  for (const NodeId source : resolved.from) {
    for (const NodeId destination : resolved.to) {
      if (source == destination || !can_copy_between(topology, source, destination)) continue;
      RelayPath forward = machine->find_relay_path(source, destination, Relay::none);
      RelayPath reverse = machine->find_relay_path(destination, source, Relay::none);
      if (forward.nodes.empty() || reverse.nodes.empty()) continue;
      forward = add_host_staging(*machine, forward);
      reverse = add_host_staging(*machine, reverse);
      result.rows.push_back({source, destination, describe_relay_path(*machine, forward)});
      const auto [entry, is_inserted] = class_by_fingerprint.try_emplace(
          fingerprinter.compute_fingerprint(forward, reverse), class_by_fingerprint.size());
      class_by_row.push_back(entry->second);
      if (!is_inserted) continue;
      representatives.push_back({plan_copy(*machine, forward, settings.copy_method),
                                 plan_copy(*machine, reverse, settings.copy_method)});
    }
  }
  if (representatives.empty()) return result;

  result.simulated_pair_count = representatives.size();
  const std::vector<P2pMetrics> metrics =
      measure_pairs(machine, representatives, settings, progress, result);
  for (auto&& [row, class_index] : std::views::zip(result.rows, class_by_row)) {
    row.metrics = metrics[class_index];
  }
  return result;
}

}  // namespace flitwise

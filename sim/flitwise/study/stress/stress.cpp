#include "flitwise/study/stress/stress.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <format>
#include <ranges>
#include <set>
#include <utility>

#include "flitwise/fabric/channel_params.hpp"
#include "flitwise/fabric/flow/channel_model.hpp"
#include "flitwise/study/all_pairs.hpp"
#include "flitwise/study/fault_reader.hpp"
#include "flitwise/study/stress/ber_points.hpp"
#include "flitwise/study/stress/corruption_estimator.hpp"
#include "flitwise/study/stress/verdict.hpp"

namespace flitwise {
namespace {

constexpr Bytes min_stress_size = 16 << 20;
constexpr Bytes max_stress_size = 512 << 20;

/// Returns the first `max_gpu_count` GPUs, plus each endpoint of `plan.link` that is a GPU or CPU.
std::vector<NodeId> select_stress_writers(const StressPlan& plan, const Machine& machine) {
  constexpr std::size_t max_gpu_count = 8;
  const Topology& topology = machine.topology();
  std::vector<NodeId> writers = topology.gpus;
  writers.resize(std::min(writers.size(), max_gpu_count));
  for (const NodeId endpoint : plan.link ? machine.nodes(*plan.link) : std::vector<NodeId>{}) {
    const NodeKind kind = topology.get_device(endpoint).kind;
    const bool can_write = kind == NodeKind::gpu || kind == NodeKind::cpu;
    if (can_write && !std::ranges::contains(writers, endpoint)) writers.push_back(endpoint);
  }
  if (writers.size() < 2) {
    plan.input.fail(std::format(
        "the default workload requires at least 2 GPUs, found {}; specify a scenario or --link",
        topology.gpus.size()));
  }
  return writers;
}

/// A degraded link's backlog fills the upstream buffers before back-pressure reaches the senders,
/// and drains after the senders finish. Returns a multiple of the buffer capacity that `run` used,
/// so that the drain time is a small fraction of the run time.
Bytes compute_stress_size(const Topology& topology, const RunResult& run) {
  constexpr Bytes buffer_multiple = 32;
  Bytes buffer_capacity = 0;
  for (ChannelId channel = 0; channel < topology.get_channel_count(); ++channel) {
    if (run.fabric.channels[channel].payload_bytes == 0) continue;
    buffer_capacity += ChannelParams(topology, channel).receive_buffer_bytes;
  }
  return std::clamp(buffer_multiple * buffer_capacity, min_stress_size, max_stress_size);
}

/// The runs at one BER.
struct BerPointRuns {
  std::vector<RunSummary> summaries;  ///< indexed by seed offset
  std::set<LinkId> corrupting_links;
};

class StressTest {
 public:
  StressTest(const StressPlan& plan, Runner& runner) : plan_(plan), runner_(runner) {
    if (is_stress_scenario(plan.input)) {
      if (plan.size) {
        plan.size->fail("applies only to a topology; set the sizes in the scenario's `workload`");
      }
      result_.scenario = plan.input;
      result_.machine = read_machine(get_scenario_topology(plan.input));
    } else {
      result_.machine = read_machine(plan.input);
      set_workload(select_stress_writers(plan, *result_.machine));
    }
    if (get_topology().links.empty()) {
      plan.input.fail("the topology has no links; a stress test requires at least 1");
    }
  }

  StressResult run_test() {
    select_fidelity();
    const LinkId link = select_link();
    if (!plan_.all_links) result_.link = link;
    if (result_.link && !result_.writers.empty()) adapt_workload_to_link(link);
    reference_run_ = run_error_free_baseline();
    collect_used_link_types();
    error_free_runs_ = run_ber_points({0.0}, "error-free runs").front();
    result_.error_free = summarize_seeds(error_free_runs_.summaries);
    result_.error_free_corrupting_links = error_free_runs_.corrupting_links;
    result_.min_mttc_years = plan_.min_mttc_years;

    const std::vector<LinkId> stressed_links = list_used_stressed_links();
    const CorruptionEstimator estimator(get_topology(), stressed_links);
    if (result_.error_free.failed_run_count == 0 && !stressed_links.empty()) {
      const std::vector<double> bers = select_ber_points(plan_, get_topology(), link);
      const std::vector<BerPointRuns> points = run_ber_points(bers, "runs");
      for (const auto& [ber, runs] : std::views::zip(bers, points)) {
        result_.rows.push_back(make_row(ber, runs, estimator));
      }
      if (result_.link) result_.without_link = run_without_link();
    }
    set_stress_verdict(result_, estimator.find_max_ber(plan_.min_mttc_years), [&](double ber) {
      return make_row(ber, run_ber_points({ber}, "bisection runs").front(), estimator);
    });
    if (const auto ber = find_advised_ber()) {
      result_.corruption_estimate = {*ber, estimator.compute_undetected_per_second(*ber)};
    }
    return result_;
  }

 private:
  const Topology& get_topology() const { return result_.machine->topology(); }

  /// All runs share one fidelity, because each slowdown is the ratio of two of them. The sweep
  /// measures the effect of bit errors, so `Fidelity::automatic` never finds them negligible.
  void select_fidelity() {
    result_.fidelity = plan_.fidelity.value_or(
        result_.scenario.find("fidelity").transform(read_fidelity).value_or(Fidelity::automatic));
    if (result_.fidelity != Fidelity::automatic) return;
    result_.fidelity_choice = {FidelityChoice::Reason::errors};
    result_.fidelity = result_.fidelity_choice.get_selected_fidelity();
  }

  void set_workload(const std::vector<NodeId>& writers, Bytes default_size = min_stress_size) {
    result_.writers.clear();
    for (const NodeId node : writers) result_.writers.push_back(get_topology().nodes[node].name);
    result_.size = plan_.size ? plan_.size->size() : default_size;
    result_.scenario =
        Value::of_map({{"topology", plan_.input},
                       {"workload", make_all_pairs_workload(result_.writers, result_.size)}});
  }

  /// Selects the writers and the size. For a GPU-to-switch `link`, one peer saturates the GPU's
  /// links with far fewer packets than all pairs do.
  void adapt_workload_to_link(LinkId link) {
    const Topology& topology = get_topology();
    std::vector<NodeId> writers = select_stress_writers(plan_, *result_.machine);
    for (const ChannelId channel : {2 * link, 2 * link + 1}) {
      const NodeId source = topology.get_source(channel);
      const NodeId target = topology.get_target(channel);
      if (topology.get_kind(source) != NodeKind::gpu) continue;
      if (topology.get_kind(target) != NodeKind::network_switch) continue;
      const auto peer = std::ranges::find_if(
          writers, [&](NodeId writer) { return writer != source && is_adjacent(writer, target); });
      if (peer != writers.end() && !has_gpu_neighbour(source)) writers = {source, *peer};
    }
    set_workload(writers);
    if (!plan_.size)
      set_workload(writers, compute_stress_size(topology, run_error_free_baseline()));
  }

  bool is_adjacent(NodeId first, NodeId second) const {
    return std::ranges::any_of(get_topology().links, [&](const Link& link) {
      return std::minmax(link.ends[0], link.ends[1]) == std::minmax(first, second);
    });
  }

  bool has_gpu_neighbour(NodeId gpu) const {
    const Topology& topology = get_topology();
    return std::ranges::any_of(topology.links, [&](const Link& link) {
      return std::ranges::contains(link.ends, gpu) &&
             topology.get_kind(link.ends[0]) == topology.get_kind(link.ends[1]);
    });
  }

  bool is_link_used(LinkId link) const {
    const std::vector<ChannelReport>& channels = reference_run_.fabric.channels;
    return channels[2 * link].packets + channels[2 * link + 1].packets > 0;
  }

  std::vector<LinkId> list_used_stressed_links() const {
    std::vector<LinkId> links;
    for (LinkId link = 0; link < get_topology().links.size(); ++link) {
      if (link == result_.link.value_or(link) && is_link_used(link)) links.push_back(link);
    }
    return links;
  }

  void collect_used_link_types() {
    const Topology& topology = get_topology();
    std::set<std::uint32_t> types;
    for (LinkId link = 0; link < topology.links.size(); ++link) {
      if (is_link_used(link)) types.insert(topology.links[link].type);
    }
    for (const std::uint32_t type : types) {
      result_.link_types_in_use.push_back(topology.link_types[type]);
    }
  }

  Scenario make_scenario(std::size_t seed_offset) const {
    Scenario scenario = read_scenario(result_.scenario, result_.machine);
    scenario.settings.seed += seed_offset;
    scenario.settings.fidelity = result_.fidelity;
    return scenario;
  }

  /// Applies `ber` to `result_.link`, or to all links if that is unset.
  RunResult run_at_ber(double ber, std::size_t seed_offset) const {
    Scenario scenario = make_scenario(seed_offset);
    ErrorRule rule{.model = {.ber = ber}};
    if (result_.link) rule.channels = {2 * *result_.link, 2 * *result_.link + 1};
    scenario.settings.errors.push_back(rule);
    return runner_.run_scenario(std::move(scenario));
  }

  RunResult run_error_free_baseline() const { return run_at_ber(0, 0); }

  LinkId select_link() const {
    if (plan_.link) return read_links_between(*plan_.link, *result_.machine).front();
    const auto channels = run_error_free_baseline().fabric.channels;
    const double max_utilization =
        std::ranges::max(channels, {}, &ChannelReport::utilization).utilization;
    // Symmetric links differ by one or two packets; the 1% tolerance treats them as tied.
    const auto busiest = std::ranges::find_if(channels, [&](const ChannelReport& channel) {
      return channel.utilization >= 0.99 * max_utilization;
    });
    return get_link_id(static_cast<ChannelId>(busiest - channels.begin()));
  }

  /// Returns one element per element of `bers`.
  std::vector<BerPointRuns> run_ber_points(const std::vector<double>& bers,
                                           const std::string& progress_label) {
    const auto seed_count = static_cast<std::size_t>(plan_.seed_count);
    std::vector<BerPointRuns> points(bers.size(), {std::vector<RunSummary>(seed_count)});
    std::vector<std::set<LinkId>> corrupting_links(bers.size() * seed_count);
    runner_.run_jobs(corrupting_links.size(), progress_label, [&](std::size_t i) {
      const RunResult run = run_at_ber(bers[i / seed_count], i % seed_count);
      points[i / seed_count].summaries[i % seed_count] = summarize_run(run);
      for (ChannelId channel = 0; channel < run.fabric.channels.size(); ++channel) {
        if (run.fabric.channels[channel].undetected_errors == 0) continue;
        corrupting_links[i].insert(get_link_id(channel));
      }
    });
    for (std::size_t i = 0; i < corrupting_links.size(); ++i) {
      points[i / seed_count].corrupting_links.merge(corrupting_links[i]);
    }
    return points;
  }

  StressRow make_row(double ber, const BerPointRuns& runs,
                     const CorruptionEstimator& estimator) const {
    std::int64_t undetected_error_count = 0;
    std::vector<double> slowdowns;
    std::vector<double> replay_rates;
    for (const auto& [run, error_free_run] :
         std::views::zip(runs.summaries, error_free_runs_.summaries)) {
      undetected_error_count += std::llround(run.metrics[Metric::undetected_errors]);
      slowdowns.push_back(error_free_run.metrics[Metric::goodput_GBps] /
                          run.metrics[Metric::goodput_GBps]);
      replay_rates.push_back(run.metrics[Metric::replays] / run.metrics[Metric::time_ns] * 1e9);
    }
    return {ber,
            summarize_seeds(runs.summaries),
            compute_sample_mean(slowdowns),
            compute_sample_mean(replay_rates),
            get_mean_goodput_GBps(result_.error_free) * compute_closed_form_goodput_ratio(ber),
            undetected_error_count,
            runs.corrupting_links,
            estimator.compute_undetected_per_second(ber)};
  }

  /// Returns the predicted goodput at `ber` relative to the error-free goodput. A channel limits
  /// the run once its go-back-N efficiency falls below its error-free utilization.
  double compute_closed_form_goodput_ratio(double ber) const {
    const Topology& topology = get_topology();
    double ratio = 1;
    for (ChannelId channel = 0; channel < topology.get_channel_count(); ++channel) {
      const ChannelReport& report = reference_run_.fabric.channels[channel];
      const LinkId link = get_link_id(channel);
      if (report.packets == 0 || link != result_.link.value_or(link)) continue;
      const auto payload = static_cast<std::int32_t>(report.payload_bytes / report.packets);
      const flow::PacketCost cost =
          flow::ChannelModel({topology, channel}, std::array{ErrorModel{.ber = ber}}, {})
              .get_packet_cost(
                  {payload > 0 ? PacketKind::write : PacketKind::read_request, payload});
      ratio = std::min(ratio, cost.wire_ps / cost.get_total_ps() / report.utilization);
    }
    return ratio;
  }

  SeedSummary run_without_link() {
    std::vector<RunSummary> runs(plan_.seed_count);
    runner_.run_jobs(runs.size(), "runs without the link", [&](std::size_t seed_offset) {
      Scenario scenario = make_scenario(seed_offset);
      std::vector<Fault>& faults = scenario.settings.faults;
      for (Fault& fault : faults) std::erase(fault.links, *result_.link);
      faults.insert(faults.begin(), {.action = Fault::Action::fail, .links = {*result_.link}});
      runs[seed_offset] = summarize_run(runner_.run_scenario(std::move(scenario)));
    });
    return summarize_seeds(runs);
  }

  std::optional<double> find_advised_ber() const {
    using enum StressResult::Verdict;
    if (result_.verdict == below_range) return result_.rows.front().ber;
    if (result_.verdict == above_range || result_.verdict == required) {
      return result_.rows.back().ber;
    }
    return result_.break_even_ber;
  }

  const StressPlan& plan_;
  Runner& runner_;
  StressResult result_;
  RunResult reference_run_;  ///< error-free run with the first seed
  BerPointRuns error_free_runs_;
};

}  // namespace

bool is_stress_scenario(const Value& input) {
  return input.is_map() && (input.find("workload") || input.find("topology"));
}

StressResult run_stress_test(const StressPlan& plan, Runner& runner) {
  return StressTest(plan, runner).run_test();
}

}  // namespace flitwise

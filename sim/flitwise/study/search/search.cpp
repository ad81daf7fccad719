#include "flitwise/study/search/search.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <iterator>
#include <limits>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <tuple>
#include <utility>

#include "flitwise/study/search/baselines.hpp"
#include "flitwise/study/search/enumeration.hpp"
#include "flitwise/study/search/local_search.hpp"
#include "flitwise/study/search/packet_run_scheduler.hpp"

namespace flitwise {
namespace {

constexpr std::size_t max_torus_baseline_count = 4;
/// Generated graphs that are simulated at flow fidelity in addition to the finalist count.
constexpr std::size_t extra_flow_candidate_count = 30;

struct ScoredGraph {
  NamedGraph named_graph;
  LoadEstimate estimate;
};

/// The trials of a set of graphs. Both vectors have one element per graph and routing algorithm.
struct TrialSet {
  std::vector<SearchTrial> trials;
  std::vector<SearchCandidate> candidates;
};

/// Identifies the degree sequence of a generated graph.
std::pair<int, std::size_t> get_node_and_link_count(const ScoredGraph& graph) {
  return {graph.named_graph.graph.node_count, graph.named_graph.graph.links.size()};
}

/// Returns the `max_count` lowest-scoring elements of `graphs`, in ascending order of score.
std::vector<ScoredGraph> select_best_graphs(std::vector<ScoredGraph> graphs,
                                            std::size_t max_count) {
  std::ranges::stable_sort(graphs, {},
                           [](const ScoredGraph& graph) { return graph.estimate.score; });
  graphs.resize(std::min(graphs.size(), max_count));
  return graphs;
}

/// Sorts `graphs` by score, and keeps the first graph of each score.
std::vector<ScoredGraph> deduplicate_graphs(std::vector<ScoredGraph> graphs) {
  const std::size_t graph_count = graphs.size();
  graphs = select_best_graphs(std::move(graphs), graph_count);
  const auto duplicates = std::ranges::unique(
      graphs, are_scores_equal, [](const ScoredGraph& graph) { return graph.estimate.score; });
  graphs.erase(duplicates.begin(), duplicates.end());
  return graphs;
}

/// Returns the first `count` of `sorted_graphs`, and the first of each other degree sequence whose
/// score is competitive. The score ignores back-pressure, which differs between degree sequences.
std::vector<ScoredGraph> select_flow_candidates(const std::vector<ScoredGraph>& sorted_graphs,
                                                std::size_t count) {
  constexpr double max_score_ratio = 2;
  std::vector<ScoredGraph> graphs;
  std::set<std::pair<int, std::size_t>> sequences;
  for (const ScoredGraph& graph : sorted_graphs) {
    const bool is_new_sequence = sequences.insert(get_node_and_link_count(graph)).second;
    const bool is_competitive =
        graph.estimate.score < max_score_ratio * sorted_graphs.front().estimate.score;
    if (graphs.size() < count || (is_new_sequence && is_competitive)) graphs.push_back(graph);
  }
  return graphs;
}

class TopologySearch {
 public:
  TopologySearch(const SearchPlan& plan, Runner& runner) : plan_(plan), runner_(runner) {
    measure_traffic_matrix();
  }

  SearchResult run_search() {
    for (const ScoredGraph& machine : deduplicate_graphs(
             score_graphs(list_machine_baselines(plan_.gpu_count, plan_.ports_per_gpu)))) {
      add_baseline({machine});
    }
    add_baseline(
        select_best_graphs(score_graphs(list_torus_baselines(plan_.gpu_count, plan_.ports_per_gpu)),
                           max_torus_baseline_count));
    const std::vector<ScoredGraph> graphs = select_flow_candidates(
        deduplicate_graphs(score_graphs(generate_graphs())), get_flow_candidate_count());
    if (!graphs.empty()) {
      simulate_graphs(graphs, plan_.finalist_count, compute_packet_run_limit(graphs.front()));
    }
    if (all_trials_.trials.empty()) {
      throw InputError(plan_.scenario.get_location(),
                       std::format("no connected topology exists for `gpus` = {} and `ports` = {}; "
                                   "increase `ports` or add `switches`",
                                   plan_.gpu_count, plan_.ports_per_gpu));
    }
    select_finalists();
    return std::move(result_);
  }

 private:
  std::size_t get_flow_candidate_count() const {
    return plan_.finalist_count + extra_flow_candidate_count;
  }

  /// The score assumes that traffic is split over all shortest paths. Only `adaptive` splits it
  /// among GPUs, but it also spreads back-pressure further, so neither algorithm is always faster.
  std::vector<std::string> list_routing_algorithms(const CandidateGraph& graph) const {
    if (plan_.routing_algorithm) return {*plan_.routing_algorithm};
    if (graph.is_sorted_by_dimension) return {"dimension-order", "minimal", "adaptive"};
    return {"minimal", "adaptive"};
  }

  RunResult simulate_topology(const Value& topology, Fidelity fidelity) const {
    Scenario scenario = read_scenario(plan_.scenario.with("topology", topology));
    scenario.settings.fidelity = fidelity;
    return runner_.run_scenario(std::move(scenario));
  }

  /// On a full mesh every route has one hop, so the channels' payload counters are the traffic
  /// matrix.
  void measure_traffic_matrix() {
    NamedGraph full_mesh{"full mesh", {plan_.gpu_count, plan_.gpu_count}};
    for (int first = 0; first < plan_.gpu_count; ++first) {
      for (int second = 0; second < first; ++second)
        full_mesh.graph.links.push_back({first, second});
    }
    const RunResult run = simulate_topology(
        make_topology_definition(full_mesh.graph, plan_.hardware, full_mesh.name,
                                 list_routing_algorithms(full_mesh.graph).front()),
        Fidelity::flow);
    if (run.fabric.bytes_sent == 0) {
      plan_.scenario.at("workload")
          .fail("transfers 0 bytes between GPUs; add an operation that uses the fabric");
    }
    const Topology& topology = run.machine->topology();
    traffic_.bytes.assign(plan_.gpu_count, std::vector<double>(plan_.gpu_count));
    for (ChannelId channel = 0; channel < topology.get_channel_count(); ++channel) {
      traffic_.bytes[topology.get_target(channel)][topology.get_source(channel)] =
          static_cast<double>(run.fabric.channels[channel].payload_bytes);
    }
  }

  /// Enumerates each degree sequence, and falls back to simulated annealing for the sequences that
  /// exceed the enumeration limits.
  std::vector<NamedGraph> generate_graphs() {
    constexpr std::int64_t max_enumeration_steps = 40'000'000;
    const std::vector<DegreeSequence> sequences = plan_.list_degree_sequences();
    std::vector<std::optional<std::vector<CandidateGraph>>> enumerations(sequences.size());
    runner_.run_jobs(sequences.size(), "degree sequences enumerated", [&](std::size_t i) {
      enumerations[i] = enumerate_graphs(sequences[i], max_enumeration_steps);
    });
    std::vector<NamedGraph> graphs;
    std::vector<DegreeSequence> oversized_sequences;
    for (auto&& [sequence, enumeration] : std::views::zip(sequences, enumerations)) {
      if (!enumeration) {
        oversized_sequences.push_back(sequence);
        continue;
      }
      for (CandidateGraph& graph : *enumeration) graphs.push_back({"candidate", std::move(graph)});
    }
    result_.exhaustive = oversized_sequences.empty();
    result_.scored_graph_count = std::ssize(graphs);
    if (!traffic_.is_uniform()) {
      runner_.run_jobs(graphs.size(), "GPU placements optimized", [&](std::size_t i) {
        LoadEstimator estimator(traffic_);
        optimize_gpu_placement(graphs[i].graph, estimator);
      });
    }
    if (!oversized_sequences.empty()) append_annealed_graphs(oversized_sequences, graphs);
    return graphs;
  }

  void append_annealed_graphs(const std::vector<DegreeSequence>& sequences,
                              std::vector<NamedGraph>& graphs) {
    const std::size_t chain_count =
        sequences.size() * std::max<std::size_t>(1, 32 / sequences.size());
    // Scoring a graph visits every port once per destination GPU.
    const double visits_per_step =
        static_cast<double>(plan_.gpu_count) * plan_.gpu_count * plan_.ports_per_gpu;
    const auto step_count =
        std::llround(plan_.effort * std::min(12'000.0, 1.2e8 / visits_per_step)) + 1;
    std::vector<GraphArchive> archives(chain_count);
    runner_.run_jobs(chain_count, "annealing chains", [&](std::size_t i) {
      archives[i] = anneal_graphs(sequences[i % sequences.size()], traffic_, step_count,
                                  get_flow_candidate_count(),
                                  RandomStream(plan_.seed, std::format("search {}", i)));
    });
    // Chains can converge to the same optimum, so each contributes its best graphs that are new.
    // The limit per chain prevents the neighbours of one optimum from displacing all others.
    GraphArchive selection;
    for (const GraphArchive& archive : archives) {
      const std::size_t max_size = selection.size() + plan_.finalist_count;
      for (const auto& [score, graph] : archive) {
        if (selection.size() < max_size && try_archive_graph(selection, score, graph)) {
          graphs.push_back({"candidate", graph});
        }
      }
    }
    result_.scored_graph_count += step_count * static_cast<std::int64_t>(chain_count);
  }

  /// Omits disconnected graphs.
  std::vector<ScoredGraph> score_graphs(std::vector<NamedGraph> graphs) const {
    LoadEstimator estimator(traffic_);
    std::vector<ScoredGraph> scored_graphs;
    for (NamedGraph& named_graph : graphs) {
      const LoadEstimate estimate = estimator.estimate_load(named_graph.graph);
      if (std::isfinite(estimate.score))
        scored_graphs.push_back({std::move(named_graph), estimate});
    }
    return scored_graphs;
  }

  /// Flow fidelity does not model back-pressure, so graphs that tie at flow fidelity can differ
  /// widely at packet fidelity. Returns the number of runs of `sample` that fit a fixed budget of
  /// byte-hops, scaled by `plan_.effort`, and at least one per finalist and routing algorithm.
  std::size_t compute_packet_run_limit(const ScoredGraph& sample) const {
    constexpr double byte_hop_budget = 8e9;
    const auto channel_count = 2 * static_cast<double>(sample.named_graph.graph.links.size());
    const double run_count =
        plan_.effort * byte_hop_budget / (sample.estimate.mean_load * channel_count);
    return std::max<std::size_t>(
        plan_.finalist_count * list_routing_algorithms(sample.named_graph.graph).size(),
        std::llround(std::min(run_count, 1e6)));
  }

  /// Adds the fastest of `graphs` to the baselines.
  void add_baseline(const std::vector<ScoredGraph>& graphs) {
    if (graphs.empty()) return;
    result_.baselines.push_back(
        simulate_graphs(graphs, 1, std::numeric_limits<std::size_t>::max()));
  }

  /// Simulates `graphs` at flow fidelity, then searches for the `graph_count` fastest in at most
  /// `max_run_count` packet-fidelity runs. Adds the trials to `all_trials_`; returns the fastest.
  SearchCandidate simulate_graphs(const std::vector<ScoredGraph>& graphs, std::size_t graph_count,
                                  std::size_t max_run_count) {
    // A constant, so that the result does not depend on the thread count.
    constexpr std::size_t max_batch_size = 8;
    TrialSet set = simulate_at_flow_fidelity(graphs);
    for (std::size_t remaining_run_count = max_run_count;;) {
      const std::vector<std::size_t> batch = select_packet_batch(
          set.trials, graph_count, std::min(max_batch_size, remaining_run_count));
      if (batch.empty()) break;
      runner_.run_jobs(batch.size(), "confirmation runs", [&](std::size_t i) {
        SearchCandidate& candidate = set.candidates[batch[i]];
        confirm_candidate(candidate);
        set.trials[batch[i]].packet_time = compute_time_per_byte(candidate.confirmed_run);
      });
      remaining_run_count -= batch.size();
      result_.packet_run_count += batch.size();
    }
    all_trials_.trials.append_range(set.trials);
    all_trials_.candidates.append_range(set.candidates);
    return set.candidates[rank_distinct_graphs(set.trials).front()];
  }

  TrialSet simulate_at_flow_fidelity(const std::vector<ScoredGraph>& graphs) {
    TrialSet set;
    std::vector<double> mean_loads;
    // Generated graphs share one name, so each baseline has groups of its own.
    std::map<std::tuple<std::string, std::pair<int, std::size_t>, std::string>, std::size_t> groups;
    for (const ScoredGraph& scored_graph : graphs) {
      const auto& [name, graph] = scored_graph.named_graph;
      for (const std::string& routing : list_routing_algorithms(graph)) {
        const auto group = groups.try_emplace(
            {name, get_node_and_link_count(scored_graph), routing}, groups.size());
        set.trials.push_back({scored_graph.estimate.score, group.first->second});
        set.candidates.push_back(
            {.name = name,
             .topology = make_topology_definition(graph, plan_.hardware, name, routing),
             .routing_algorithm = routing,
             .switch_count = graph.node_count - plan_.gpu_count,
             .diameter = scored_graph.estimate.diameter});
        mean_loads.push_back(scored_graph.estimate.mean_load);
      }
    }
    runner_.run_jobs(set.trials.size(), "flow-fidelity runs", [&](std::size_t i) {
      SearchCandidate& candidate = set.candidates[i];
      const RunResult run = simulate_topology(candidate.topology, Fidelity::flow);
      candidate.flow_run = summarize_run(run);
      set.trials[i].flow_time = compute_time_per_byte(candidate.flow_run);
      const Protocol& protocol = run.machine->topology().get_protocol(0);
      const double flit_count = mean_loads[i] / protocol.max_payload *
                                protocol.get_mean_flits({PacketKind::write, protocol.max_payload});
      candidate.balanced_load_time =
          from_seconds(flit_count * protocol.flit_bytes / protocol.get_bytes_per_second());
    });
    result_.flow_run_count += set.trials.size();
    return set;
  }

  void confirm_candidate(SearchCandidate& candidate) const {
    const RunResult run = simulate_topology(candidate.topology, plan_.fidelity);
    candidate.topology = get_scenario_topology(run.definition);
    candidate.machine = run.machine;
    candidate.confirmed_run = summarize_run(run);
    std::ranges::transform(run.fabric.channels, std::back_inserter(candidate.channel_utilization),
                           &ChannelReport::utilization);
  }

  /// Selects the fastest distinct graphs that are within `max_finalist_slowdown` of every baseline.
  /// The fastest graph is always selected, and the others only if their runs completed.
  void select_finalists() {
    double max_time = std::numeric_limits<double>::max();
    for (const SearchCandidate& baseline : result_.baselines) {
      max_time =
          std::min(max_time, max_finalist_slowdown * compute_time_per_byte(baseline.confirmed_run));
    }
    for (const std::size_t i :
         rank_distinct_graphs(all_trials_.trials) | std::views::take(plan_.finalist_count)) {
      if (!result_.finalists.empty() && all_trials_.trials[i].packet_time > max_time) {
        ++result_.omitted_finalist_count;
        continue;
      }
      SearchCandidate& finalist = result_.finalists.emplace_back(all_trials_.candidates[i]);
      finalist.name = std::format("finalist-{}", result_.finalists.size());
      finalist.topology = finalist.topology.with("name", Value::of_text(finalist.name));
      finalist.machine = read_machine(finalist.topology);
    }
  }

  const SearchPlan& plan_;
  Runner& runner_;
  TrafficMatrix traffic_;
  TrialSet all_trials_;  ///< of the baselines, then of the generated graphs
  SearchResult result_;
};

}  // namespace

double SearchCandidate::get_speedup_over(const SearchCandidate& baseline) const {
  return compute_time_per_byte(baseline.confirmed_run) / compute_time_per_byte(confirmed_run);
}

SearchResult search_topologies(const SearchPlan& plan, Runner& runner) {
  return TopologySearch(plan, runner).run_search();
}

}  // namespace flitwise

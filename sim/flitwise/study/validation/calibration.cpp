#include "flitwise/study/validation/calibration.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <format>
#include <map>
#include <memory>
#include <ranges>
#include <utility>

#include "flitwise/collective/bound.hpp"
#include "flitwise/study/fidelity/probe.hpp"

namespace flitwise {
namespace {

/// Machines keyed by their number of copies of `CalibrationInput::topology`.
using ClusterCache = std::map<int, std::shared_ptr<const Machine>>;

int infer_node_count(const LoggedRun& run, const Topology& node_topology) {
  const auto compute_required_nodes = [](int count, std::size_t count_per_node) {
    return (count - 1) / std::max(static_cast<int>(count_per_node), 1) + 1;
  };
  // A host has two CPUs, so a larger machine, such as a rack, comprises several hosts.
  return std::max(compute_required_nodes(run.rank_count, node_topology.gpus.size()),
                  compute_required_nodes(run.host_count, node_topology.cpus.size() / 2));
}

CollectiveBenchmark make_bench_for_run(const LoggedRun& run, const CalibrationInput& input,
                                       ClusterCache& clusters) {
  const Topology& topology = clusters.at(1)->topology();
  const bool is_cluster = topology.chassis_count > 1;
  const int node_count = is_cluster ? static_cast<int>(topology.chassis_count)
                                    : input.node_count.value_or(infer_node_count(run, topology));
  const int copy_count = is_cluster ? 1 : node_count;
  const auto gpu_count = copy_count * std::ssize(topology.gpus);
  if (run.rank_count % node_count != 0 || run.rank_count > gpu_count) {
    throw InputError(
        run.location,
        std::format("cannot distribute {} ranks evenly over {} nodes of {} ({} GPUs in "
                    "total); check the topology, or specify --nodes",
                    run.rank_count, node_count, topology.name, gpu_count));
  }
  if (!clusters.contains(copy_count))
    clusters[copy_count] = read_cluster(input.topology, copy_count);
  return make_collective_benchmark(
      clusters[copy_count],
      Value::of_text(std::to_string(run.rank_count / node_count), run.location));
}

/// Tests the peak bandwidth of `run`, because a hardware fault slows every row whereas noise slows
/// only some.
void check_bandwidth_plausibility(const LoggedRun& run, const CollectiveBenchmark& bench) {
  constexpr double min_healthy_fraction = 0.65;
  constexpr Bytes min_bandwidth_bound_size = Bytes{16} << 20;
  double peak_GBps = 0;
  for (const auto& [size, time] : run.rows)
    peak_GBps = std::max(peak_GBps, compute_GBps(size, time));
  const double bus_factor = compute_bus_factor(run.kind, run.rank_count);
  const double bound_GBps = compute_collective_bound(*bench.communicator, run.kind) / 1e9;
  const std::string& machine_name = bench.machine->topology().name;
  if (peak_GBps > bound_GBps) {
    throw InputError(run.location,
                     std::format("peak busbw ({:.1f} GB/s) exceeds the link bandwidth bound of {} "
                                 "({:.1f} GB/s); specify the topology of the measured machine",
                                 peak_GBps * bus_factor, machine_name, bound_GBps * bus_factor));
  }
  const Bytes max_size = std::ranges::max(run.rows, {}, &LoggedRun::Row::size).size;
  const Observation healthy{bench, {.kind = run.kind, .size = max_size, .launch = run.launch}};
  const double expected_GBps = compute_GBps(max_size, healthy.predict_time());
  if (max_size >= min_bandwidth_bound_size && peak_GBps < min_healthy_fraction * expected_GBps) {
    throw InputError(
        run.location,
        std::format("the machine appears faulty: peak busbw ({:.1f} GB/s) is below {:.0f}% of the "
                    "{:.1f} GB/s expected of {} (link bandwidth bound: {:.1f} GB/s). No parameter "
                    "was fitted; check for failed links or traffic routed over PCIe, or specify "
                    "the correct topology",
                    peak_GBps * bus_factor, 100 * min_healthy_fraction, expected_GBps * bus_factor,
                    machine_name, bound_GBps * bus_factor));
  }
}

struct Prediction {
  Time time{};  ///< at `Fidelity::automatic`, which is what `collective` prints
  FidelityChoice fidelity_choice;
  /// The time that the fit's surrogate model predicts, divided by `time`.
  double surrogate_ratio = 1;
};

/// The fit evaluates each row hundreds of times, so it uses flow fidelity with folding.
Observation make_surrogate_observation(Observation observation) {
  observation.spec.fold = true;
  return observation;
}

/// Predicts each of `observations` with `values` applied to its library.
std::vector<Prediction> predict_observations(const std::vector<Observation>& observations,
                                             const std::vector<FittedValue>& values,
                                             Runner& runner) {
  const Value library =
      apply_fitted_values(observations.front().bench.communicator->library.definition, values);
  std::map<const Communicator*, std::shared_ptr<ProbeCache>> probe_caches;
  for (const Observation& observation : observations) {
    probe_caches[observation.bench.communicator.get()] = std::make_shared<ProbeCache>();
  }
  std::vector<Prediction> predictions(observations.size());
  runner.run_jobs(observations.size(), "rows", [&](std::size_t i) {
    const CollectiveBenchmark& bench = observations[i].bench;
    const Observation trial{bench.replace_library(library), observations[i].spec};
    const RunResult run = trial.simulate_collective(
        Fidelity::automatic, probe_caches.at(bench.communicator.get()), runner);
    predictions[i] = {run.time, run.fidelity_choice,
                      to_us(make_surrogate_observation(trial).predict_time()) / to_us(run.time)};
  });
  return predictions;
}

/// Output space mapping: each measured time is multiplied by the surrogate's ratio to the default
/// fidelity, so that the default fidelity, not the surrogate, matches the measurement.
std::vector<FittedValue> fit_corrected_surrogate(const std::vector<Observation>& observations,
                                                 const std::vector<Prediction>& predictions,
                                                 const std::vector<CalibratedRow>& rows,
                                                 Runner& runner) {
  std::vector<Observation> training_set;
  for (const auto& [observation, prediction, row] :
       std::views::zip(observations, predictions, rows)) {
    if (!row.fitted) continue;
    training_set.push_back(make_surrogate_observation(observation));
    training_set.back().measured_time =
        from_seconds(to_seconds(observation.measured_time) * prediction.surrogate_ratio);
  }
  return fit_library(training_set, FitScope::all_parameters, runner);
}

bool has_same_surrogate_ratio(const Prediction& first, const Prediction& second) {
  constexpr double tolerance = 0.02;
  return std::abs(first.surrogate_ratio / second.surrogate_ratio - 1) <= tolerance;
}

}  // namespace

Calibration calibrate_library(const CalibrationInput& input, Runner& runner) {
  ClusterCache clusters{{1, read_machine(input.topology)}};
  Calibration result;
  std::vector<Observation> observations;
  for (const auto* runs : {&input.runs, &input.held_out_runs}) {
    const bool is_training_run = runs == &input.runs;
    for (const LoggedRun& run : *runs) {
      const CollectiveBenchmark bench = make_bench_for_run(run, input, clusters);
      if (is_training_run) check_bandwidth_plausibility(run, bench);
      for (std::size_t index = 0; index < run.rows.size(); ++index) {
        const auto [size, time] = run.rows[index];
        // Counting from the end keeps the last row in the training set.
        const bool is_held_out = run.rows.size() > 3 && (run.rows.size() - index) % 3 == 2;
        const bool is_fitted = is_training_run && !is_held_out;
        observations.push_back(
            {bench, {.kind = run.kind, .size = size, .launch = run.launch}, time});
        result.rows.push_back({run.location.file, run.kind, run.rank_count, size, is_fitted, time});
      }
    }
  }
  std::vector<Prediction> predictions = predict_observations(observations, {}, runner);
  for (auto&& [row, prediction] : std::views::zip(result.rows, predictions)) {
    row.original_time = prediction.time;
  }
  // The fitted values can change the surrogate's ratios, and the fit is then repeated.
  constexpr int max_fit_count = 2;
  for (int fit_index = 0; fit_index < max_fit_count; ++fit_index) {
    result.values = fit_corrected_surrogate(observations, predictions, result.rows, runner);
    const std::vector<Prediction> previous_predictions =
        std::exchange(predictions, predict_observations(observations, result.values, runner));
    if (std::ranges::equal(predictions, previous_predictions, has_same_surrogate_ratio)) break;
  }
  for (auto&& [row, prediction] : std::views::zip(result.rows, predictions)) {
    row.fitted_time = prediction.time;
    row.fidelity_choice = prediction.fidelity_choice;
  }
  return result;
}

std::string format_calibrated_topology(const Value& topology,
                                       const std::vector<FittedValue>& values,
                                       const std::string& source) {
  const Value library = apply_fitted_values(topology.find("library").value_or(Value()), values);
  const Value annotated = Value::of_map({{"source", Value::of_text(source)}, {"fitted", library}});
  return topology.with("library", annotated).to_yaml();
}

}  // namespace flitwise

#include "flitwise/study/validation/validation.hpp"

#include <algorithm>
#include <cstddef>
#include <iterator>
#include <ranges>
#include <utility>

#include "flitwise/collective/communicator.hpp"

namespace flitwise {
namespace {

/// Indices into `accuracy_bands`.
enum class BandIndex {
  large_collective,
  medium_collective,
  small_collective,
  multi_node_collective,
  large_copy,
  large_kernel,
  uncategorized,
};

constexpr AccuracyBand accuracy_bands[] = {
    {"collectives from 128 MiB, one node", 0.03, 0.10},
    {"collectives of 16 to 64 MiB", 0.12},
    {"smaller collectives, launch mode given", 0.25},
    {"collectives from 128 MiB, several nodes or a rack", 0.10},
    {"copies from 32 MiB", 0.03},
    {"GEMMs from 4096 cubed, and memory streams", 0.08},
    {"smaller copies and GEMMs, and launch mode unknown"},
};

BandIndex classify_case(const MeasuredCase& measured, int rank_count) {
  using enum BandIndex;
  constexpr Bytes MiB = 1 << 20;
  constexpr int max_ranks_per_node = 16;
  if (measured.op == "copy") return measured.size >= 32 * MiB ? large_copy : uncategorized;
  if (measured.op == "gemm") return measured.size >= Bytes{1} << 36 ? large_kernel : uncategorized;
  if (!measured.is_collective()) return large_kernel;
  if (measured.size >= 128 * MiB) {
    const bool is_multi_node = measured.node_count > 1 || rank_count > max_ranks_per_node;
    return is_multi_node ? multi_node_collective : large_collective;
  }
  if (measured.size >= 16 * MiB) return medium_collective;
  return measured.workload_items.front().find("launch") ? small_collective : uncategorized;
}

/// Returns one bench per element of `cases`; consecutive cases of a series share theirs. `group` is
/// null for a case that is not a collective.
std::vector<CollectiveBenchmark> make_case_benches(const std::vector<MeasuredCase>& cases) {
  std::vector<CollectiveBenchmark> benches;
  for (std::size_t i = 0; i < cases.size(); ++i) {
    const MeasuredCase& measured = cases[i];
    if (i > 0 && measured.series_index == cases[i - 1].series_index) {
      benches.push_back(benches.back());
      continue;
    }
    auto machine = read_cluster(measured.topology, measured.node_count);
    benches.push_back(measured.is_collective()
                          ? make_collective_benchmark(std::move(machine), measured.gpus_per_node)
                          : CollectiveBenchmark{std::move(machine)});
  }
  return benches;
}

Observation make_observation(const MeasuredCase& measured, const CollectiveBenchmark& bench) {
  const Value& item = measured.workload_items.front();
  const auto kind = static_cast<Collective>(item.at("op").keyword(get_collective_names()));
  const double bus_bytes = compute_bus_factor(kind, bench.communicator->get_rank_count()) *
                           static_cast<double>(measured.size);
  const double seconds = measured.unit == MeasuredUnit::us ? measured.value * 1e-6
                                                           : bus_bytes / (measured.value * 1e9);
  return {bench, apply_collective_options({kind, measured.size}, item, *bench.communicator),
          from_seconds(seconds)};
}

/// Returns the predicted time divided by the measured time.
double compute_time_ratio(const MeasuredCase& measured, const CollectiveBenchmark& bench) {
  if (measured.is_collective()) {
    const Observation observation = make_observation(measured, bench);
    return to_us(observation.predict_time()) / to_us(observation.measured_time);
  }
  const Value definition = Value::of_map({{"fidelity", Value::of_text("flow")},
                                          {"workload", Value::of_list(measured.workload_items)}});
  const RunResult result = simulate(read_scenario(definition, bench.machine));
  if (measured.unit == MeasuredUnit::us) return to_us(result.time) / measured.value;
  if (measured.unit == MeasuredUnit::TFLOPS) {
    return to_seconds(result.time) * measured.value * 1e12 /
           (2 * static_cast<double>(measured.size));
  }
  Bytes total_bytes = 0;
  for (const OpResult& op : result.ops) total_bytes += op.bytes;
  return measured.value / compute_GBps(total_bytes, result.time);
}

}  // namespace

void BandErrors::add_case(const ValidatedCase& validated) {
  (validated.measured.fitted ? fitted : held_out)
      .add_error(validated.error, validated.measured.group);
}

std::optional<bool> BandErrors::is_within_limits() const {
  if (!band->median_limit || held_out.get_sample_count() == 0) return std::nullopt;
  return held_out.get_median() <= band->median_limit &&
         (!band->p90_limit || held_out.get_quantile(0.9) <= band->p90_limit);
}

std::vector<ValidatedCase> validate_cases(const std::vector<MeasuredCase>& cases, Runner& runner) {
  const std::vector<CollectiveBenchmark> benches = make_case_benches(cases);
  std::vector<ValidatedCase> results(cases.size());
  runner.run_jobs(cases.size(), "cases", [&](std::size_t i) {
    const MeasuredCase& measured = cases[i];
    const int rank_count = benches[i].communicator ? benches[i].communicator->get_rank_count() : 0;
    const AccuracyBand& band =
        accuracy_bands[std::to_underlying(classify_case(measured, rank_count))];
    const double time_ratio = compute_time_ratio(measured, benches[i]);
    const double predicted = measured.unit == MeasuredUnit::us ? measured.value * time_ratio
                                                               : measured.value / time_ratio;
    results[i] = {measured, &band, rank_count, predicted, time_ratio - 1};
  });
  return results;
}

std::vector<BandErrors> group_errors_by_band(const std::vector<ValidatedCase>& cases) {
  std::vector<BandErrors> bands;
  for (const AccuracyBand& band : accuracy_bands) bands.push_back({&band});
  for (const ValidatedCase& validated : cases) {
    bands[validated.band - accuracy_bands].add_case(validated);
  }
  return bands;
}

std::map<std::string, std::vector<FittedValue>> refit_libraries(
    const std::vector<MeasuredCase>& cases, Runner& runner) {
  std::vector<MeasuredCase> training_cases;
  std::ranges::copy_if(cases, std::back_inserter(training_cases), [](const MeasuredCase& measured) {
    return measured.fitted && measured.is_collective();
  });
  const std::vector<CollectiveBenchmark> benches = make_case_benches(training_cases);
  std::map<std::string, std::vector<Observation>> observations_by_library;
  for (const auto& [measured, bench] : std::views::zip(training_cases, benches)) {
    const std::string library_name = bench.communicator->library.definition.at("name").text();
    observations_by_library[library_name].push_back(make_observation(measured, bench));
  }
  std::map<std::string, std::vector<FittedValue>> values_by_library;
  for (const auto& [library_name, observations] : observations_by_library) {
    values_by_library[library_name] =
        fit_library(observations, FitScope::marked_parameters, runner);
  }
  return values_by_library;
}

}  // namespace flitwise

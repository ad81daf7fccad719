#include "flitwise/study/validation/library_fit.hpp"

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <format>
#include <limits>
#include <map>
#include <optional>
#include <ranges>
#include <sstream>

#include "flitwise/collective/communicator.hpp"
#include "flitwise/collective/tuner.hpp"
#include "flitwise/config/scalable_rate.hpp"
#include "flitwise/study/validation/least_squares.hpp"

namespace flitwise {
namespace {

/// A library parameter that the fit may change. Its coordinate in the solver is
/// log(value / `initial_value`) / `get_prior_scale()`.
struct FitParameter {
  std::string path;
  std::string unit;  ///< includes a rate's scaling suffix; empty for a fraction in (0, 1]
  double initial_value = 0;
  std::optional<CollectiveProtocol>
      transport;  ///< set if the parameter affects only this transport

  double get_prior_scale() const { return unit.empty() ? 0.1 : 0.35; }
  /// Returns the coordinate at which a fraction reaches 1, or infinity for a time or rate.
  double get_upper_bound() const {
    return unit.empty() ? -std::log(initial_value) / get_prior_scale()
                        : std::numeric_limits<double>::infinity();
  }
  std::string format_value(double coordinate, int digit_count) const {
    const double value = initial_value * std::exp(coordinate * get_prior_scale());
    if (unit.empty()) return std::format("{:.{}g}", std::clamp(value, 0.01, 1.0), digit_count);
    return std::format("{:.{}g} {}", value, digit_count, unit);
  }
};

std::optional<Value> find_library_value(const CollectiveLibrary& library,
                                        const std::string& dotted_path) {
  std::optional<Value> value = library.definition;
  std::istringstream keys(dotted_path);
  for (std::string key; value && std::getline(keys, key, '.');) value = value->find(key);
  return value;
}

/// Omits parameters that are absent, zero or unlimited.
std::vector<FitParameter> list_fit_parameters(const CollectiveLibrary& library, FitScope scope) {
  const std::string library_file = library.definition.at("name").get_location().file;
  std::vector<FitParameter> parameters;
  const auto add_parameter = [&](const std::string& path, std::string unit,
                                 std::optional<CollectiveProtocol> transport = {}) {
    const auto value = find_library_value(library, path);
    if (!value || value->text() == "unlimited") return;
    const bool is_marked = value->provenance().kind == Provenance::Kind::fitted &&
                           value->get_location().file == library_file;
    double initial_value = 0;
    if (unit == "GB/s") {
      const ScalableRate limit = read_scalable_rate(*value, library.definition);
      initial_value = limit.rate.to_GBps();
      unit += get_scaling_suffix(limit.scaling);
    } else {
      initial_value = unit.empty() ? value->number(0, 1) : to_us(value->time());
    }
    if (initial_value > 0 && (is_marked || scope == FitScope::all_parameters)) {
      parameters.push_back({path, unit, initial_value, transport});
    }
  };
  add_parameter("duty", "");
  add_parameter("network_duty", "");
  add_parameter("multicast_share", "", CollectiveProtocol::nvls);
  add_parameter("injection_limit", "GB/s");
  for (const char* path : {"launch.per_gpu", "launch.per_peer", "launch.stagger"}) {
    add_parameter(path, "us");
  }
  for (std::size_t index = 0; index < library.protocol_costs.size(); ++index) {
    const auto transport = static_cast<CollectiveProtocol>(index);
    const std::string prefix = "protocols." + get_name(transport) + ".";
    for (const char* key : {"start", "hop", "network_hop", "drift", "gap"}) {
      add_parameter(prefix + key, "us", transport);
    }
    for (const char* key : {"channel_rate", "injection_limit"}) {
      add_parameter(prefix + key, "GB/s", transport);
    }
  }
  return parameters;
}

/// Returns the approximate relative variation of the time of a collective of `size` bytes between
/// machines of the same model. Residuals are divided by this value.
double get_measurement_noise(Bytes size) {
  if (size >= Bytes{4} << 30) return 0.005;
  if (size >= Bytes{100} << 20) return 0.015;
  return size >= Bytes{12} << 20 ? 0.06 : 0.1;
}

/// Computes the residual of each observation by simulation. Residuals are memoized, so an
/// observation is simulated again only if a parameter that affects it has changed.
class ResidualEvaluator {
 public:
  ResidualEvaluator(const std::vector<Observation>& observations,
                    const std::vector<FitParameter>& parameters, Runner& runner)
      : observations_(observations),
        parameters_(parameters),
        runner_(runner),
        residual_caches_(observations.size()) {}

  std::vector<double> compute_residuals(const std::vector<double>& point) {
    Value library = observations_.front().bench.communicator->library.definition;
    for (const auto& [parameter, coordinate] : std::views::zip(parameters_, point)) {
      library = library.with(parameter.path, Value::of_text(parameter.format_value(coordinate, 9)));
    }
    std::map<const Communicator*, CollectiveBenchmark> benches;
    for (const Observation& observation : observations_) {
      const auto [entry, is_inserted] = benches.try_emplace(observation.bench.communicator.get());
      if (is_inserted) entry->second = observation.bench.replace_library(library);
    }
    std::vector<double> residuals(observations_.size());
    runner_.run_jobs(residuals.size(), "residuals evaluated", [&](std::size_t i) {
      Observation trial = observations_[i];
      const auto [entry, is_inserted] =
          residual_caches_[i].try_emplace(make_cache_key(trial, point));
      if (is_inserted) {
        trial.bench = benches.at(trial.bench.communicator.get());
        entry->second = std::log(to_us(trial.predict_time()) / to_us(trial.measured_time)) /
                        get_measurement_noise(trial.spec.size);
      }
      residuals[i] = entry->second;
    });
    return residuals;
  }

 private:
  /// Returns `point` with zeros for the parameters of transports that `observation` does not use.
  std::vector<double> make_cache_key(const Observation& observation,
                                     std::vector<double> point) const {
    const CollectiveProtocol transport =
        choose_kernel(*observation.bench.communicator, observation.spec).protocol;
    for (auto&& [parameter, coordinate] : std::views::zip(parameters_, point)) {
      if (parameter.transport.value_or(transport) != transport) coordinate = 0;
    }
    return point;
  }

  const std::vector<Observation>& observations_;
  const std::vector<FitParameter>& parameters_;
  Runner& runner_;
  std::vector<std::map<std::vector<double>, double>> residual_caches_;  ///< one per observation
};

}  // namespace

RunResult Observation::simulate_collective(Fidelity fidelity,
                                           std::shared_ptr<ProbeCache> probe_cache,
                                           const Runner& runner) const {
  Scenario scenario = make_collective_scenario(bench, spec, {.fidelity = fidelity});
  scenario.probe.cache = std::move(probe_cache);
  RunResult result = runner.run_scenario(std::move(scenario));
  if (!result.failure.empty()) {
    throw InputError(std::format("the simulated {} of {} did not complete: {}", get_name(spec.kind),
                                 format_size(spec.size), result.failure));
  }
  return result;
}

std::vector<FittedValue> fit_library(const std::vector<Observation>& observations, FitScope scope,
                                     Runner& runner) {
  constexpr int digit_count = 3;
  const std::vector<FitParameter> parameters =
      list_fit_parameters(observations.front().bench.communicator->library, scope);
  std::vector<double> upper_bounds(parameters.size());
  std::ranges::transform(parameters, upper_bounds.begin(), &FitParameter::get_upper_bound);
  ResidualEvaluator evaluator(observations, parameters, runner);
  const std::vector<double> solution = solve_least_squares(
      [&](const std::vector<double>& point) { return evaluator.compute_residuals(point); },
      upper_bounds);
  std::vector<FittedValue> values;
  for (const auto& [parameter, coordinate] : std::views::zip(parameters, solution)) {
    if (coordinate == 0) continue;
    values.push_back({parameter.path, parameter.format_value(0, digit_count),
                      parameter.format_value(coordinate, digit_count)});
  }
  return values;
}

Value apply_fitted_values(Value library, const std::vector<FittedValue>& values) {
  for (const FittedValue& value : values) {
    library = library.with(value.path, Value::of_text(value.fitted_value));
  }
  return library;
}

}  // namespace flitwise

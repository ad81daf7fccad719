#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "flitwise/config/value.hpp"
#include "flitwise/fabric/fabric_report.hpp"
#include "flitwise/fabric/settings.hpp"
#include "flitwise/study/fidelity/fidelity_choice.hpp"
#include "flitwise/topology/machine.hpp"
#include "flitwise/workload/operation.hpp"

namespace flitwise {

class ProbeCache;
class Workload;
struct RunResult;

/// Settings that apply only to `Fidelity::automatic`.
struct ProbeSettings {
  /// Returns the times that a shortcut must reproduce. By default, these are the run's time and the
  /// duration of each operation.
  std::function<std::vector<Time>(const RunResult&)> get_checked_times;
  /// If set, shares the probes among scenarios that have the same machine and `FabricSettings`.
  std::shared_ptr<ProbeCache> cache;
};

/// A validated scenario. It can be simulated only once, because the run mutates `workload`.
struct Scenario {
  std::shared_ptr<const Machine> machine;
  FabricSettings settings;
  std::shared_ptr<Workload> workload;
  Value definition;
  /// If unset, flow fidelity folds large collectives, and the other fidelities fold none.
  std::optional<Folding> folding;
  ProbeSettings probe;
};

/// Parses and validates `definition`; throws InputError if it is invalid. A non-null `machine`
/// replaces the `topology` key, so that many scenarios can share one machine.
Scenario read_scenario(const Value& definition, std::shared_ptr<const Machine> machine = nullptr);

/// Returns the `topology` of the scenario `definition` with the scenario's `routing` merged into
/// it, as the argument for `read_machine`.
Value get_scenario_topology(const Value& definition);

Fidelity read_fidelity(const Value& name);
const std::string& get_fidelity_name(Fidelity fidelity);

/// A snapshot of the cumulative payload counters at time `at`.
struct LinkSample {
  Time at{};
  std::vector<Bytes> payload;  ///< indexed by `ChannelId`
};

struct RunResult {
  std::shared_ptr<const Machine> machine;
  Value definition;
  Fidelity fidelity = Fidelity::packet;  ///< never `automatic`
  std::uint64_t seed = 1;
  Time time{};
  std::vector<OpResult> ops;
  FabricReport fabric;
  std::vector<LinkSample> samples;  ///< empty unless `FabricSettings::trace` is set
  std::string bottleneck;
  /// The failure cause, or empty if the workload completed. Incomplete operations have no `end`.
  std::string failure;
  FidelityChoice fidelity_choice;
};

struct Progress {
  Time simulated{};
  std::size_t ops_done = 0;
  std::size_t ops = 0;
  /// The current stage of a long run under `Fidelity::automatic`, and otherwise empty.
  std::string stage;
};

/// Called every few milliseconds of wall time. Throwing from the hook cancels the run.
using ProgressHook = std::function<void(const Progress&)>;

/// Runs the discrete-event simulation of `scenario` until its workload completes or stalls. Every
/// command simulates through this function.
RunResult simulate(Scenario scenario, const ProgressHook& progress = {});

}  // namespace flitwise

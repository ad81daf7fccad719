#include <cstdint>
#include <limits>
#include <memory>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/study/fault_reader.hpp"
#include "flitwise/study/simulation.hpp"
#include "flitwise/workload/workload.hpp"

namespace flitwise {
namespace {

/// Indexed by `Fidelity`.
const std::vector<std::string>& get_fidelity_names() {
  static const std::vector<std::string> names{"packet", "bit", "flow", "auto"};
  return names;
}

void check_scenario_keys(const Value& definition) {
  if (!definition.find("workload") && (definition.find("nodes") || definition.find("generate"))) {
    definition.fail(
        "expected a scenario with the keys `topology` and `workload`, found a topology");
  }
  definition.allow({"name", "description", "topology", "routing", "workload", "seed", "fidelity",
                    "fast_forward", "errors", "faults"});
}

}  // namespace

Value get_scenario_topology(const Value& definition) {
  check_scenario_keys(definition);
  const auto routing = definition.find("routing");
  if (!routing) return definition.at("topology");
  Value merged = definition.with("topology", definition.at("topology"));
  if (routing->is_scalar()) {
    return merged.with("topology.routing.algorithm", *routing).at("topology");
  }
  for (const auto& [key, value] : routing->entries()) {
    merged = merged.with("topology.routing." + key, value);
  }
  return merged.at("topology");
}

Fidelity read_fidelity(const Value& name) {
  return static_cast<Fidelity>(name.keyword(get_fidelity_names()));
}

const std::string& get_fidelity_name(Fidelity fidelity) {
  return get_fidelity_names().at(std::to_underlying(fidelity));
}

Scenario read_scenario(const Value& definition, std::shared_ptr<const Machine> machine) {
  check_scenario_keys(definition);
  if (!machine) machine = read_machine(get_scenario_topology(definition));
  FabricSettings settings;
  if (const auto seed = definition.find("seed")) {
    settings.seed = seed->integer(0, std::numeric_limits<std::int64_t>::max());
  }
  if (const auto name = definition.find("fidelity")) settings.fidelity = read_fidelity(*name);
  if (const auto flag = definition.find("fast_forward")) settings.fast_forward = flag->boolean();
  read_errors_and_faults(definition, *machine, settings);
  std::shared_ptr<Workload> workload = read_workload(definition.at("workload"), *machine);
  return {std::move(machine), std::move(settings), std::move(workload), definition};
}

}  // namespace flitwise

#include "flitwise/study/compare/compare.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <functional>
#include <map>
#include <span>
#include <utility>

#include "flitwise/topology/analysis/fabric_graph.hpp"

namespace flitwise {
namespace {

Value::Entries read_compared_workloads(const Value& definition) {
  const auto workload = definition.find("workload");
  const auto workloads = definition.find("workloads");
  if (workload && workloads) {
    workload->fail("`workload` and `workloads` are mutually exclusive; remove one");
  }
  if (workload) return {{"workload", *workload}};
  if (!workloads) {
    return Value::parse(
               "{all_reduce: {op: all_reduce, size: 32 MiB},"
               " all_to_all: {op: all_to_all, size: 32 MiB}}",
               "the default workloads")
        .entries();
  }
  if (!workloads->is_map() || workloads->entries().empty()) {
    workloads->fail(
        "expected a non-empty map from names to workloads, such as "
        "{reduce: [{op: all_reduce, size: 64 MiB}]}");
  }
  return workloads->entries();
}

/// Looks up a price by protocol or device name, then by kind. The default price is 0.
class PriceList {
 public:
  PriceList(const std::optional<Value>& prices, const std::vector<ComparedMachine>& machines)
      : prices_(prices.value_or(Value())) {
    std::vector<std::string> keys{"port", "link", "switch", "nic", "gpu", "cpu"};
    for (const ComparedMachine& compared : machines) {
      const Topology& topology = compared.machine->topology();
      for (const Device& device : topology.devices) keys.push_back(device.name);
      for (const LinkType& type : topology.link_types) keys.push_back(type.protocol.name);
    }
    // Validates every price, including the unused ones.
    for (const auto& entry : prices_.allow(keys).entries()) read_price(entry.second);
  }

  /// Includes the two ports of the link.
  double get_link_price(const Protocol& protocol) const {
    return find_price(protocol.name, "link") + 2 * find_price("port", "port");
  }
  double get_device_price(const Device& device) const {
    constexpr const char* kind_keys[] = {"gpu", "cpu", "switch", "nic"};
    return find_price(device.name, kind_keys[std::to_underlying(device.kind)]);
  }

 private:
  static double read_price(const Value& price) { return price.number(0, 1e15); }
  double find_price(const std::string& name, const char* kind_key) const {
    return prices_.find(prices_.find(name) ? name : kind_key).transform(read_price).value_or(0);
  }

  Value prices_;
};

/// Sets `compared.link_count` and `compared.switch_count`, and returns the cost of the inter-GPU
/// fabric.
double compute_inventory_cost(ComparedMachine& compared, const PriceList& prices) {
  const Topology& topology = compared.machine->topology();
  const FabricGraph fabric(topology, compared.load);
  double cost = 0;
  for (LinkId link = 0; link < topology.links.size(); ++link) {
    const NodeId* ends = topology.links[link].ends;
    const bool has_traffic = compared.load.flows[2 * link] + compared.load.flows[2 * link + 1] > 0;
    const bool is_fabric_link =
        std::ranges::binary_search(fabric.edges[ends[0]], ends[1], {}, &FabricGraph::Edge::to) &&
        topology.get_protocol(link).role == LinkRole::fabric;
    if (!has_traffic && !is_fabric_link) continue;
    ++compared.link_count;
    cost += prices.get_link_price(topology.get_protocol(link));
  }
  for (NodeId node = 0; node < topology.nodes.size(); ++node) {
    if (fabric.edges[node].empty()) continue;
    compared.switch_count += topology.get_device(node).kind == NodeKind::network_switch;
    cost += prices.get_device_price(topology.get_device(node));
  }
  return cost;
}

void analyse_compared_machine(ComparedMachine& compared) {
  compared.load = compute_uniform_load(*compared.machine);
  compared.bisection = compute_bisection(compared.machine->topology(), compared.load);
  const FailureAnalysis failures = analyse_single_failures(*compared.machine, compared.load);
  if (!failures.evaluated.empty()) compared.worst_failure = failures.evaluated.front();
}

/// True if no element of `machines` Pareto-dominates `compared` in cost and in the time per byte of
/// `workload_count` workloads from `first_workload`. A machine that fails one of these workloads
/// has an infinite objective: it is not Pareto-optimal and dominates no successful machine.
bool is_pareto_optimal(const ComparedMachine& compared,
                       const std::vector<ComparedMachine>& machines, std::size_t first_workload,
                       std::size_t workload_count) {
  const auto get_objectives = [&](const ComparedMachine& machine) {
    std::vector<double> objectives{machine.cost.value_or(static_cast<double>(machine.link_count))};
    for (const RunSummary& run : std::span(machine.runs).subspan(first_workload, workload_count)) {
      objectives.push_back(compute_time_per_byte(run));
    }
    return objectives;
  };
  const std::vector<double> objectives = get_objectives(compared);
  const auto is_dominated_by = [&](const ComparedMachine& alternative) {
    const std::vector<double> alternative_objectives = get_objectives(alternative);
    return alternative_objectives != objectives &&
           std::ranges::equal(alternative_objectives, objectives, std::less_equal{});
  };
  return std::ranges::all_of(objectives, [](double value) { return std::isfinite(value); }) &&
         std::ranges::none_of(machines, is_dominated_by);
}

void mark_pareto_fronts(std::vector<ComparedMachine>& machines) {
  for (ComparedMachine& compared : machines) {
    compared.on_pareto_front = is_pareto_optimal(compared, machines, 0, compared.runs.size());
    for (std::size_t workload = 0; workload < compared.runs.size(); ++workload) {
      compared.on_workload_front.push_back(is_pareto_optimal(compared, machines, workload, 1));
    }
  }
}

std::vector<ComparedMachine> read_compared_machines(const Value& topologies,
                                                    const Value& base_scenario, Runner& runner) {
  const std::vector<Value> references = topologies.items();
  if (references.empty()) {
    topologies.fail("the list is empty; specify topologies such as [dgx1-p100, dgx2]");
  }
  std::vector<ComparedMachine> machines(references.size());
  runner.run_jobs(machines.size(), "topologies read", [&](std::size_t i) {
    machines[i].machine =
        read_machine(get_scenario_topology(base_scenario.with("topology", references[i])));
  });
  std::map<std::string, int> count_by_name;
  for (ComparedMachine& compared : machines) {
    const std::string& name = compared.machine->topology().name;
    const int occurrence = ++count_by_name[name];
    compared.name = occurrence == 1 ? name : std::format("{} ({})", name, occurrence);
  }
  return machines;
}

}  // namespace

Comparison compare_topologies(const Value& definition, Runner& runner) {
  definition.allow({"name", "description", "topologies", "workloads", "workload", "prices", "seed",
                    "fidelity", "fast_forward", "routing", "errors", "faults"});
  const Value base_scenario =
      definition.without({"topologies", "workloads", "workload", "prices"})
          .with("fidelity", definition.find("fidelity").value_or(Value::of_text("auto")));
  const Value::Entries workloads = read_compared_workloads(definition);
  Comparison comparison{
      .machines = read_compared_machines(definition.at("topologies"), base_scenario, runner)};
  if (const auto name = definition.find("name")) comparison.name = name->text();
  for (const auto& workload : workloads) comparison.workloads.push_back(workload.first);
  std::vector<ComparedMachine>& machines = comparison.machines;
  const PriceList prices(definition.find("prices"), machines);

  std::vector<Scenario> scenarios(machines.size() * workloads.size());
  runner.run_jobs(scenarios.size(), "scenarios validated", [&](std::size_t i) {
    const ComparedMachine& compared = machines[i / workloads.size()];
    const Value& workload = workloads[i % workloads.size()].second;
    try {
      scenarios[i] = read_scenario(base_scenario.with("workload", workload), compared.machine);
    } catch (const InputError& error) {
      throw InputError(std::format("{} (on topology {})", error.what(), compared.name));
    }
  });
  comparison.seed = scenarios.front().settings.seed;
  runner.run_jobs(machines.size(), "topologies analysed", [&](std::size_t i) {
    analyse_compared_machine(machines[i]);
    const double cost = compute_inventory_cost(machines[i], prices);
    if (definition.find("prices")) machines[i].cost = cost;
    machines[i].runs.resize(workloads.size());
  });
  runner.run_jobs(scenarios.size(), "runs", [&](std::size_t i) {
    machines[i / workloads.size()].runs[i % workloads.size()] =
        summarize_run(runner.run_scenario(std::move(scenarios[i])));
  });
  mark_pareto_fronts(machines);
  return comparison;
}

}  // namespace flitwise

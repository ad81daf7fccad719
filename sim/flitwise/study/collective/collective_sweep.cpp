#include "flitwise/study/collective/collective_sweep.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <utility>
#include <variant>

#include "flitwise/collective/communicator.hpp"
#include "flitwise/collective/tuner.hpp"
#include "flitwise/study/fidelity/probe.hpp"
#include "flitwise/workload/workload.hpp"

namespace flitwise {

CollectiveBenchmark CollectiveBenchmark::replace_library(const Value& library) const {
  auto modified = std::make_shared<Communicator>(*communicator);
  modified->library = read_library(library);
  return {machine, std::move(modified)};
}

std::shared_ptr<const Machine> read_cluster(const Value& topology, int node_count) {
  if (node_count == 1) return read_machine(topology);
  return read_machine(
      Value::of_map({{"generate", Value::of_text("cluster")},
                     {"node", topology},
                     {"nodes", Value::of_text(std::to_string(node_count), {"--nodes"})}}));
}

CollectiveBenchmark make_collective_benchmark(std::shared_ptr<const Machine> machine,
                                              const std::optional<Value>& gpus_per_node) {
  const Topology& topology = machine->topology();
  std::vector<NodeId> gpus = topology.gpus;
  if (gpus_per_node) {
    const auto is_in_first_chassis = [&](NodeId gpu) { return topology.nodes[gpu].chassis == 0; };
    const std::int64_t max_per_chassis =
        gpus_per_node->integer(1, std::ranges::count_if(gpus, is_in_first_chassis));
    std::map<std::uint32_t, std::int64_t> count_by_chassis;
    gpus.clear();
    for (const NodeId gpu : topology.gpus) {
      if (++count_by_chassis[topology.nodes[gpu].chassis] <= max_per_chassis) gpus.push_back(gpu);
    }
  }
  auto communicator = make_communicator(*machine, std::move(gpus));
  return {std::move(machine), std::move(communicator)};
}

Scenario make_collective_scenario(const CollectiveBenchmark& bench, const CollectiveSpec& spec,
                                  FabricSettings settings) {
  auto workload = std::make_shared<Workload>();
  workload->add(
      {get_name(spec.kind), get_name(spec.kind), make_collective(bench.communicator, spec)});
  return {bench.machine, std::move(settings), std::move(workload), {}};
}

std::vector<CollectiveRow> sweep_collective(const CollectiveBenchmark& bench,
                                            const CollectiveSweep& sweep, Runner& runner) {
  std::vector<CollectiveRow> rows(sweep.sizes.size());
  const auto probe_cache = std::make_shared<ProbeCache>();
  runner.run_jobs(rows.size(), "sizes", [&](std::size_t index) {
    CollectiveSpec spec = sweep.spec;
    spec.size = sweep.sizes[index];
    const KernelChoice choice = choose_kernel(*bench.communicator, spec);
    Scenario scenario = make_collective_scenario(bench, spec, sweep.settings);
    scenario.probe.cache = probe_cache;
    const RunResult result = runner.run_scenario(std::move(scenario));
    rows[index] = {spec.size,
                   result.ops.front().end,
                   get_name(choice.algorithm),
                   get_name(choice.protocol),
                   result.fidelity,
                   result.fidelity_choice,
                   result.ops.front().is_folded,
                   result.failure};
  });
  return rows;
}

}  // namespace flitwise

#include "flitwise/study/inspect/topology_profile.hpp"

#include <format>
#include <utility>

#include "flitwise/config/text.hpp"

namespace flitwise {
namespace {

void require_connected_gpus(const Machine& machine) {
  const Topology& topology = machine.topology();
  const NodeId first_gpu = topology.gpus.front();
  for (const NodeId gpu : topology.gpus) {
    if (!machine.find_relay_path(first_gpu, gpu, Relay::forward).nodes.empty()) continue;
    const Value& definition = machine.get_definitions().topology;
    definition.find("links")
        .value_or(definition)
        .fail(std::format("no route from {} to {}; add a link that connects them",
                          quote_text(topology.nodes[first_gpu].name),
                          quote_text(topology.nodes[gpu].name)));
  }
}

}  // namespace

TopologyProfile profile_topology(std::shared_ptr<const Machine> machine,
                                 std::optional<std::size_t> max_failure_count) {
  require_connected_gpus(*machine);
  const Topology& topology = machine->topology();
  TopologyProfile profile{.load = compute_uniform_load(*machine)};
  const UniformLoad& load = profile.load;
  profile.bisection = compute_bisection(topology, load);
  profile.connectivity = compute_edge_connectivity(topology, load);
  profile.failures = analyse_single_failures(*machine, load, max_failure_count);
  profile.machine = std::move(machine);
  return profile;
}

}  // namespace flitwise

#include "flitwise/collective/communicator.hpp"

#include <algorithm>
#include <format>
#include <functional>
#include <limits>
#include <map>
#include <optional>
#include <ranges>
#include <set>
#include <string>
#include <utility>

#include "flitwise/collective/peer_path.hpp"
#include "flitwise/config/catalog.hpp"

namespace flitwise {
namespace {

/// Throws InputError if there is no route between the two ranks.
RelayPath require_rank_path(const Communicator& communicator, int source_rank,
                            int destination_rank) {
  const NodeId source = communicator.gpus[source_rank];
  const NodeId destination = communicator.gpus[destination_rank];
  RelayPath path = communicator.machine.find_relay_path(source, destination, Relay::store);
  if (path.nodes.empty()) {
    const std::vector<Node>& nodes = communicator.machine.topology().nodes;
    throw InputError(std::format("no route from {} to {}; select connected GPUs in `gpus`",
                                 nodes[source].name, nodes[destination].name));
  }
  return path;
}

double compute_rank_pair_rate(const Communicator& communicator, int source_rank,
                              int destination_rank) {
  return compute_uncontended_rate(communicator,
                                  require_rank_path(communicator, source_rank, destination_rank));
}

/// The aggregate payload rate of `rings` in bytes per second, which the bottleneck hop determines.
double compute_aggregate_ring_rate(const Communicator& communicator,
                                   const std::vector<Ring>& rings) {
  std::map<std::pair<int, int>, int> weight_by_hop;
  for (const Ring& ring : rings) {
    for (std::size_t i = 0; ring.members.size() > 1 && i < ring.members.size(); ++i) {
      weight_by_hop[{ring.members[i], ring.members[(i + 1) % ring.members.size()]}] += ring.weight;
    }
  }
  double rate = std::numeric_limits<double>::infinity();
  const double total_weight = sum_weights(rings);
  for (const auto& [hop, weight] : weight_by_hop) {
    const double hop_rate = compute_rank_pair_rate(communicator, hop.first, hop.second);
    rate = std::min(rate, hop_rate * total_weight / weight);
  }
  return rate;
}

void set_tuner_rates(Communicator& communicator, const ChassisLayout& slowest_chassis) {
  communicator.intra_chassis_rate =
      compute_aggregate_ring_rate(communicator, slowest_chassis.rings);
  const std::vector<ChassisLayout>& chassis = communicator.layout.chassis;
  if (chassis.size() == 1) return;
  communicator.inter_chassis_rate =
      compute_rank_pair_rate(communicator, chassis[0].ranks.front(), chassis[1].ranks.front()) *
      static_cast<double>(chassis[0].ranks.size());
}

double sum_plane_rates(const RankLayout& layout) {
  return std::ranges::fold_left(
      layout.chassis.front().planes | std::views::transform(&SwitchPlane::rate), 0.0, std::plus{});
}

double compute_gpu_link_rate(const Topology& topology, const std::vector<NodeId>& gpus) {
  const std::vector<int> rank_by_node = map_nodes_to_ranks(topology, gpus);
  std::vector<double> fabric_rates(gpus.size());
  std::vector<double> other_rates(gpus.size());
  for (ChannelId channel = 0; channel < topology.get_channel_count(); ++channel) {
    const int rank = rank_by_node[topology.get_source(channel)];
    if (rank < 0) continue;
    const Protocol& protocol = topology.get_protocol(get_link_id(channel));
    (protocol.role == LinkRole::fabric ? fabric_rates : other_rates)[rank] +=
        protocol.get_bytes_per_second();
  }
  return std::max(std::ranges::max(fabric_rates), std::ranges::max(other_rates));
}

bool is_fabric_path(const Machine& machine, const RelayPath& path) {
  const Topology& topology = machine.topology();
  for (const auto [source, destination] : std::views::pairwise(path.nodes)) {
    for (const ChannelId channel :
         find_first_path(topology, machine.routes(path.forwarding), source, destination)) {
      if (topology.get_protocol(get_link_id(channel)).role != LinkRole::fabric) return false;
    }
  }
  return true;
}

/// Starts from the library of `gpu` and applies the overrides of the cluster's node machine, the
/// topology and the operation, in that order. An override that is a map without `extend` is merged
/// into the preceding result; any other override replaces that result.
Value resolve_library_overrides(const Machine& machine, NodeId gpu,
                                const std::optional<Value>& operation_library) {
  const TopologyDefinitions& definitions = machine.get_definitions();
  const Value& gpu_definition = definitions.devices[machine.topology().nodes[gpu].device];
  Value library = gpu_definition.find("library").value_or(Value::of_text("nccl"));
  const auto node_library = definitions.topology.find("node").and_then([](const Value& node) {
    return resolve_reference(CatalogKind::machine, node).find("library");
  });
  for (const auto& overlay :
       {node_library, definitions.topology.find("library"), operation_library}) {
    if (!overlay) continue;
    const bool is_partial = overlay->is_map() && !overlay->find("extend");
    library = is_partial ? overlay->with("extend", library) : *overlay;
  }
  return library;
}

}  // namespace

double Communicator::compute_limit_scale(ScalableRate limit) const {
  // A share of the fabric's rate must not throttle the traffic on PCIe or on the network.
  if (limit.scaling == RateScaling::scaled && !is_fabric_only) {
    limit.scaling = RateScaling::scaled_up;
  }
  return limit.compute_scale(gpu_link_rate);
}

std::shared_ptr<const Communicator> make_communicator(const Machine& machine,
                                                      std::vector<NodeId> gpus,
                                                      const std::optional<Value>& library) {
  const Topology& topology = machine.topology();
  if (gpus.empty()) {
    throw InputError("a collective requires at least 1 GPU, but the topology has none; add a GPU");
  }
  CollectiveLibrary costs = read_library(resolve_library_overrides(machine, gpus.front(), library));
  RankLayout layout = compute_rank_layout(topology, gpus);
  Communicator communicator{machine, std::move(gpus), std::move(layout), std::move(costs)};
  for (int rank = 1; rank < communicator.get_rank_count(); ++rank) {
    const RelayPath path = require_rank_path(communicator, rank - 1, rank);
    communicator.is_fabric_only = communicator.is_fabric_only && is_fabric_path(machine, path);
  }
  communicator.gpu_link_rate = compute_gpu_link_rate(topology, communicator.gpus);
  set_tuner_rates(communicator, communicator.layout.chassis.front());
  communicator.nvls_reference_rate = communicator.intra_chassis_rate;
  return std::make_shared<const Communicator>(std::move(communicator));
}

std::shared_ptr<const Communicator> make_degraded_communicator(const Communicator& fault_free,
                                                               const LinkHealth& health) {
  const std::shared_ptr<const Machine> machine = fault_free.machine.get_degraded_machine(health);
  for (const auto [source, destination] : std::views::pairwise(fault_free.gpus)) {
    if (machine->find_relay_path(source, destination, Relay::store).nodes.empty()) return nullptr;
  }
  Communicator communicator{
      .machine = *machine,
      .gpus = fault_free.gpus,
      .layout = compute_rank_layout(machine->topology(), fault_free.gpus, health),
      .library = fault_free.library,
      .gpu_link_rate = fault_free.gpu_link_rate,
      .is_fabric_only = fault_free.is_fabric_only,
      .degraded_machine = machine};
  const std::vector<ChassisLayout>& chassis = communicator.layout.chassis;
  set_tuner_rates(communicator,
                  *std::ranges::min_element(chassis, {}, [&](const ChassisLayout& item) {
                    return compute_aggregate_ring_rate(communicator, item.rings);
                  }));
  if (const double nominal_rate = sum_plane_rates(fault_free.layout); nominal_rate > 0) {
    communicator.nvls_reference_rate =
        fault_free.nvls_reference_rate * sum_plane_rates(communicator.layout) / nominal_rate;
  }
  return std::make_shared<const Communicator>(std::move(communicator));
}

std::vector<NodeId> read_rank_gpus(const Value& names, const Machine& machine) {
  std::vector<NodeId> gpus = machine.nodes(names);
  std::set<NodeId> seen;
  for (const NodeId gpu : gpus) {
    const std::string& name = machine.topology().nodes[gpu].name;
    if (machine.topology().get_kind(gpu) != NodeKind::gpu) {
      names.fail(name + " is not a GPU; list only GPUs");
    }
    if (!seen.insert(gpu).second) names.fail(name + " is listed twice; each GPU runs one rank");
  }
  return gpus;
}

std::shared_ptr<const Communicator> read_communicator(const Value& spec, const Machine& machine,
                                                      std::size_t default_rank_count) {
  std::vector<NodeId> gpus = machine.topology().gpus;
  gpus.resize(std::min(gpus.size(), default_rank_count));
  if (const auto names = spec.find("gpus")) {
    gpus = read_rank_gpus(*names, machine);
    if (gpus.empty()) names->fail("the list is empty; specify at least 1 GPU");
  }
  return make_communicator(machine, std::move(gpus), spec.find("library"));
}

}  // namespace flitwise

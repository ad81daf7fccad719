#include "flitwise/topology/machine.hpp"

#include <array>
#include <atomic>
#include <mutex>
#include <utility>

#include "flitwise/topology/node_names.hpp"
#include "flitwise/topology/routing/prior_routes.hpp"

namespace flitwise {

struct Machine::Cache {
  struct LazyRoutes {
    std::mutex build_mutex;
    std::atomic<bool> is_built = false;
    Routes routes;
  };
  std::array<LazyRoutes, 2> routes;  ///< Indexed by `Forwarding`.
  NodeNames names;
  std::mutex degraded_machine_mutex;
  std::shared_ptr<const Machine> degraded_machine;  ///< The most recent one.
};

Machine::Machine(ResolvedTopology resolved)
    : topology_(std::move(resolved.topology)),
      definitions_(std::move(resolved.definitions)),
      cache_(std::make_unique<Cache>()) {
  cache_->names = NodeNames(topology_.nodes);
  // Built eagerly, so that a `routing.table` that can deadlock is rejected even if no run uses it.
  if (!topology_.routing.table.empty()) routes(Forwarding::through_gpus);
}

Machine::Machine(const Machine& fault_free_machine, LinkHealth health)
    : topology_(fault_free_machine.topology_),
      definitions_(fault_free_machine.definitions_),
      health_(std::move(health)),
      fault_free_machine_(&fault_free_machine),
      cache_(std::make_unique<Cache>()) {
  cache_->names = NodeNames(topology_.nodes);
}

Machine::~Machine() = default;

const Routes& Machine::routes(Forwarding forwarding) const {
  Cache::LazyRoutes& entry = cache_->routes[std::to_underlying(forwarding)];
  if (!entry.is_built) {
    const std::scoped_lock lock(entry.build_mutex);
    if (!entry.is_built && fault_free_machine_ != nullptr) {
      const PriorRoutes prior{&fault_free_machine_->routes(forwarding)};
      entry.routes = rebuild_routes(topology_, forwarding, health_, {&prior, 1});
    } else if (!entry.is_built) {
      entry.routes = build_routes(topology_, forwarding);
    }
    entry.is_built = true;
  }
  return entry.routes;
}

std::shared_ptr<const Machine> Machine::get_degraded_machine(const LinkHealth& health) const {
  const std::scoped_lock lock(cache_->degraded_machine_mutex);
  std::shared_ptr<const Machine>& machine = cache_->degraded_machine;
  if (!machine || machine->health_ != health) machine.reset(new Machine(*this, health));
  return machine;
}

RelayPath Machine::find_relay_path(NodeId from, NodeId to, Relay default_relay) const {
  const Relay relay = topology_.relay.value_or(default_relay);
  const Forwarding forwarding =
      relay == Relay::forward ? Forwarding::through_gpus : Forwarding::around_gpus;
  if (from == to) return {forwarding, {from, to}};
  if (relay != Relay::store &&
      routes(forwarding).get_next_hop_group(from, to) != Routes::no_route) {
    return {forwarding, {from, to}};
  }
  RelayPath path{forwarding, {}};
  const auto channels = find_first_path(topology_, routes(Forwarding::through_gpus), from, to);
  for (const ChannelId channel : channels) {
    const NodeId source = topology_.get_source(channel);
    if (source == from || topology_.get_kind(source) == NodeKind::gpu) path.nodes.push_back(source);
  }
  if (!channels.empty()) path.nodes.push_back(to);
  return path;
}

NodeId Machine::node(const Value& name) const { return cache_->names.resolve_node(name); }

std::vector<NodeId> Machine::nodes(const Value& names) const {
  return cache_->names.resolve_nodes(names);
}

std::shared_ptr<const Machine> read_machine(const Value& reference) {
  return std::make_shared<const Machine>(resolve_topology(reference));
}

}  // namespace flitwise

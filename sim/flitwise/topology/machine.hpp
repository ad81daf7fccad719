#pragma once

#include <memory>
#include <vector>

#include "flitwise/config/value.hpp"
#include "flitwise/topology/routing/routes.hpp"
#include "flitwise/topology/topology.hpp"

namespace flitwise {

/// The store-and-forward path of a transfer under a `Relay` policy.
struct RelayPath {
  Forwarding forwarding = Forwarding::through_gpus;
  /// The source, any intermediate GPUs that store the data, and the destination. Empty if the
  /// destination is unreachable.
  std::vector<NodeId> nodes;
};

/// A topology and its routes. Immutable, so concurrent simulations can share it.
class Machine {
 public:
  explicit Machine(ResolvedTopology resolved);
  ~Machine();

  const Topology& topology() const { return topology_; }
  const TopologyDefinitions& get_definitions() const { return definitions_; }
  /// Returns the routing tables for `forwarding`, which are built on first use. Thread-safe.
  const Routes& routes(Forwarding forwarding) const;
  /// Returns the path from `from` to `to` under the topology's `routing.relay`, or `default_relay`
  /// if that is unset. `Relay::none` falls back to `Relay::store` if every route crosses a GPU.
  RelayPath find_relay_path(NodeId from, NodeId to, Relay default_relay) const;

  /// Returns the same topology with routes over the links that `health` leaves operational. This
  /// machine must be fault-free, and must outlive the result. Thread-safe.
  std::shared_ptr<const Machine> get_degraded_machine(const LinkHealth& health) const;
  /// Empty unless this machine is a result of `get_degraded_machine`.
  const LinkHealth& get_health() const { return health_; }

  /// Returns the node id for `name`. Throws InputError, with a suggestion, if `name` is unknown.
  NodeId node(const Value& name) const;
  /// Resolves `names`: a node name, a range such as "gpu[0-3]", or a list of names and ranges.
  std::vector<NodeId> nodes(const Value& names) const;

 private:
  struct Cache;

  Machine(const Machine& fault_free_machine, LinkHealth health);

  Topology topology_;
  TopologyDefinitions definitions_;
  LinkHealth health_;
  const Machine* fault_free_machine_ = nullptr;  ///< set if `health_` is not empty
  std::unique_ptr<Cache> cache_;
};

/// Builds the machine that `reference` (a built-in name, a file path or an inline map) defines.
/// Throws InputError if the definition is invalid.
std::shared_ptr<const Machine> read_machine(const Value& reference);

}  // namespace flitwise

#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/collective/ring_search.hpp"
#include "flitwise/topology/routing/routes.hpp"
#include "flitwise/topology/topology.hpp"

namespace flitwise {

/// A switch that supports in-switch reduction and has a live link to every rank of a chassis.
struct SwitchPlane {
  NodeId node = 0;
  int weight = 1;   ///< proportional to `rate`
  double rate = 0;  ///< the usable live bandwidth from a rank to the switch, in bytes per second
  bool operator==(const SwitchPlane&) const = default;
};

/// For each pair of a sending and a receiving rank, the GPUs of its store-and-forward path,
/// including both ends.
using RelayPathsByHop = std::map<std::pair<int, int>, std::vector<NodeId>>;

/// The ranks in one machine of a cluster. The members of `rings` are ranks.
struct ChassisLayout {
  /// In an order that does not depend on numbering, and in which the ranks below one switch or
  /// socket are consecutive. Identical chassis have their GPUs in the same order.
  std::vector<int> ranks;
  std::vector<Ring> rings;
  std::vector<SwitchPlane> planes;
  /// Element i is the aggregate link rate of the first i + 1 rings, in bytes per second. Empty if
  /// the rings follow a tree of switches, whose routes determine the rate.
  std::vector<double> ring_prefix_rates;
  /// The minimum over the ranks of the fabric rate to other ranks and to switches, in bytes per
  /// second.
  double degree_bound = 0;
  bool is_direct_network = false;  ///< the rings follow a ring or mesh of GPUs or of switches

  /// The length of the fastest prefix of `rings` that has at most `max_rings` rings.
  int count_usable_rings(int max_rings) const;
  /// The rate of the fastest prefix divided by `degree_bound`, at most 1. It is 1 if the rate is
  /// unknown.
  double compute_degree_bound_fraction() const;

  bool operator==(const ChassisLayout&) const = default;
};

/// One chain of ranks per chassis. The first rank of each chain carries the inter-chassis traffic.
struct Rail {
  std::vector<std::vector<int>> chains;
  int weight = 1;
  bool operator==(const Rail&) const = default;
};

class RootedLayoutCache;

/// The view of the topology from which the algorithms build their schedules. Isomorphic
/// machines have isomorphic layouts, whatever the order of their nodes, links and ranks.
struct RankLayout {
  int rank_count = 0;
  std::vector<ChassisLayout> chassis;
  RelayPathsByHop relay_paths;  ///< the ring hops that have no direct link but a fabric path
  std::shared_ptr<RootedLayoutCache> rooted_layouts;

  /// The layout for a broadcast or reduce. Its rings are placed relative to `root`, so that
  /// symmetric roots take the same time. Computed on first use, and thread-safe.
  const RankLayout& get_rooted_layout(int root) const;
  /// All ranks, ordered so that neighbours in the order are near in the machine. Within a direct
  /// network, which has no hierarchy, this is rank order.
  std::vector<int> make_locality_order() const;
  /// Rotates each intra-chassis ring to start at each rank, so that all NICs carry traffic. If
  /// `max_rails` is less than the number of start ranks, returns only `max_rails` rails.
  std::vector<Rail> make_rails(int max_rails) const;
  /// Rings through all ranks: at most `max_rings` for a single chassis, and otherwise one per rail
  /// of `make_rails(max_rings)`.
  std::vector<Ring> make_global_rings(int max_rings) const;

  /// Ignores the rooted layouts.
  bool operator==(const RankLayout& other) const {
    return rank_count == other.rank_count && chassis == other.chassis &&
           relay_paths == other.relay_paths;
  }
};

/// Plans on the links that `health` leaves operational. Rings that cross no degraded link are
/// the same as without faults. `gpus` is indexed by rank. `topology` must outlive the layout.
RankLayout compute_rank_layout(const Topology& topology, const std::vector<NodeId>& gpus,
                               const LinkHealth& health = {});

/// States by how much the rings are below the degree bound, for the chassis with the largest
/// shortfall. Unset if all chassis are within 0.5% of it.
std::optional<std::string> describe_ring_shortfall(const RankLayout& layout);

/// The inverse of `gpus`: the rank of each node, or -1 for a node that is not in `gpus`.
std::vector<int> map_nodes_to_ranks(const Topology& topology, const std::vector<NodeId>& gpus);

template <typename Weighted>
int sum_weights(const std::vector<Weighted>& items) {
  int total = 0;
  for (const Weighted& item : items) total += item.weight;
  return total;
}

}  // namespace flitwise

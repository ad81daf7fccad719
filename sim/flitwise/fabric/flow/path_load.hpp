#pragma once

#include <vector>

#include "flitwise/fabric/flow/channel_model_table.hpp"
#include "flitwise/fabric/transfer_plan.hpp"

namespace flitwise::flow {

/// A channel that carries the requests or the responses of a transfer.
struct LoadedHop {
  ChannelId channel = 0;
  NodeId source = 0;
  NodeId target = 0;
  double share = 0;  ///< fraction of the packets that cross `channel`
  const ChannelModel* model = nullptr;
  const PacketCost* cost = nullptr;

  /// The occupancy of `channel` per packet of the transfer.
  double get_load_ps() const { return share * cost->get_total_ps(); }
};

/// The hops of a `TransferPlan`, in the same order.
struct PathLoad {
  PathLoad(const ChannelModelTable& models, const TransferPlan& plan, Time service_latency);

  void visit_hops(const auto& visitor) const {
    for (const LoadedHop& hop : requests) visitor(hop);
    for (const LoadedHop& hop : responses) visitor(hop);
  }

  std::vector<LoadedHop> requests;
  std::vector<LoadedHop> responses;
};

/// The occupancy per packet of the most loaded of `hops`; 0 if there is none.
double compute_max_load_ps(const std::vector<LoadedHop>& hops);

/// Removes the hops that lead into an outage wherever a node can select others, and redistributes
/// their shares. Every node can select if `is_adaptive`, and the first node also if
/// `can_source_select`. Other nodes spray packets round-robin, so back-pressure from one blocked
/// output stops all their inputs. Leaves `hops` unchanged if the first node is blocked.
void avoid_outages(const ChannelModelTable& models, bool is_adaptive, bool can_source_select,
                   std::vector<LoadedHop>& hops);

/// A source injects into whichever first hop is free, so each carries as much as the channels
/// behind it accept. Sets the shares of `hops` accordingly, if that increases the throughput.
/// Other limits keep the packets of all hops together at least `min_interval_ps` apart.
void balance_first_hops(double min_interval_ps, std::vector<LoadedHop>& hops);

}  // namespace flitwise::flow

#pragma once

#include <optional>
#include <vector>

#include "flitwise/fabric/transfer.hpp"

namespace flitwise {

/// The packet formats, channels and limits of a transfer on given routes. Both engines use it.
struct TransferPlan {
  int payload = 0;  ///< bytes in a full packet
  NodeId requester = 0;
  NodeId responder = 0;
  PacketShape request;                  ///< a write packet or a read request
  std::optional<PacketShape> response;  ///< unset for posted writes
  std::vector<ChannelShare> request_channels;
  std::vector<ChannelShare> response_channels;  ///< empty for posted writes
  int window = 0;  ///< limit derived from `Transfer::window` or `backlog`; 0: unlimited
  std::optional<Rate> rate_limit;  ///< limit derived from `Transfer::rate_limit` and `wire_share`
};

/// Returns `nullopt` if the requests or the responses of `transfer` have no route.
std::optional<TransferPlan> plan_transfer(const Topology& topology, const Routes& routes,
                                          const Transfer& transfer);

/// The payload rate at which `plan` saturates its bottleneck channel in the absence of contention.
Rate compute_wire_limit(const Topology& topology, const TransferPlan& plan);

}  // namespace flitwise

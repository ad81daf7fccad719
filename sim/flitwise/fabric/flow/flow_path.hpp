#pragma once

#include <optional>
#include <vector>

#include "flitwise/fabric/flow/max_min_solver.hpp"
#include "flitwise/fabric/flow/outage_effect.hpp"
#include "flitwise/fabric/flow/transfer_timing.hpp"

namespace flitwise::flow {

/// A hop whose packets have a significant probability of reaching the retry limit.
struct UnreliableHop {
  LoadedHop hop;
  PacketShape shape;
};

/// The resolved path of a flow group.
struct FlowPath {
  FlowClassId class_id = 0;
  double capacity = 0;  ///< aggregate bytes per picosecond without contention, net of `outage`
  TransferTiming timing;
  OutageEffect outage;
  int payload = 0;
  PacketShape request;
  std::optional<PacketShape> response;
  std::vector<UnreliableHop> unreliable_hops;
};

}  // namespace flitwise::flow

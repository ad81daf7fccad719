#pragma once

#include <limits>

#include "flitwise/fabric/flow/path_load.hpp"

namespace flitwise::flow {

/// The effect of the current link outages on a transfer.
struct OutageEffect {
  Time end{};        ///< the time at which the last blocked packet can proceed
  double share = 0;  ///< the fraction of the packets that are routed into an outage
  /// The mean number of packets per picosecond that the source can inject during the outage.
  double max_packet_rate = std::numeric_limits<double>::infinity();
};

/// Moves the shares of `load` away from links in an outage where the packet engine's routing does,
/// and returns the remaining effect. `packet_rate` is the rate without an outage, per picosecond.
OutageEffect apply_outages(const ChannelModelTable& models, const TransferPlan& plan,
                           PathSelection path_selection, double packet_rate, PathLoad& load);

}  // namespace flitwise::flow

#pragma once

#include <array>
#include <optional>
#include <utility>
#include <vector>

#include "flitwise/collective/collective.hpp"
#include "flitwise/config/scalable_rate.hpp"
#include "flitwise/config/value.hpp"
#include "flitwise/core/units.hpp"

namespace flitwise {

/// The software costs of a collective kernel under one protocol.
struct ProtocolCosts {
  /// Delay from the API call to the first step, plus the completion latency.
  Time launch_latency{};
  Time hop_latency{};  ///< delay from message delivery to detection by the receiver
  /// `hop_latency` between chassis, where a host proxy thread drives the NIC.
  Time network_hop_latency{};
  Time channel_drift{};  ///< the lag of the slowest channel after one slot per channel
  Time message_gap{};    ///< the idle time of a channel between pipelined messages
  /// The bytes per channel and ring step beyond which channels desynchronise, so that the local
  /// copy of one channel overlaps the sends of others. 0 means that channels stay in lockstep.
  Bytes lockstep_bytes = 0;
  int max_channels = 1;
  std::optional<ScalableRate> channel_rate;  ///< the data rate of one channel; unset if unlimited
  std::optional<ScalableRate> injection_limit;  ///< the maximum total send rate of one GPU
  bool inherits_injection_limit = false;  ///< `injection_limit` is the library's top-level value
  Bytes min_channel_bytes = 1;            ///< the data that a channel takes before the next is used
  double payload_fraction = 1;            ///< data bytes / written bytes; the remainder is flags
  Bytes slot_bytes = 1;                   ///< the maximum size of a channel's pipelined message
};

/// The library's latency-bandwidth model of one algorithm and protocol. Only the tuner reads these
/// parameters; they do not enter the simulated time.
struct TuningEntry {
  Algorithm algorithm = Algorithm::ring;
  CollectiveProtocol protocol = CollectiveProtocol::simple;
  Time base_latency{};
  Time hop_latency{};
  Time network_hop_latency{};
  double ring_efficiency = 1;     ///< the attained fraction of the aggregate ring bandwidth
  double network_efficiency = 1;  ///< the attained fraction of the aggregate NIC bandwidth
};

/// The parameters of a collective library on one GPU generation, from topologies/libraries.
struct CollectiveLibrary {
  int payload_bytes = 0;            ///< the payload bytes per packet that SMs issue
  double duty_cycle = 1;            ///< the fraction of time for which a sender transmits
  double network_duty_cycle = 1;    ///< `duty_cycle` between chassis
  double multicast_efficiency = 1;  ///< data bytes / total bytes to and from a reduction switch
  bool switch_acks = false;         ///< writes that enter a switch are non-posted
  /// Costs under `LaunchMode::single_thread`: the host time per GPU, the additional host time per
  /// GPU and all-to-all peer, and the interval between kernel starts on consecutive GPUs.
  Time launch_per_gpu{};
  Time launch_per_peer{};
  Time launch_stagger{};
  std::array<ProtocolCosts, 5> protocol_costs;  ///< indexed by `CollectiveProtocol`

  std::vector<TuningEntry> tuning_entries;
  double link_efficiency =
      1;                     ///< the fraction of a link's one-way payload rate that the tuner uses
  ScalableRate ll_max_rate;  ///< the tuner's cap on the bandwidth of the LL protocol
  Bytes ll_max_send_bytes = 0;  ///< all-to-all uses LL up to this message size per peer
  int nvls_min_ranks = 0;       ///< the minimum ranks per chassis for the tuner to consider NVLS

  Value definition;

  const ProtocolCosts& get_costs(CollectiveProtocol protocol) const {
    return protocol_costs[std::to_underlying(protocol)];
  }
};

/// `reference` is a built-in name, a file path or a map.
CollectiveLibrary read_library(const Value& reference);

}  // namespace flitwise

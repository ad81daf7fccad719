#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "flitwise/core/histogram.hpp"
#include "flitwise/core/random_stream.hpp"
#include "flitwise/core/units.hpp"
#include "flitwise/topology/routing/routes.hpp"

namespace flitwise {

/// Delivery statistics of one operation. Several transfers may share an instance, which must
/// outlive them. The values are current when a completion callback runs and after
/// `Fabric::finalize_report`.
struct TransferStats {
  /// The measurement window. `measured_bytes` counts the bytes delivered in the window, and
  /// `latency` samples the packets created in the window.
  Time measure_from{};
  Time measure_until = never;
  bool record_latency = true;

  Bytes bytes = 0;
  Bytes measured_bytes = 0;
  /// Starts at packet creation for `Traffic`, and at injection into the first link for a
  /// `Transfer`. Ends at the CRC-checked delivery of a posted write, or of the response otherwise.
  Histogram latency;
  Bytes reissued_bytes = 0;  ///< dropped by a fault and retransmitted by the source
  bool saturated = false;    ///< the offered load exceeded the accepted throughput
  std::string detour;        ///< the most recent path that differed from the fault-free path
};

enum class Access : std::uint8_t {
  write,        ///< posted if every protocol on the path supports posted writes
  acked_write,  ///< non-posted
  read,         ///< `Transfer::to` is the requester
  atomic,       ///< requests carry operands and byte enables; responses carry the original values
};

/// Shared by the transfers that are cancelled together; see `Fabric::apply_cancellations`.
struct CancellationToken {
  bool is_requested = false;
};

/// A closed-loop data transfer from `from` to `to`, at the maximum rate that the fabric and the
/// limits below allow. The endpoints must differ. Either may be a switch with in-network reduction.
struct Transfer {
  Access access = Access::write;
  NodeId from = 0;
  NodeId to = 0;
  Forwarding forwarding = Forwarding::through_gpus;
  Bytes bytes = 0;
  std::optional<Time> until;  ///< if set, packets are injected until this time; `bytes` is ignored
  int payload = 0;            ///< bytes per packet, clamped to the path's maximum; 0: that maximum
  bool address_extension = false;
  bool byte_enables = false;
  /// Relayed data counts as sent only on its first leg, and as delivered only on its last leg.
  bool first_leg = true;
  bool last_leg = true;
  int window = 0;  ///< maximum number of outstanding packets; 0: unlimited
  /// If set, overrides `window` with the packet capacity of the path plus the number of packets
  /// that the path delivers in this duration.
  std::optional<Time> backlog;
  std::optional<Rate> rate_limit;  ///< maximum payload rate
  double wire_share = 1;   ///< maximum fraction of `compute_wire_limit` on the current routes
  Time service_latency{};  ///< delay from the arrival of a request to its response
  TransferStats* stats = nullptr;                   ///< optional statistics sink; may be null
  const CancellationToken* cancellation = nullptr;  ///< may be null; must outlive the transfer
};

/// Selects the destination of each packet of open-loop traffic.
class Destinations {
 public:
  virtual ~Destinations() = default;
  /// Returns the destination of packet number `index` of source `from`. A packet addressed to
  /// `from` is delivered locally.
  virtual NodeId pick(NodeId from, std::int64_t index, RandomStream& random) const = 0;
};

/// Open-loop write traffic. Each source injects packets as a Poisson process until `until`.
struct Traffic {
  std::string name;  ///< seeds the random streams of the sources
  std::vector<NodeId> sources;
  const Destinations* destinations = nullptr;  ///< must outlive the traffic
  Forwarding forwarding = Forwarding::through_gpus;
  Rate rate;        ///< offered payload rate per source
  int payload = 0;  ///< bytes per packet; at most the `max_payload` of every link on the routes
  Time until{};
  TransferStats* stats = nullptr;
};

}  // namespace flitwise

#pragma once

#include <optional>
#include <span>
#include <vector>

#include "flitwise/link/crc/crc_analysis.hpp"
#include "flitwise/topology/topology.hpp"

namespace flitwise {

inline constexpr double seconds_per_year = 365.25 * 24 * 3600;

/// The expected rate of undetected errors on a set of links, from the analysis of their CRCs. It
/// assumes independent bit errors, and saturation of both directions with maximum-length spans.
class CorruptionEstimator {
 public:
  /// Analyses the CRC of each link type among `links`, which takes up to one second per type.
  CorruptionEstimator(const Topology& topology, std::span<const LinkId> links);

  /// The sum over all links at the raw bit error rate `ber`.
  double compute_undetected_per_second(double ber) const;
  /// Returns the raw bit error rate at which the mean time to corruption falls to `years`, or
  /// `std::nullopt` if it is longer at every rate.
  std::optional<double> find_max_ber(double years) const;

 private:
  struct ChannelGroup {
    Protocol protocol;
    CrcStrength strength;
    int channel_count = 0;
  };
  std::vector<ChannelGroup> groups_;
};

}  // namespace flitwise

#include "flitwise/study/stress/corruption_estimator.hpp"

#include <cmath>
#include <cstdint>
#include <map>

namespace flitwise {

CorruptionEstimator::CorruptionEstimator(const Topology& topology, std::span<const LinkId> links) {
  std::map<std::uint32_t, int> channel_counts;
  for (const LinkId link : links) channel_counts[topology.links[link].type] += 2;
  for (const auto& [type, channel_count] : channel_counts) {
    const Protocol& protocol = topology.link_types[type].protocol;
    const int span_bits = get_max_span_bits(protocol);
    // A CRC that is as wide as its span detects every error.
    if (span_bits <= protocol.crc.width) continue;
    groups_.push_back({protocol, analyse_crc(protocol.crc, span_bits), channel_count});
  }
}

double CorruptionEstimator::compute_undetected_per_second(double ber) const {
  double rate = 0;
  for (const ChannelGroup& group : groups_) {
    Protocol protocol = group.protocol;
    protocol.ber = ber;
    rate += group.channel_count *
            compute_undetected_error_stats(protocol, group.strength).undetected_per_second;
  }
  return rate;
}

std::optional<double> CorruptionEstimator::find_max_ber(double years) const {
  const auto exceeds_limit = [&](double ber) {
    return compute_undetected_per_second(ber) * years * seconds_per_year > 1;
  };
  double lower_ber = 1e-30;
  double upper_ber = 0.5;
  if (!exceeds_limit(upper_ber)) return std::nullopt;
  while (upper_ber > 1.00001 * lower_ber) {
    const double midpoint = std::sqrt(lower_ber * upper_ber);
    (exceeds_limit(midpoint) ? upper_ber : lower_ber) = midpoint;
  }
  return lower_ber;
}

}  // namespace flitwise

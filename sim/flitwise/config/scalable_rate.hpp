#pragma once

#include <string_view>

#include "flitwise/config/value.hpp"
#include "flitwise/core/units.hpp"

namespace flitwise {

/// The dependence of a rate on the link rate of the simulated machine.
enum class RateScaling {
  absolute,   ///< "50 GB/s": none
  scaled,     ///< "50 GB/s scaled": proportional
  scaled_up,  ///< "50 GB/s scaled up": proportional, but never less than the stated rate
};

/// A software or device limit, together with the link rate at which it was measured.
struct ScalableRate {
  Rate rate;
  RateScaling scaling = RateScaling::absolute;
  Rate link_rate;  ///< the link rate at which the limit equals `rate`; unused if absolute

  /// The factor that applies to `rate` on links of `link_bytes_per_second`.
  double compute_scale(double link_bytes_per_second) const;
  double compute_bytes_per_second(double link_bytes_per_second) const {
    return rate.to_bytes_per_second() * compute_scale(link_bytes_per_second);
  }
};

/// The text that follows the unit in the input, with its leading space. Empty if absolute.
std::string_view get_scaling_suffix(RateScaling scaling);

/// Parses a rate with an optional scaling suffix. A suffix requires the key `link_rate` in the map
/// `section`.
ScalableRate read_scalable_rate(const Value& value, const Value& section);

}  // namespace flitwise

#pragma once

#include <cstdint>
#include <string>

#include "flitwise/fabric/settings.hpp"

namespace flitwise {

/// The reason for the fidelity at which a scenario ran.
struct FidelityChoice {
  enum class Reason : std::uint8_t {
    requested,
    // `Fidelity::automatic` ran the exact path:
    small_workload,
    unscalable_workload,
    concurrent_collective,
    valiant_routing,
    faults,
    errors,
    arbitration_sensitivity,
    probe_disagreement,
    probe_inconclusive,
    // `Fidelity::automatic` ran at flow fidelity:
    probe_agreement,
  };

  Reason reason = Reason::requested;
  /// The relative difference in time between the shortcut and the exact path in the last probe.
  double probe_error = 0;

  /// The fidelity that `Fidelity::automatic` selects for `reason`, which must not be `requested`.
  Fidelity get_selected_fidelity() const {
    return reason == Reason::probe_agreement ? Fidelity::flow : Fidelity::packet;
  }
  /// A clause such as "flow was within 0.2% of a packet-level probe".
  std::string describe_reason() const;
};

}  // namespace flitwise

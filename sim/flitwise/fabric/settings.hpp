#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <vector>

#include "flitwise/core/units.hpp"
#include "flitwise/link/error_model/error_model.hpp"
#include "flitwise/topology/topology.hpp"

namespace flitwise {

/// `simulate` resolves `automatic` to `packet` or `flow`, so an engine never receives it.
enum class Fidelity { packet, bit, flow, automatic };

/// Assigns `model` to `channels`. A rule overrides earlier rules, unless `model.lane` is set, in
/// which case it is superimposed on them. A channel without a rule has the BER of its protocol.
struct ErrorRule {
  std::vector<ChannelId> channels;  ///< empty selects all channels
  ErrorModel model;
};

/// Injects bit errors at the offsets in `bits`, relative to the first bit of the first flit that
/// starts at or after `at`. Bit i of a flit is transmitted on lane i mod the lane count.
struct ScriptedFlips {
  ChannelId channel = 0;
  Time at{};
  std::vector<std::int64_t> bits;
};

/// A scheduled state change of `links`. For a switch or GPU fault, `links` lists all links of
/// `node`.
struct Fault {
  enum class Action { fail, restore, retrain, set_lanes, set_errors };
  Time at{};
  Action action = Action::fail;
  std::vector<LinkId> links;
  std::optional<NodeId> node;  ///< set if a node fails or is restored
  Time outage{};               ///< duration without transmission, for `retrain` and `set_lanes`
  int lanes = 0;               ///< new lane count, for `set_lanes`
  ErrorModel errors;           ///< new error model, for `set_errors`
};

/// The time window and record limit of the packet trace. Tracing does not affect results.
struct TraceSettings {
  Time packets_from{};
  Time packets_until{};
  std::size_t max_records = 200'000;
};

struct FabricSettings {
  Fidelity fidelity = Fidelity::packet;
  std::uint64_t seed = 1;
  bool fast_forward = true;
  std::vector<ErrorRule> errors;
  std::vector<ScriptedFlips> flips;
  std::vector<Fault> faults;  ///< sorted by `Fault::at`
  std::optional<TraceSettings> trace;
  /// The flow engine multiplies each flow's fair-share weight by a pseudo-random factor between the
  /// inverse of this value and this value. It tests whether a result depends on arbitration.
  double flow_weight_spread = 1;
};

}  // namespace flitwise

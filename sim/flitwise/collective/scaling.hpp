#pragma once

#include "flitwise/collective/launch.hpp"
#include "flitwise/core/work_scale.hpp"

namespace flitwise {

/// Reduces `launch` by `scale`, and keeps its connections, channels and protocol. It first removes
/// pipeline loops or ring steps, down to the count that reaches a steady state. It then divides the
/// message sizes and the delays per message by one factor, so that the links stay equally loaded.
/// The costs per call are removed.
/// The result reproduces the timing of `launch`, but does not compute a valid collective.
CollectiveLaunch scale_launch(CollectiveLaunch launch, const WorkScale& scale);

}  // namespace flitwise

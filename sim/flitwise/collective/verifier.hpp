#pragma once

#include <expected>
#include <string>

#include "flitwise/collective/schedule.hpp"

namespace flitwise {

/// Executes `schedule` symbolically, in ascending and then in descending thread block order. The
/// error describes the first violation: a deadlock, an unreceived message, an out-of-bounds access
/// or an incorrect result. Data is checked only if `schedule.kind` is set.
std::expected<void, std::string> verify_schedule(const Schedule& schedule);

}  // namespace flitwise

#pragma once

#include <expected>
#include <string>

#include "flitwise/collective/collective.hpp"
#include "flitwise/collective/layout.hpp"
#include "flitwise/collective/schedule.hpp"

namespace flitwise {

/// Checks that `algorithm`, which must not be `automatic`, supports `kind` on `layout`. The error
/// message states the unmet requirement and the alternatives.
std::expected<void, std::string> check_algorithm_support(Algorithm algorithm, Collective kind,
                                                         const RankLayout& layout);

struct ScheduleRequest {
  Collective kind = Collective::all_reduce;
  const RankLayout& layout;
  int root = 0;
  int max_rings = 1 << 30;  ///< low if the array is too small to stripe over all rings
};

/// Requires that `check_algorithm_support` succeeds for `algorithm` and `request`.
Schedule make_schedule(Algorithm algorithm, const ScheduleRequest& request);

}  // namespace flitwise

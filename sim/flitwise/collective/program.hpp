#pragma once

#include <memory>

#include "flitwise/collective/communicator.hpp"
#include "flitwise/collective/plan.hpp"
#include "flitwise/collective/schedule.hpp"
#include "flitwise/collective/tuner.hpp"

namespace flitwise {

struct CollectiveProgram {
  std::shared_ptr<const Schedule> schedule;
  CollectivePlan plan;
};

/// Builds the schedule of `choice.algorithm`, and computes its message sizes.
CollectiveProgram make_collective_program(const Communicator& communicator,
                                          const CollectiveSpec& spec, const KernelChoice& choice);

}  // namespace flitwise

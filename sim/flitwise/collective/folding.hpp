#pragma once

#include "flitwise/collective/program.hpp"

namespace flitwise {

/// The number of messages that `program` sends without folding.
double count_messages(const CollectiveProgram& program);

/// Enables folding in `program`. The limits decrease with the thread block count, which bounds the
/// total number of transfers.
void set_folding_limits(CollectiveProgram& program);

}  // namespace flitwise

#pragma once

#include "flitwise/collective/collective.hpp"
#include "flitwise/collective/communicator.hpp"

namespace flitwise {

/// The cut-set upper bound on the algorithm bandwidth (size / time) of `kind`, in bytes per second.
/// For the cut around each GPU and each chassis, it divides the raw rate of the cut's links by the
/// minimum traffic across the cut per byte of the array. Infinite for a single rank.
double compute_collective_bound(const Communicator& communicator, Collective kind);

}  // namespace flitwise

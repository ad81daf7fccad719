#pragma once

#include "flitwise/collective/collective.hpp"
#include "flitwise/collective/communicator.hpp"

namespace flitwise {

struct KernelChoice {
  Algorithm algorithm = Algorithm::ring;
  CollectiveProtocol protocol = CollectiveProtocol::simple;
};

/// Selects the algorithm and protocol that `spec` leaves unspecified by minimising the library's
/// estimated time, as NCCL's tuner does. Throws InputError if the algorithm is unsupported.
KernelChoice choose_kernel(const Communicator& communicator, const CollectiveSpec& spec);

}  // namespace flitwise

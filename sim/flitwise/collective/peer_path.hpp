#pragma once

#include "flitwise/collective/communicator.hpp"
#include "flitwise/collective/schedule.hpp"
#include "flitwise/core/units.hpp"
#include "flitwise/topology/machine.hpp"

namespace flitwise {

/// The store-and-forward path of `connection`, which belongs to `schedule`. Its `nodes` are empty
/// if there is no route.
RelayPath find_connection_path(const Communicator& communicator, const Schedule& schedule,
                               const PeerConnection& connection);

/// True if the library's writes on `path` are acknowledged even where the links allow posted ones.
bool requires_write_acks(const Communicator& communicator, const RelayPath& path);

/// The payload rate of `path` on an otherwise idle fabric, in bytes per second.
double compute_uncontended_rate(const Communicator& communicator, const RelayPath& path);

/// The time from sending a zero-byte write on `path` until its completion. A segment of `path`
/// takes a round trip if `requires_response` is true or if one of its links does not support posted
/// writes.
Time compute_write_completion_latency(const Machine& machine, const RelayPath& path,
                                      bool requires_response);

/// The time that each payload byte of one packet adds to its latency on `path`.
double compute_serialization_seconds_per_byte(const Machine& machine, const RelayPath& path);

}  // namespace flitwise

#pragma once

#include "flitwise/fabric/fabric.hpp"

namespace flitwise {

/// The maximum payload in bytes that every leg of `path` supports for the packets of `transfer`.
int get_max_payload(const Machine& machine, const RelayPath& path, Transfer transfer);

/// Starts `transfer` as a sequence of store-and-forward legs along `path`, which overrides its
/// endpoints and forwarding mode. `transfer.stats` receives the bytes and latency of the last leg,
/// and the fault statistics of all legs. No leg starts after `transfer.cancellation` is requested.
void start_relayed_transfer(Fabric& fabric, const RelayPath& path, Transfer transfer, Action done);

/// Merges `reissued_bytes` and `detour` of `leg_stats` into `total_stats`.
void add_fault_stats(const TransferStats& leg_stats, TransferStats& total_stats);

}  // namespace flitwise

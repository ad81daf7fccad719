#pragma once

#include <string>

#include "flitwise/fabric/relay.hpp"
#include "flitwise/workload/operation.hpp"

namespace flitwise {

/// Returns `Machine::find_relay_path`. Throws `InputError`, located at `error_source`, if `from`
/// equals `to` or no path exists.
RelayPath require_relay_path(const Machine& machine, NodeId from, NodeId to, Relay default_relay,
                             const Value& error_source);

/// The human-readable route of each leg of `path`, joined by ", then ".
std::string describe_relay_path(const Machine& machine, const RelayPath& path);

/// Adds the bytes and latency of `stats` to `result`, and `detour` and `reissued_bytes` as details.
void report_transfer_stats(const TransferStats& stats, OpResult& result);

}  // namespace flitwise

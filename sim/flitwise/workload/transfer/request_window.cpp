#include "flitwise/workload/transfer/request_window.hpp"

#include "flitwise/collective/peer_path.hpp"

namespace flitwise {

Time compute_window_limited_time(const Machine& machine, const RelayPath& path,
                                 const Transfer& transfer, Bytes bytes) {
  const double window_bytes = static_cast<double>(transfer.window) * transfer.payload;
  if (transfer.window == 0 || static_cast<double>(bytes) <= window_bytes) return {};
  const Time round_trip =
      compute_write_completion_latency(machine, path, transfer.access != Access::write) +
      transfer.service_latency;
  return from_seconds(static_cast<double>(bytes) / window_bytes * to_seconds(round_trip));
}

}  // namespace flitwise

#include "flitwise/workload/transfer/relay.hpp"

#include <cstddef>
#include <format>
#include <vector>

namespace flitwise {

RelayPath require_relay_path(const Machine& machine, NodeId from, NodeId to, Relay default_relay,
                             const Value& error_source) {
  const std::vector<Node>& nodes = machine.topology().nodes;
  if (from == to) {
    error_source.fail(std::format("source and destination are both {}; specify two different nodes",
                                  nodes[from].name));
  }
  RelayPath path = machine.find_relay_path(from, to, default_relay);
  // `from` must also be a valid destination, because it receives read requests and acks.
  if (path.nodes.empty() || !is_destination(machine.topology().get_device(from))) {
    error_source.fail(std::format("no route from {} to {}; specify GPUs or CPUs that are connected",
                                  nodes[from].name, nodes[to].name));
  }
  return path;
}

std::string describe_relay_path(const Machine& machine, const RelayPath& path) {
  const Routes& routes = machine.routes(path.forwarding);
  std::string text;
  for (std::size_t index = 0; index + 1 < path.nodes.size(); ++index) {
    if (index > 0) text += ", then ";
    text += describe_path(machine.topology(), routes, path.nodes[index], path.nodes[index + 1]);
  }
  return text;
}

void report_transfer_stats(const TransferStats& stats, OpResult& result) {
  result.bytes += stats.bytes;
  result.latency.merge(stats.latency);
  if (!stats.detour.empty()) result.details.push_back({"detour", stats.detour});
  if (stats.reissued_bytes > 0) result.details.push_back({"reissued_bytes", stats.reissued_bytes});
}

}  // namespace flitwise

#include "flitwise/fabric/relay.hpp"

#include <cstddef>
#include <memory>
#include <utility>

#include "flitwise/fabric/transfer_plan.hpp"

namespace flitwise {
namespace {

Transfer make_leg_transfer(const RelayPath& path, std::size_t leg_index, Transfer transfer) {
  transfer.from = path.nodes[leg_index];
  transfer.to = path.nodes[leg_index + 1];
  transfer.forwarding = path.forwarding;
  return transfer;
}

}  // namespace

int get_max_payload(const Machine& machine, const RelayPath& path, Transfer transfer) {
  const Routes& routes = machine.routes(path.forwarding);
  transfer.payload = 0;
  for (std::size_t leg_index = 0; leg_index + 1 < path.nodes.size(); ++leg_index) {
    const auto plan =
        plan_transfer(machine.topology(), routes, make_leg_transfer(path, leg_index, transfer));
    if (plan) transfer.payload = plan->payload;
  }
  return transfer.payload;
}

void start_relayed_transfer(Fabric& fabric, const RelayPath& path, Transfer transfer, Action done) {
  Transfer leg = make_leg_transfer(path, 0, transfer);
  if (path.nodes.size() == 2) return fabric.start(leg, std::move(done));

  const auto leg_stats = std::make_shared<TransferStats>(TransferStats{.record_latency = false});
  leg.stats = leg_stats.get();
  leg.last_leg = false;
  transfer.first_leg = false;
  RelayPath remaining_path{path.forwarding, {path.nodes.begin() + 1, path.nodes.end()}};
  fabric.start(leg, [&fabric, remaining_path = std::move(remaining_path), transfer, leg_stats,
                     done = std::move(done)] {
    if (transfer.stats) add_fault_stats(*leg_stats, *transfer.stats);
    if (transfer.cancellation != nullptr && transfer.cancellation->is_requested) return done();
    start_relayed_transfer(fabric, remaining_path, transfer, done);
  });
}

void add_fault_stats(const TransferStats& leg_stats, TransferStats& total_stats) {
  total_stats.reissued_bytes += leg_stats.reissued_bytes;
  if (!leg_stats.detour.empty()) total_stats.detour = leg_stats.detour;
}

}  // namespace flitwise

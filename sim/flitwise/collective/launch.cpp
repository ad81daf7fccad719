#include "flitwise/collective/launch.hpp"

#include <algorithm>
#include <ranges>

#include "flitwise/collective/peer_path.hpp"
#include "flitwise/fabric/transfer_plan.hpp"

namespace flitwise {

bool CollectiveLaunch::crosses_changed_link(const LinkHealth& health) const {
  const Machine& machine = communicator->machine;
  const LinkHealth& planned_health = machine.get_health();
  if (health == planned_health) return false;
  const auto is_changed = [&](const ChannelShare& hop) {
    const LinkId link = get_link_id(hop.channel);
    return (health.empty() ? 1 : health[link]) !=
           (planned_health.empty() ? 1 : planned_health[link]);
  };
  for (const PeerConnection& connection : program.schedule->connections) {
    const RelayPath path = find_connection_path(*communicator, *program.schedule, connection);
    const Access access =
        requires_write_acks(*communicator, path) ? Access::acked_write : Access::write;
    for (const auto [source, destination] : std::views::pairwise(path.nodes)) {
      const auto plan = plan_transfer(machine.topology(), machine.routes(path.forwarding),
                                      {.access = access, .from = source, .to = destination});
      if (!plan || std::ranges::any_of(plan->request_channels, is_changed) ||
          std::ranges::any_of(plan->response_channels, is_changed)) {
        return true;
      }
    }
  }
  return false;
}

bool CollectiveLaunch::has_same_schedule(const CollectiveLaunch& other) const {
  const Schedule& first = *program.schedule;
  const Schedule& second = *other.program.schedule;
  const auto has_same_relays = [&](const PeerConnection& connection) {
    return find_connection_path(*communicator, first, connection).nodes ==
           find_connection_path(*other.communicator, second, connection).nodes;
  };
  return first.connections == second.connections && first.switches == second.switches &&
         std::ranges::equal(first.thread_blocks, second.thread_blocks, {},
                            &ThreadBlock::channel_fraction, &ThreadBlock::channel_fraction) &&
         std::ranges::all_of(first.connections, has_same_relays);
}

}  // namespace flitwise

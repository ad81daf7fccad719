// Property tests of the routes that `LinkStates` provides while links fail and recover.
#include <gtest/gtest.h>

#include <algorithm>
#include <ranges>
#include <vector>

#include "flitwise/fabric/tests/fault_generator.hpp"
#include "flitwise/topology/analysis/uniform_load.hpp"

namespace flitwise {
namespace {

/// The channel sequence of each next-hop group on the route from `source` to `destination`.
using RouteGroups = std::vector<std::vector<ChannelId>>;

RouteGroups list_route_groups(const Topology& topology, const Routes& routes, NodeId source,
                              NodeId destination) {
  RouteGroups groups;
  for (const ChannelShare& hop : compute_channel_shares(topology, routes, source, destination)) {
    groups.emplace_back(std::from_range, routes.get_channels(routes.get_next_hop_group(
                                             topology.get_source(hop.channel), destination)));
  }
  return groups;
}

double get_link_health(const LinkHealth& health, LinkId link) {
  return health.empty() ? 1 : health[link];
}

/// True if `groups` is a route whose links all have equal values in both health vectors.
bool is_route_unaffected(const RouteGroups& groups, const LinkHealth& old_health,
                         const LinkHealth& new_health) {
  return !groups.empty() && std::ranges::all_of(groups | std::views::join, [&](ChannelId id) {
    return get_link_health(old_health, get_link_id(id)) ==
           get_link_health(new_health, get_link_id(id));
  });
}

TEST(RouteStability, OnlyRoutesOverChangedLinksChange) {
  for (int seed = 0; seed < get_trial_count(180); ++seed) {
    SCOPED_TRACE(seed);
    RandomStream random(seed, "routes");
    const auto machine = make_fault_test_machine(seed);
    const Topology& topology = machine->topology();
    const auto forwarding = seed % 4 == 3 ? Forwarding::around_gpus : Forwarding::through_gpus;
    std::vector<NodeId> endpoints = topology.gpus;
    endpoints.append_range(topology.cpus);
    Scheduler scheduler;
    LinkStates link_states(*machine, scheduler, {});
    const FaultGenerator generator(topology, std::vector(topology.links.size(), true));
    for (const Fault& fault : generator.draw_faults(random, 5, Time{1000}, 0.5)) {
      const Routes old_routes = link_states.get_routes(forwarding);
      const LinkHealth old_health = link_states.get_health();
      link_states.apply_fault(fault);
      const Routes& routes = link_states.get_routes(forwarding);
      const LinkHealth& health = link_states.get_health();
      const Routes reference = build_routes(topology, forwarding, health);
      const bool is_repair = std::ranges::any_of(fault.links, [&](LinkId link) {
        return get_link_health(health, link) > get_link_health(old_health, link);
      });
      for (int sample = 0; sample < 60; ++sample) {
        const NodeId source = endpoints[random.below(endpoints.size())];
        const NodeId destination = endpoints[random.below(endpoints.size())];
        const RouteGroups groups = list_route_groups(topology, routes, source, destination);
        const RouteGroups old_groups = list_route_groups(topology, old_routes, source, destination);
        const RouteGroups fault_free_groups =
            list_route_groups(topology, machine->routes(forwarding), source, destination);
        if (is_route_unaffected(fault_free_groups, {}, health)) {
          ASSERT_EQ(groups, fault_free_groups) << source << " " << destination;
        } else if (!is_repair && is_route_unaffected(old_groups, old_health, health)) {
          ASSERT_EQ(groups, old_groups) << source << " " << destination;
        }
        ASSERT_EQ(groups.empty(),
                  reference.get_next_hop_group(source, destination) == Routes::no_route);
        if (groups.empty()) continue;
        ASSERT_EQ(
            topology.get_target(find_first_path(topology, routes, source, destination).back()),
            destination);
        for (const ChannelId id : groups | std::views::join)
          ASSERT_GT(get_link_health(health, get_link_id(id)), 0);
      }
    }
  }
}

TEST(RouteStability, AlgorithmicGridRoutesSurviveFallbackToTables) {
  const auto machine = generate_machine("torus, dims: [24, 22]");
  const Topology& topology = machine->topology();
  ASSERT_TRUE(topology.grid);
  Scheduler scheduler;
  LinkStates link_states(*machine, scheduler, {});
  link_states.apply_fault({.links = {100}});
  const Routes& routes = link_states.get_routes(Forwarding::through_gpus);
  RandomStream random(1, "pairs");
  for (int sample = 0; sample < 2000; ++sample) {
    const auto source = static_cast<NodeId>(random.below(topology.gpus.size()));
    const auto destination = static_cast<NodeId>(random.below(topology.gpus.size()));
    const RouteGroups expected =
        list_route_groups(topology, machine->routes(Forwarding::through_gpus), source, destination);
    if (!is_route_unaffected(expected, {}, link_states.get_health())) continue;
    ASSERT_EQ(list_route_groups(topology, routes, source, destination), expected);
  }
}

TEST(RouteStability, DetoursReachCutBoundOnHybridCubeMesh) {
  const auto machine = parse_machine("dgx1-p100");
  const Topology& topology = machine->topology();
  for (LinkId link = 0; link < topology.links.size(); ++link) {
    const auto [first, second] = topology.links[link].ends;
    if (std::max(first, second) >= 8 || first / 4 == second / 4) continue;
    LinkHealth health(topology.links.size(), 1);
    health[link] = 0;
    // Per direction, 16 flows cross the 3 remaining links between the quads.
    EXPECT_EQ(std::ranges::max(compute_uniform_load(*machine, health).flows), 6) << link;
  }
}

}  // namespace
}  // namespace flitwise

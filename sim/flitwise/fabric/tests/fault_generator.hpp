#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <format>
#include <iterator>
#include <memory>
#include <string>
#include <vector>

#include "flitwise/fabric/tests/fabric_fixture.hpp"

namespace flitwise {

/// Returns machine number `seed`: in turn a generated topology, a random graph, and a built-in
/// machine, cluster or user-defined table. The first two cycle through the routing algorithms.
inline std::shared_ptr<const Machine> make_fault_test_machine(int seed) {
  constexpr std::array algorithms{"minimal", "dimension-order", "adaptive", "valiant", "minimal"};
  static const std::vector<std::shared_ptr<const Machine>> fixed_machines{
      parse_machine("dgx1-p100"),
      parse_machine("dgx1-v100"),
      parse_machine("dgx-h100"),
      parse_machine("dgx2"),
      parse_machine("power8-minsky"),
      parse_machine("frontier-mi250x"),
      parse_machine("{generate: cluster, node: dgx1-p100, nodes: 3, arity: 2}"),
      parse_machine("{generate: cluster, node: dgx-a100, nodes: 2, network: fat-tree, arity: 4}"),
      generate_machine("ring, size: 6, routing: {virtual_channels: 3, table: ["
                       "{at: gpu0, to: gpu2, via: gpu5}, {at: gpu5, to: gpu2, via: gpu4}]}")};
  const int index = seed / 3;
  const std::string algorithm = algorithms[index % algorithms.size()];
  if (seed % 3 == 0) {
    const char* generator = small_generator_specs[index % std::size(small_generator_specs)];
    return generate_machine(std::format("{}, routing: {}", generator, algorithm));
  }
  if (seed % 3 == 1) return parse_machine(make_random_topology(seed, algorithm));
  return fixed_machines[index % fixed_machines.size()];
}

/// Draws faults on the links flagged in `is_eligible`, and on the nodes that have no other link.
class FaultGenerator {
 public:
  FaultGenerator(const Topology& topology, const std::vector<bool>& is_eligible) {
    std::vector<std::vector<LinkId>> node_links(topology.nodes.size());
    for (LinkId link = 0; link < topology.links.size(); ++link) {
      if (is_eligible[link]) link_targets_.push_back({.links = {link}});
      for (const NodeId node : topology.links[link].ends) node_links[node].push_back(link);
    }
    for (NodeId node = 0; node < node_links.size(); ++node) {
      if (std::ranges::all_of(node_links[node], [&](LinkId link) { return is_eligible[link]; }))
        node_targets_.push_back({.links = node_links[node], .node = node});
    }
  }

  /// Returns `count` faults before `end_time`, some at time 0 or 1 ps apart, and a later `restore`
  /// for each fault with probability `restore_probability`. Empty if no link is eligible.
  std::vector<Fault> draw_faults(RandomStream& random, int count, Time end_time,
                                 double restore_probability) const {
    const auto draw_time = [&] {
      return Time{static_cast<std::int64_t>(random.below(end_time.count()))};
    };
    std::vector<Fault> faults;
    for (Time time{}; count > 0 && !link_targets_.empty(); --count) {
      const bool is_node_fault = !node_targets_.empty() && random.below(4) == 0;
      const std::vector<Fault>& targets = is_node_fault ? node_targets_ : link_targets_;
      Fault fault = targets[random.below(targets.size())];
      fault.at = time = random.below(3) == 0 ? time + Time(random.below(2)) : draw_time();
      if (!is_node_fault && random.below(2) == 0)
        fault.action = static_cast<Fault::Action>(random.below(5));
      if (fault.action == Fault::Action::retrain || fault.action == Fault::Action::set_lanes)
        fault.outage = draw_time() / 8;
      fault.lanes = 1;
      fault.errors.ber = 1e-5;
      faults.push_back(fault);
      if (random.unit() < restore_probability)
        faults.push_back({time + draw_time() / 4, Fault::Action::restore, fault.links, fault.node});
    }
    std::ranges::stable_sort(faults, {}, &Fault::at);
    return faults;
  }

 private:
  std::vector<Fault> link_targets_;
  std::vector<Fault> node_targets_;
};

}  // namespace flitwise

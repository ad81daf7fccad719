#include "flitwise/topology/routing/routing_reader.hpp"

#include <algorithm>
#include <format>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/topology/node_names.hpp"

namespace flitwise {
namespace {

RoutingAlgorithm read_routing_algorithm(const Value& name) {
  return name.choice<RoutingAlgorithm>({{"minimal", RoutingAlgorithm::minimal},
                                        {"dimension-order", RoutingAlgorithm::dimension_order},
                                        {"adaptive", RoutingAlgorithm::adaptive},
                                        {"valiant", RoutingAlgorithm::valiant},
                                        {"table", RoutingAlgorithm::table}});
}

/// Expands the entries of `routing.table` into one validated RouteRule per (`at`, `to`) pair.
class RouteTableReader {
 public:
  explicit RouteTableReader(const Topology& topology)
      : topology_(topology), names_(topology.nodes) {
    for (const Link& link : topology.links) {
      adjacent_pairs_.insert(std::minmax(link.ends[0], link.ends[1]));
    }
  }

  /// Returns the rules sorted by destination.
  std::vector<RouteRule> read_rules(const Value& table) && {
    for (const Value& entry : table.items()) read_entry(entry.allow({"at", "to", "via"}));
    if (rules_.empty()) {
      table.fail(
          "`table` defines 0 rules, but at least 1 is required; add a rule such as "
          "{at: gpu0, to: gpu2, via: gpu1}");
    }
    std::ranges::stable_sort(rules_, {}, &RouteRule::destination);
    return std::move(rules_);
  }

 private:
  void read_entry(const Value& entry) {
    const std::vector<NodeId> next_hops = names_.resolve_nodes(entry.at("via"));
    const std::vector<NodeId> destinations = names_.resolve_nodes(entry.at("to"));
    for (const NodeId node : names_.resolve_nodes(entry.at("at"))) {
      for (const NodeId next_hop : next_hops) {
        if (adjacent_pairs_.contains(std::minmax(node, next_hop))) continue;
        entry.at("via").fail(
            std::format("{0} has no link to {1}; `via` must list nodes adjacent to {0}",
                        get_node_name(node), get_node_name(next_hop)));
      }
      for (const NodeId destination : destinations) {
        if (destination != node)
          add_rule({node, destination, next_hops, entry.get_origin()}, entry);
      }
    }
  }

  void add_rule(RouteRule rule, const Value& entry) {
    if (!is_destination(topology_.get_device(rule.destination))) {
      entry.at("to").fail(
          std::format("{} is not a packet destination; `to` must name a GPU or a CPU",
                      get_node_name(rule.destination)));
    }
    if (!pairs_with_rule_.emplace(rule.node, rule.destination).second) {
      entry.fail(
          std::format("duplicate rule for `at` {} and `to` {}; list all next hops in one `via`",
                      get_node_name(rule.node), get_node_name(rule.destination)));
    }
    if (rules_.size() == max_nodes) {
      entry.fail(std::format(
          "`table` expands to more than the limit of {} rules; narrow the `at` and `to` ranges",
          max_nodes));
    }
    rules_.push_back(std::move(rule));
  }

  const std::string& get_node_name(NodeId node) const { return topology_.nodes[node].name; }

  const Topology& topology_;
  NodeNames names_;
  std::set<std::pair<NodeId, NodeId>> adjacent_pairs_;   ///< lower NodeId first
  std::set<std::pair<NodeId, NodeId>> pairs_with_rule_;  ///< (`at`, `to`)
  std::vector<RouteRule> rules_;
};

}  // namespace

void read_routing(const Value& routing, Topology& topology) {
  const Value options = routing.is_scalar()
                            ? Value::of_map({{"algorithm", routing}}, routing.get_location())
                            : routing;
  // `extend` is an alias of `algorithm`: --set rewrites `routing: adaptive` to
  // `{extend: adaptive, ...}`.
  options.allow({"algorithm", "relay", "table", "virtual_channels", "extend"});
  if (const auto relay = options.find("relay")) {
    topology.relay = relay->choice<Relay>(
        {{"forward", Relay::forward}, {"store", Relay::store}, {"none", Relay::none}});
  }
  Routing& config = topology.routing;
  const auto algorithm = options.find("algorithm").or_else([&] { return options.find("extend"); });
  const auto table = options.find("table");
  if (algorithm) config = {read_routing_algorithm(*algorithm)};
  if (algorithm ? config.algorithm == RoutingAlgorithm::table : table.has_value()) {
    if (topology.chassis_count > 1) {
      options.fail(
          std::format("a routing table applies to one chassis, but the cluster has {}; move "
                      "`routing` into the cluster's `node`",
                      topology.chassis_count));
    }
    config = {RoutingAlgorithm::table, RouteTableReader(topology).read_rules(options.at("table"))};
  } else if (table) {
    table->fail(std::format(
        "`table` requires `algorithm: table`, but the algorithm is {}; remove one of the two keys",
        algorithm->text()));
  }
  if (const auto virtual_channels = options.find("virtual_channels")) {
    if (config.table.empty()) {
      virtual_channels->fail(
          "`virtual_channels` requires a routing `table`; remove the key, because built-in "
          "algorithms compute their own VC count");
    }
    config.table_vc_count = virtual_channels->integer(1, 64);
  }
}

}  // namespace flitwise

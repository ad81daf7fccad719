#include "flitwise/workload/traffic.hpp"

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <format>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include "flitwise/workload/measurement_window.hpp"
#include "flitwise/workload/transfer/relay.hpp"
#include "flitwise/workload/transfer/transfer_sizes.hpp"

namespace flitwise {
namespace {

/// Traverses every route that a traffic pattern can use, to verify reachability and to compute the
/// maximum payload that all of those routes support.
class TrafficRouteChecker {
 public:
  TrafficRouteChecker(const Machine& machine, Forwarding forwarding, const Value& spec)
      : machine_(machine),
        topology_(machine.topology()),
        routes_(machine.routes(forwarding)),
        is_reachability_transitive_(forwarding == Forwarding::through_gpus),
        spec_(spec),
        last_target_by_node_(topology_.nodes.size(), std::numeric_limits<NodeId>::max()) {}

  int compute_max_payload(const TrafficPattern& pattern) {
    int global_max_payload = max_payload_;
    for (const LinkType& type : topology_.link_types) {
      global_max_payload = std::min(global_max_payload, type.protocol.max_payload);
    }
    const std::span<const NodeId> sources = pattern.sources;
    for (std::size_t index = 0; index < pattern.targets.size(); ++index) {
      // After all sources have reached the first target and `max_payload_` is at its lower bound,
      // one source per remaining target is sufficient. This avoids quadratic time.
      const bool is_one_source_sufficient =
          index > 0 && is_reachability_transitive_ && max_payload_ == global_max_payload;
      const std::size_t source_count = is_one_source_sufficient ? 1 : sources.size();
      traverse_routes(pattern.paired ? sources.subspan(index, 1) : sources.first(source_count),
                      pattern.targets[index]);
    }
    const bool has_no_links = max_payload_ == std::numeric_limits<int>::max();
    return has_no_links || routes_.path_selection == PathSelection::valiant ? global_max_payload
                                                                            : max_payload_;
  }

 private:
  /// Depth-first search over the next hops from `sources` to `target`.
  void traverse_routes(std::span<const NodeId> sources, NodeId target) {
    last_target_by_node_[target] = target;
    for (const NodeId source : sources) {
      if (source != target && (!is_reachability_transitive_ ||
                               routes_.get_next_hop_group(source, target) == Routes::no_route)) {
        require_single_leg(source, target);
      }
      visit_node(source, target);
    }
    while (!stack_.empty()) {
      const NodeId node = stack_.back();
      stack_.pop_back();
      for (const ChannelId channel :
           routes_.get_channels(routes_.get_next_hop_group(node, target))) {
        max_payload_ =
            std::min(max_payload_, topology_.get_protocol(get_link_id(channel)).max_payload);
        visit_node(topology_.get_target(channel), target);
      }
    }
  }

  void visit_node(NodeId node, NodeId target) {
    if (std::exchange(last_target_by_node_[node], target) != target) stack_.push_back(node);
  }

  void require_single_leg(NodeId from, NodeId to) const {
    if (require_relay_path(machine_, from, to, Relay::forward, spec_).nodes.size() == 2) return;
    spec_.fail(std::format(
        "the path from {} to {} has a store-and-forward relay, which `traffic` does not support; "
        "set `routing.relay` to forward",
        topology_.nodes[from].name, topology_.nodes[to].name));
  }

  const Machine& machine_;
  const Topology& topology_;
  const Routes& routes_;
  bool is_reachability_transitive_;
  const Value& spec_;
  /// The target of the most recent search that visited each node; serves as the visited set.
  std::vector<NodeId> last_target_by_node_;
  std::vector<NodeId> stack_;
  int max_payload_ = std::numeric_limits<int>::max();
};

class TrafficOperation final : public Operation {
 public:
  TrafficOperation(TrafficPattern pattern, const Value& spec, const Machine& machine)
      : pattern_(std::move(pattern)), window_(spec) {
    const bool can_gpus_forward =
        machine.topology().relay.value_or(Relay::forward) == Relay::forward;
    traffic_.sources = pattern_.sources;
    traffic_.forwarding = can_gpus_forward ? Forwarding::through_gpus : Forwarding::around_gpus;
    traffic_.rate = spec.at("rate").rate();
    traffic_.payload = read_packet_payload(
        spec,
        TrafficRouteChecker(machine, traffic_.forwarding, spec).compute_max_payload(pattern_));
    traffic_.stats = &stats_;
  }

  void start(Runtime& runtime, Action done) override {
    traffic_.name = std::format("traffic {}", runtime.traffic_started++);
    RandomStream random(runtime.seed, traffic_.name + " pattern");
    destinations_ = pattern_.destinations(random);
    traffic_.destinations = destinations_.get();
    traffic_.until = window_.start_run(runtime.scheduler.now(), stats_);
    runtime.fabric.start(traffic_, std::move(done));
  }

  void report(OpResult& result) const override {
    report_transfer_stats(stats_, result);
    result.bandwidth_GBps = window_.compute_bandwidth_GBps(stats_);
    result.offered_GBps = traffic_.rate.to_GBps() * static_cast<double>(traffic_.sources.size());
    result.details.push_back({"pattern", pattern_.name});
    result.details.push_back({"payload_bytes", std::int64_t{traffic_.payload}});
    result.details.push_back({"offered_GBps", *result.offered_GBps});
    result.details.push_back({"saturated", stats_.saturated});
  }

 private:
  TrafficPattern pattern_;
  MeasurementWindow window_;
  Traffic traffic_;
  std::unique_ptr<Destinations> destinations_;
  TransferStats stats_;
};

}  // namespace

std::unique_ptr<Operation> read_traffic(const std::string& /*op*/, const Value& spec,
                                        const Machine& machine) {
  spec.allow(
      {"pattern", "rate", "duration", "warmup", "payload", "gpus", "self", "target", "share"});
  return make_traffic(read_traffic_pattern(spec, machine), spec, machine);
}

std::unique_ptr<Operation> make_traffic(TrafficPattern pattern, const Value& spec,
                                        const Machine& machine) {
  return std::make_unique<TrafficOperation>(std::move(pattern), spec, machine);
}

}  // namespace flitwise

#include "flitwise/workload/traffic/traffic_patterns.hpp"

#include <cmath>
#include <cstddef>
#include <cstdint>
#include <format>
#include <limits>
#include <utility>

#include "flitwise/config/named_rows.hpp"

namespace flitwise {
namespace {

/// The participating GPUs and the options of a pattern. The rank of a GPU is its index in `gpus`.
struct TrafficGroup {
  std::vector<NodeId> gpus;
  std::vector<std::uint32_t> rank_by_node;
  bool allows_self = false;  ///< a GPU may be its own destination
  NodeId target = 0;
  double hotspot_probability = 0.5;

  /// The number of possible destinations per source.
  std::size_t get_destination_count() const { return gpus.size() - !allows_self; }
  /// Destination number `index` of source `from`, in cyclic rank order starting after `from`.
  NodeId get_destination(NodeId from, std::size_t index) const {
    const std::size_t rank = rank_by_node[from] + 1 + index;
    return gpus[rank < gpus.size() ? rank : rank - gpus.size()];
  }
  NodeId sample_destination(NodeId from, RandomStream& random) const {
    return get_destination(from, random.below(get_destination_count()));
  }
};

/// Adapts a callable to the `Destinations` interface.
template <typename Selector>
class FunctionDestinations final : public Destinations {
 public:
  explicit FunctionDestinations(Selector selector) : selector_(std::move(selector)) {}
  NodeId pick(NodeId from, std::int64_t index, RandomStream& random) const override {
    return selector_(from, index, random);
  }

 private:
  Selector selector_;
};

/// A pattern in which every GPU of `group` is a source, and `selector` is called per packet.
template <typename Selector>
TrafficPattern make_per_packet_pattern(const TrafficGroup& group, const Selector& selector) {
  return {.sources = group.gpus, .targets = group.gpus, .destinations = [selector](RandomStream&) {
            return std::make_unique<FunctionDestinations<Selector>>(selector);
          }};
}

std::unique_ptr<Destinations> make_fixed_destinations(std::vector<NodeId> destination_by_node) {
  auto select_destination = [table = std::move(destination_by_node)](
                                NodeId from, std::int64_t, RandomStream&) { return table[from]; };
  return std::make_unique<FunctionDestinations<decltype(select_destination)>>(
      std::move(select_destination));
}

/// A pattern in which each rank sends only to `get_destination(rank)`. A GPU that maps to itself is
/// not a source, unless `group.allows_self` is set.
TrafficPattern make_paired_pattern(const TrafficGroup& group,
                                   const std::function<NodeId(std::size_t)>& get_destination) {
  TrafficPattern pattern{.paired = true};
  std::vector<NodeId> destination_by_node(group.rank_by_node.size());
  for (const NodeId gpu : group.gpus) {
    destination_by_node[gpu] = get_destination(group.rank_by_node[gpu]);
    if (destination_by_node[gpu] == gpu && !group.allows_self) continue;
    pattern.sources.push_back(gpu);
    pattern.targets.push_back(destination_by_node[gpu]);
  }
  pattern.destinations = [destination_by_node](RandomStream&) {
    return make_fixed_destinations(destination_by_node);
  };
  return pattern;
}

TrafficPattern make_uniform_pattern(const TrafficGroup& group) {
  return make_per_packet_pattern(group, [group](NodeId from, std::int64_t, RandomStream& random) {
    return group.sample_destination(from, random);
  });
}

TrafficPattern make_all_to_all_pattern(const TrafficGroup& group) {
  return make_per_packet_pattern(group, [group](NodeId from, std::int64_t index, RandomStream&) {
    return group.get_destination(from,
                                 static_cast<std::size_t>(index) % group.get_destination_count());
  });
}

TrafficPattern make_hotspot_pattern(const TrafficGroup& group) {
  TrafficPattern pattern =
      make_per_packet_pattern(group, [group](NodeId from, std::int64_t, RandomStream& random) {
        const bool is_hotspot_packet = (from != group.target || group.allows_self) &&
                                       random.unit() <= group.hotspot_probability;
        return is_hotspot_packet ? group.target : group.sample_destination(from, random);
      });
  pattern.targets.push_back(group.target);
  return pattern;
}

TrafficPattern make_permutation_pattern(const TrafficGroup& group) {
  const auto sample_permutation = [group](RandomStream& random) {
    std::vector<NodeId> destination_by_node(group.rank_by_node.size());
    for (const NodeId gpu : group.gpus) destination_by_node[gpu] = gpu;
    // Fisher-Yates shuffle if `allows_self`; otherwise Sattolo's algorithm, which produces no fixed
    // points.
    for (std::size_t rank = group.gpus.size() - 1; rank > 0; --rank) {
      std::swap(destination_by_node[group.gpus[rank]],
                destination_by_node[group.gpus[random.below(rank + group.allows_self)]]);
    }
    return make_fixed_destinations(std::move(destination_by_node));
  };
  return {.sources = group.gpus, .targets = group.gpus, .destinations = sample_permutation};
}

TrafficPattern make_incast_pattern(const TrafficGroup& group) {
  return make_paired_pattern(group, [&](std::size_t) { return group.target; });
}

TrafficPattern make_neighbor_pattern(const TrafficGroup& group) {
  return make_paired_pattern(
      group, [&](std::size_t rank) { return group.gpus[(rank + 1) % group.gpus.size()]; });
}

/// Transposes the row-major matrix of ranks whose aspect ratio is closest to 1.
TrafficPattern make_transpose_pattern(const TrafficGroup& group) {
  auto row_count = static_cast<std::size_t>(std::sqrt(group.gpus.size()));
  while (group.gpus.size() % row_count != 0) --row_count;
  const std::size_t column_count = group.gpus.size() / row_count;
  return make_paired_pattern(group, [&](std::size_t rank) {
    return group.gpus[rank % column_count * row_count + rank / column_count];
  });
}

TrafficPattern make_bit_complement_pattern(const TrafficGroup& group) {
  return make_paired_pattern(
      group, [&](std::size_t rank) { return group.gpus[group.gpus.size() - 1 - rank]; });
}

struct TrafficPatternKind {
  const char* name;
  TrafficPattern (*make_pattern)(const TrafficGroup&);
  bool has_target = false;
  bool has_share = false;
};

constexpr TrafficPatternKind traffic_pattern_kinds[] = {
    {"uniform", make_uniform_pattern},
    {"permutation", make_permutation_pattern},
    {"all-to-all", make_all_to_all_pattern},
    {"hotspot", make_hotspot_pattern, true, true},
    {"incast", make_incast_pattern, true},
    {"neighbour", make_neighbor_pattern},
    {"neighbor", make_neighbor_pattern},
    {"transpose", make_transpose_pattern},
    {"bit-complement", make_bit_complement_pattern},
};

TrafficGroup read_traffic_group(const Value& spec, const TrafficPatternKind& kind,
                                const Machine& machine) {
  const Topology& topology = machine.topology();
  const auto gpus = spec.find("gpus");
  TrafficGroup group{.gpus = gpus ? machine.nodes(*gpus) : topology.gpus};
  if (group.gpus.empty()) {
    spec.fail("`traffic` requires at least one GPU, but `gpus` or the topology contains none");
  }
  constexpr auto no_rank = std::numeric_limits<std::uint32_t>::max();
  group.rank_by_node.assign(topology.nodes.size(), no_rank);
  for (std::uint32_t rank = 0; rank < group.gpus.size(); ++rank) {
    const NodeId gpu = group.gpus[rank];
    if (std::exchange(group.rank_by_node[gpu], rank) != no_rank) {
      spec.at("gpus").fail(topology.nodes[gpu].name + " is listed twice; remove the duplicate");
    }
  }
  if (const auto self = spec.find("self")) group.allows_self = self->boolean();
  group.target = group.gpus.front();
  if (const auto target = spec.find("target")) {
    if (!kind.has_target) {
      target->fail(std::format(
          "`target` applies only to the patterns hotspot and incast, but `pattern` is {}",
          kind.name));
    }
    group.target = machine.node(*target);
  }
  if (const auto share = spec.find("share")) {
    if (!kind.has_share) {
      share->fail(std::format("`share` applies only to the pattern hotspot, but `pattern` is {}",
                              kind.name));
    }
    group.hotspot_probability = share->number(0, 1);
  }
  return group;
}

}  // namespace

TrafficPattern read_traffic_pattern(const Value& spec, const Machine& machine) {
  const auto name = spec.find("pattern");
  const TrafficPatternKind& kind =
      name ? get_row_by_name(*name, traffic_pattern_kinds) : traffic_pattern_kinds[0];
  const TrafficGroup group = read_traffic_group(spec, kind, machine);
  TrafficPattern pattern = kind.make_pattern(group);
  pattern.name = kind.name;
  if (pattern.paired ? pattern.sources.empty() : group.get_destination_count() == 0) {
    spec.fail(std::format(
        "`pattern` {} maps every source to itself for a GPU count of {}; change `pattern` or add "
        "GPUs",
        kind.name, group.gpus.size()));
  }
  return pattern;
}

}  // namespace flitwise

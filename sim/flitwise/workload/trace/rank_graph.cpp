#include "flitwise/workload/trace/rank_graph.hpp"

#include <algorithm>
#include <cstddef>
#include <format>
#include <set>
#include <string>
#include <unordered_map>
#include <utility>

namespace flitwise::chakra {
namespace {

struct DependencyEdge {
  std::uint32_t node;
  bool is_hard;  ///< a soft edge may be dropped to break a cycle
};
using DependencyLists = std::vector<std::vector<DependencyEdge>>;

/// Returns the predecessors of each node as node indices, and frees the id lists in `graph.trace`.
DependencyLists resolve_dependency_ids(RankGraph& graph, bool data_dependencies_only) {
  Trace& trace = graph.trace;
  std::unordered_map<std::uint64_t, std::uint32_t> index_by_id;
  for (std::uint32_t node = 0; node < trace.nodes.size(); ++node) {
    if (!index_by_id.emplace(trace.nodes[node].id, node).second) {
      trace.throw_node_error(node, "has a duplicate `id`; node ids must be unique within a file");
    }
  }
  const bool is_captured = std::ranges::any_of(trace.nodes, &TraceNode::is_cpu_op);
  DependencyLists predecessors(trace.nodes.size());
  for (std::uint32_t node = 0; node < trace.nodes.size(); ++node) {
    for (const std::uint64_t id : std::exchange(trace.nodes[node].data_dependencies, {})) {
      if (!index_by_id.contains(id)) {
        trace.throw_node_error(node, std::format("has a data dependency on missing node {}; check "
                                                 "whether the file is truncated",
                                                 id));
      }
      predecessors[node].push_back({index_by_id[id], true});
    }
    for (const std::uint64_t id : std::exchange(trace.nodes[node].control_dependencies, {})) {
      if (data_dependencies_only) break;
      if (index_by_id.contains(id)) {
        predecessors[node].push_back({index_by_id[id], !is_captured});
      } else {
        ++graph.missing_dependency_count;
      }
    }
  }
  return predecessors;
}

/// Kahn's topological sort with soft edges. If no node has in-degree 0, it selects the first node
/// in file order that has no unresolved hard edge.
class TopologicalSorter {
 public:
  static constexpr std::uint32_t unsorted = ~0U;

  explicit TopologicalSorter(const DependencyLists& predecessors)
      : successors_(predecessors.size()),
        in_degrees_(predecessors.size()),
        sort_indices_(predecessors.size(), unsorted) {
    for (std::uint32_t node = 0; node < predecessors.size(); ++node) {
      for (const DependencyEdge& edge : predecessors[node]) {
        successors_[edge.node].push_back({node, edge.is_hard});
        ++(edge.is_hard ? in_degrees_[node].hard : in_degrees_[node].soft);
      }
      enqueue_node_if_eligible(node);
    }
  }

  /// Returns the index of each node in the topological order, or `unsorted` for a node that is in
  /// or depends on a cycle of hard edges.
  std::vector<std::uint32_t> compute_sort_indices() {
    for (std::uint32_t next_index = 0; !candidates_.empty();) {
      const std::uint32_t node = candidates_.extract(candidates_.begin()).value().second;
      if (sort_indices_[node] != unsorted) continue;
      sort_indices_[node] = next_index++;
      for (const DependencyEdge& edge : successors_[node]) {
        --(edge.is_hard ? in_degrees_[edge.node].hard : in_degrees_[edge.node].soft);
        enqueue_node_if_eligible(edge.node);
      }
    }
    return sort_indices_;
  }

 private:
  struct InDegree {
    std::uint32_t hard = 0;
    std::uint32_t soft = 0;
  };

  void enqueue_node_if_eligible(std::uint32_t node) {
    if (in_degrees_[node].hard == 0) candidates_.emplace(in_degrees_[node].soft > 0, node);
  }

  DependencyLists successors_;
  std::vector<InDegree> in_degrees_;
  std::vector<std::uint32_t> sort_indices_;
  std::set<std::pair<bool, std::uint32_t>> candidates_;  ///< (has unresolved soft edges, node)
};

/// Follows hard edges backward from the unsorted `node` to a cycle, and lists the cycle's node ids.
[[noreturn]] void throw_cycle_error(const Trace& trace, const DependencyLists& predecessors,
                                    const std::vector<std::uint32_t>& sort_indices,
                                    std::uint32_t node) {
  const auto is_unresolved = [&](const DependencyEdge& edge) {
    return edge.is_hard && sort_indices[edge.node] == TopologicalSorter::unsorted;
  };
  const auto find_unsorted_predecessor = [&](std::uint32_t successor) {
    return std::ranges::find_if(predecessors[successor], is_unresolved)->node;
  };
  std::vector<bool> visited(sort_indices.size());
  for (; !visited[node]; node = find_unsorted_predecessor(node)) visited[node] = true;
  constexpr std::size_t max_text_length = 100;
  std::string cycle_text = std::to_string(trace.nodes[node].id);
  std::uint32_t current = node;
  do {
    current = find_unsorted_predecessor(current);
    cycle_text += std::format(" > {}", trace.nodes[current].id);
  } while (current != node && cycle_text.size() < max_text_length);
  trace.throw_node_error(node, std::format("is in the dependency cycle {}{} (each node depends on "
                                           "the next); remove one of these dependencies",
                                           cycle_text, current == node ? "" : " > ..."));
}

}  // namespace

RankGraph build_rank_graph(Trace trace, bool data_dependencies_only) {
  RankGraph graph{.trace = std::move(trace)};
  const DependencyLists predecessors = resolve_dependency_ids(graph, data_dependencies_only);
  const auto sort_indices = TopologicalSorter(predecessors).compute_sort_indices();
  graph.successors.resize(predecessors.size());
  graph.in_degrees.resize(predecessors.size());
  for (std::uint32_t node = 0; node < predecessors.size(); ++node) {
    if (sort_indices[node] == TopologicalSorter::unsorted) {
      throw_cycle_error(graph.trace, predecessors, sort_indices, node);
    }
    for (const DependencyEdge& edge : predecessors[node]) {
      if (sort_indices[edge.node] >= sort_indices[node]) {
        ++graph.circular_dependency_count;
        continue;
      }
      graph.successors[edge.node].push_back(node);
      ++graph.in_degrees[node];
    }
  }
  return graph;
}

}  // namespace flitwise::chakra

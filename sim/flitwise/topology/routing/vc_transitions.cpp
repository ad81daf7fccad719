#include "flitwise/topology/routing/vc_transitions.hpp"

#include <algorithm>
#include <ranges>
#include <span>

namespace flitwise::routing {
namespace {

/// Counts the worst-case VC transitions from each vertex to the destination by dynamic programming.
/// Vertices must be recorded in reverse topological order.
class VcTransitionCounter {
 public:
  VcTransitionCounter(const RoutingGraph& graph, const TableColumn& column,
                      const std::vector<std::uint32_t>& ranks)
      : graph_(graph), column_(column), ranks_(ranks), worst_cases_(graph.get_vertex_count()) {}

  /// The maximum over the routes that start with `arc`, whose target must have been recorded.
  int count_transitions(ArcId arc) const {
    if (column_.is_last_hop_switch(graph_.get_arc(arc).source)) return 0;
    const WorstCase& downstream = worst_cases_[graph_.get_arc(arc).target];
    return downstream.transitions + (downstream.min_first_rank <= ranks_[arc] ? 1 : 0);
  }

  /// Stores and returns the maximum over the routes that leave `vertex` on one of `arcs`.
  int record_vertex(Vertex vertex, std::span<const ArcId> arcs) {
    WorstCase& worst_case = worst_cases_[vertex];
    for (const ArcId arc : arcs) {
      const int transitions = count_transitions(arc);
      if (transitions > worst_case.transitions) worst_case = {transitions, ranks_[arc]};
      if (transitions == worst_case.transitions) {
        worst_case.min_first_rank = std::min(worst_case.min_first_rank, ranks_[arc]);
      }
    }
    return worst_case.transitions;
  }

 private:
  struct WorstCase {
    int transitions = 0;
    /// The lowest rank of the first arc of any route that makes `transitions` VC transitions.
    std::uint32_t min_first_rank = ~0U;
  };

  const RoutingGraph& graph_;
  const TableColumn& column_;
  const std::vector<std::uint32_t>& ranks_;
  std::vector<WorstCase> worst_cases_;  ///< indexed by Vertex
};

}  // namespace

std::vector<std::uint32_t> compute_up_down_ranks(const RoutingGraph& graph) {
  std::vector<std::uint32_t> ranks(graph.get_arc_count());
  std::uint32_t up_rank = 0;
  std::uint32_t down_rank = graph.get_arc_count();
  for (ArcId arc = 0; arc < graph.get_arc_count(); ++arc) {
    ranks[arc] = graph.get_arc(arc).target > graph.get_arc(arc).source ? up_rank++ : --down_rank;
  }
  return ranks;
}

int count_max_vc_transitions(const RoutingGraph& graph, const NextHopGroupTable& groups,
                             const TableColumn& column, const std::vector<std::uint32_t>& ranks) {
  VcTransitionCounter counter(graph, column, ranks);
  int max_transitions = 0;
  for (const Vertex vertex :
       sort_vertices_topologically(graph, groups, column) | std::views::reverse) {
    max_transitions = std::max(
        max_transitions, counter.record_vertex(vertex, groups.get_arcs(column.next_hops[vertex])));
  }
  return max_transitions;
}

void minimize_vc_transitions(const RoutingGraph& graph, NextHopGroupTable& groups,
                             TableColumn& column, const std::vector<std::uint32_t>& ranks) {
  VcTransitionCounter counter(graph, column, ranks);
  std::vector<WeightedArc> best_arcs;
  for (const Vertex vertex :
       sort_vertices_topologically(graph, groups, column) | std::views::reverse) {
    GroupId& group = column.next_hops[vertex];
    const std::span<const ArcId> arcs = groups.get_arcs(group);
    best_arcs.clear();
    int min_transitions = 0;
    for (const ArcId arc : arcs) {
      const int transitions = counter.count_transitions(arc);
      if (best_arcs.empty() || transitions < min_transitions) {
        best_arcs.clear();
        min_transitions = transitions;
      }
      if (transitions == min_transitions) best_arcs.push_back({arc, graph.get_arc(arc).capacity});
    }
    if (best_arcs.size() < arcs.size()) group = groups.intern_group(graph, best_arcs);
    counter.record_vertex(vertex, groups.get_arcs(group));
  }
}

}  // namespace flitwise::routing

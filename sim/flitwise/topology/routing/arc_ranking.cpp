#include "flitwise/topology/routing/arc_ranking.hpp"

#include <boost/dynamic_bitset.hpp>
#include <boost/graph/depth_first_search.hpp>

#include <algorithm>
#include <cstddef>
#include <utility>

#include "flitwise/topology/routing/csr_graph.hpp"
#include "flitwise/topology/routing/vc_transitions.hpp"

namespace flitwise::routing {
namespace {

/// The channel dependency graph, with next-hop groups as its vertices. A single-arc group depends
/// on the groups that follow its arc, and a multi-arc group depends on each of its arcs. This form
/// has far fewer edges than one with arc-to-arc dependencies.
using ChannelDependencyGraph = CsrGraph<std::size_t>;

/// The set of turns that routes take, as one bit per pair of an arc and a next-hop group at the
/// arc's target.
class TurnSet {
 public:
  TurnSet(const RoutingGraph& graph, const NextHopGroupTable& groups)
      : graph_(graph),
        groups_(groups),
        groups_by_vertex_(graph.get_vertex_count()),
        group_indices_(groups.size()) {
    for (GroupId group = 1; group < groups.size(); ++group) {
      auto& vertex_groups = groups_by_vertex_[graph.get_arc(groups.get_arcs(group).front()).source];
      group_indices_[group] = vertex_groups.size();
      vertex_groups.push_back(group);
    }
    for (ArcId arc = 0; arc < graph.get_arc_count(); ++arc) {
      bit_offsets_.push_back(bit_offsets_.back() +
                             groups_by_vertex_[graph.get_arc(arc).target].size());
    }
    turns_.resize(bit_offsets_.back());
  }

  void add_column(const TableColumn& column) {
    for (const Vertex vertex : graph_.get_vertices()) {
      if (column.is_last_hop_switch(vertex)) continue;
      for (const ArcId arc : groups_.get_arcs(column.next_hops[vertex])) {
        const GroupId next_group = column.next_hops[graph_.get_arc(arc).target];
        if (next_group != no_group) turns_.set(bit_offsets_[arc] + group_indices_[next_group]);
      }
    }
  }

  ChannelDependencyGraph build_dependency_graph() const {
    std::vector<std::pair<GroupId, GroupId>> edges;
    ArcId input_arc = 0;
    for (auto bit = turns_.find_first(); bit < turns_.size(); bit = turns_.find_next(bit)) {
      while (bit >= bit_offsets_[input_arc + 1]) ++input_arc;
      const auto& next_groups = groups_by_vertex_[graph_.get_arc(input_arc).target];
      edges.emplace_back(convert_to_single_arc_group(input_arc),
                         next_groups[bit - bit_offsets_[input_arc]]);
    }
    const GroupId first_multi_arc_group = graph_.get_arc_count() + 1;
    for (GroupId group = first_multi_arc_group; group < groups_.size(); ++group) {
      for (const ArcId arc : groups_.get_arcs(group)) {
        edges.emplace_back(group, convert_to_single_arc_group(arc));
      }
    }
    return {boost::edges_are_sorted, edges.begin(), edges.end(), groups_.size(), edges.size()};
  }

 private:
  const RoutingGraph& graph_;
  const NextHopGroupTable& groups_;
  std::vector<std::vector<GroupId>> groups_by_vertex_;
  /// Each group's index in its row of `groups_by_vertex_`.
  std::vector<std::uint32_t> group_indices_;
  std::vector<std::size_t> bit_offsets_{0};  ///< offsets into `turns_`, indexed by ArcId
  boost::dynamic_bitset<> turns_;
};

/// A depth-first search visitor that ranks the arcs in reverse postorder, so that only back edges
/// lead to a lower rank. Records the cycle that the first back edge closes.
class ReversePostorderVisitor : public boost::default_dfs_visitor {
 public:
  explicit ReversePostorderVisitor(ArcRanking& ranking)
      : ranking_(ranking), next_rank_(ranking.ranks.size()) {}

  void discover_vertex(GroupId group, const ChannelDependencyGraph& /*dependencies*/) {
    stack_.push_back(group);
  }

  void finish_vertex(GroupId group, const ChannelDependencyGraph& /*dependencies*/) {
    stack_.pop_back();
    if (is_single_arc(group)) ranking_.ranks[convert_to_arc(group)] = --next_rank_;
  }

  void back_edge(ChannelDependencyGraph::edge_descriptor edge,
                 const ChannelDependencyGraph& dependencies) {
    if (!ranking_.dependency_cycle.empty()) return;
    auto group = std::ranges::find(stack_, boost::target(edge, dependencies));
    for (; group != stack_.end(); ++group) {
      if (is_single_arc(*group)) ranking_.dependency_cycle.push_back(convert_to_arc(*group));
    }
  }

 private:
  bool is_single_arc(GroupId group) const {
    return is_single_arc_group(group, ranking_.ranks.size());
  }

  ArcRanking& ranking_;
  std::uint32_t next_rank_;
  std::vector<GroupId> stack_;
};

}  // namespace

ArcRanking rank_arcs(const RoutingGraph& graph, const NextHopGroupTable& groups,
                     const std::vector<TableColumn>& columns) {
  TurnSet turns(graph, groups);
  for (const TableColumn& column : columns) turns.add_column(column);
  ArcRanking ranking{.ranks = std::vector<std::uint32_t>(graph.get_arc_count())};
  const ChannelDependencyGraph dependencies = turns.build_dependency_graph();
  std::vector<boost::default_color_type> colors(groups.size());
  boost::depth_first_search(dependencies, ReversePostorderVisitor(ranking), colors.data());
  if (ranking.dependency_cycle.empty()) return ranking;

  // The maximum over all columns, with an early exit once it reaches `cutoff`.
  const auto count_transitions = [&](const std::vector<std::uint32_t>& ranks, int cutoff) {
    int max_transitions = 0;
    for (const TableColumn& column : columns) {
      if (max_transitions >= cutoff) break;
      max_transitions =
          std::max(max_transitions, count_max_vc_transitions(graph, groups, column, ranks));
    }
    return max_transitions;
  };
  ranking.max_vc_transitions =
      count_transitions(ranking.ranks, static_cast<int>(graph.get_vertex_count()));
  if (ranking.max_vc_transitions > 1) {
    std::vector<std::uint32_t> up_down_ranks = compute_up_down_ranks(graph);
    const int up_down_transitions = count_transitions(up_down_ranks, ranking.max_vc_transitions);
    if (up_down_transitions < ranking.max_vc_transitions) {
      ranking.ranks = std::move(up_down_ranks);
      ranking.max_vc_transitions = up_down_transitions;
    }
  }
  return ranking;
}

}  // namespace flitwise::routing

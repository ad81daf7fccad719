#include "flitwise/topology/routing/load_balancing.hpp"

#include <algorithm>

namespace flitwise::routing {
namespace {

/// Tracks the number of flows on each arc. A flow is counted only up to its first multi-arc group,
/// because striping over switches distributes the flow evenly from there.
class ChannelLoadBalancer {
 public:
  ChannelLoadBalancer(const RoutingGraph& graph, const NextHopGroupTable& groups)
      : graph_(graph), groups_(groups), arc_loads_(graph.get_arc_count()) {}

  void add_column_load(const TableColumn& column) {
    count_vertex_flows(column);
    for (const Vertex vertex : graph_.get_vertices()) {
      if (has_single_next_hop(column, vertex)) {
        arc_loads_[convert_to_arc(column.next_hops[vertex])] += vertex_flows_[vertex];
      }
    }
  }

  /// Assigns each of `ties` to its minimum-cost arc. Returns true if any next hop changed.
  bool reassign_ties(TableColumn& column, const std::vector<EqualCostTie>& ties) {
    if (ties.empty()) return false;
    count_vertex_flows(column);
    bool changed = false;
    for (const EqualCostTie& tie : ties) {
      const double flow_count = vertex_flows_[tie.vertex];
      const ArcId old_arc = convert_to_arc(column.next_hops[tie.vertex]);
      add_path_load(column, old_arc, -flow_count);
      const ArcId new_arc = find_min_cost_arc(column, tie, old_arc, flow_count);
      add_path_load(column, new_arc, flow_count);
      column.next_hops[tie.vertex] = convert_to_single_arc_group(new_arc);
      changed |= new_arc != old_arc;
    }
    return changed;
  }

 private:
  bool has_single_next_hop(const TableColumn& column, Vertex vertex) const {
    return is_single_arc_group(column.next_hops[vertex], graph_.get_arc_count()) &&
           !column.is_last_hop_switch(vertex);
  }

  void count_vertex_flows(const TableColumn& column) {
    vertex_flows_.assign(graph_.get_vertex_count(), 0);
    for (const Vertex vertex : sort_vertices_topologically(graph_, groups_, column)) {
      if (graph_.get_kind(vertex) == NodeKind::gpu) vertex_flows_[vertex] += column.member_count;
      if (has_single_next_hop(column, vertex)) {
        const Vertex target = graph_.get_arc(convert_to_arc(column.next_hops[vertex])).target;
        vertex_flows_[target] += vertex_flows_[vertex];
      }
    }
  }

  /// Calls `visit_arc` for `arc` and each following arc, until the route ends or is striped.
  template <typename VisitArc>
  void traverse_path(const TableColumn& column, ArcId arc, VisitArc visit_arc) const {
    visit_arc(arc);
    while (has_single_next_hop(column, graph_.get_arc(arc).target)) {
      arc = convert_to_arc(column.next_hops[graph_.get_arc(arc).target]);
      visit_arc(arc);
    }
  }

  void add_path_load(const TableColumn& column, ArcId first_arc, double flow_count) {
    traverse_path(column, first_arc, [&](ArcId arc) {
      arc_loads_[arc] += flow_count;
      vertex_flows_[graph_.get_arc(arc).target] += flow_count;
    });
  }

  /// Quartic in `load`, so that the arcs with the highest utilization dominate the total cost.
  double compute_congestion_cost(ArcId arc, double load) const {
    const double utilization = load / graph_.get_arc(arc).capacity;
    return load * utilization * utilization * utilization;
  }

  /// The arc of `tie` whose path has the lowest marginal cost for `flow_count` additional flows.
  /// Prefers `current_arc` among equal costs.
  ArcId find_min_cost_arc(const TableColumn& column, const EqualCostTie& tie, ArcId current_arc,
                          double flow_count) const {
    const auto compute_marginal_cost = [&](ArcId first_arc) {
      double cost = 0;
      traverse_path(column, first_arc, [&](ArcId arc) {
        cost += compute_congestion_cost(arc, arc_loads_[arc] + flow_count) -
                compute_congestion_cost(arc, arc_loads_[arc]);
      });
      return cost;
    };
    ArcId best_arc = current_arc;
    double min_cost = compute_marginal_cost(current_arc);
    for (const ArcId arc : tie.arcs) {
      const double cost = compute_marginal_cost(arc);
      if (cost < min_cost * (1 - 1e-9)) {
        min_cost = cost;
        best_arc = arc;
      }
    }
    return best_arc;
  }

  const RoutingGraph& graph_;
  const NextHopGroupTable& groups_;
  std::vector<double> arc_loads_;     ///< flows on each arc, summed over all columns
  std::vector<double> vertex_flows_;  ///< flows through each vertex in the current column
};

/// Sorts the columns by the class of their destination, and their ties by the class of their
/// vertex, so that the result of the local search does not depend on the node order.
void sort_ties_by_class(const RoutingGraph& graph, const std::vector<TableColumn>& columns,
                        std::vector<ColumnTies>& column_ties) {
  for (ColumnTies& entry : column_ties) {
    std::ranges::stable_sort(entry.ties, {}, [&](const EqualCostTie& tie) {
      return graph.get_vertex_class(tie.vertex);
    });
  }
  std::vector<std::vector<int>> keys(columns.size());
  for (const ColumnTies& entry : column_ties) {
    const TableColumn& column = columns[entry.column_index];
    for (const Vertex vertex : graph.get_vertices()) {
      if (column.next_hops[vertex] == no_group || column.is_last_hop_switch(vertex)) {
        keys[entry.column_index].push_back(graph.get_vertex_class(vertex));
      }
    }
    std::ranges::sort(keys[entry.column_index]);
  }
  std::ranges::stable_sort(column_ties, {}, [&](const ColumnTies& entry) -> const auto& {
    return keys[entry.column_index];
  });
}

}  // namespace

void balance_channel_load(const RoutingGraph& graph, const NextHopGroupTable& groups,
                          std::vector<ColumnTies> column_ties, std::vector<TableColumn>& columns) {
  if (std::ranges::all_of(column_ties, [](const auto& entry) { return entry.ties.empty(); })) {
    return;
  }
  if (graph.has_distinct_gpus()) sort_ties_by_class(graph, columns, column_ties);
  ChannelLoadBalancer balancer(graph, groups);
  for (const ColumnTies& entry : column_ties) balancer.add_column_load(columns[entry.column_index]);
  const int max_passes = graph.get_vertex_count() <= 256 ? 8 : 2;
  bool changed = true;
  for (int pass = 0; pass < max_passes && changed; ++pass) {
    changed = false;
    for (const auto& [column_index, ties] : column_ties) {
      changed |= balancer.reassign_ties(columns[column_index], ties);
    }
  }
}

}  // namespace flitwise::routing

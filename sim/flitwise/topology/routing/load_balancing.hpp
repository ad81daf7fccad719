#pragma once

#include <cstddef>
#include <vector>

#include "flitwise/topology/routing/shortest_paths.hpp"
#include "flitwise/topology/routing/table_column.hpp"

namespace flitwise::routing {

/// The equal-cost ties of one table column whose destinations are GPUs.
struct ColumnTies {
  std::size_t column_index = 0;
  std::vector<EqualCostTie> ties;
};

/// Reassigns the ties in `column_ties` by local search to balance the channel load of uniform
/// GPU-to-GPU traffic. A next hop changes only for a strict improvement, because the first-declared
/// arcs tend to need the fewest virtual channels.
void balance_channel_load(const RoutingGraph& graph, const NextHopGroupTable& groups,
                          std::vector<ColumnTies> column_ties, std::vector<TableColumn>& columns);

}  // namespace flitwise::routing

#pragma once

#include <algorithm>
#include <functional>
#include <map>
#include <ranges>
#include <vector>

namespace flitwise {

/// A symmetric adjacency list: for each vertex, the number of parallel links to each neighbour.
using LinkMultigraph = std::vector<std::map<int, int>>;

/// The vertices of a directed cycle, in order.
using VertexCycle = std::vector<int>;

/// The minimum and maximum vertex degree, which count parallel links. The minimum is an upper bound
/// on the number of link-disjoint directed Hamiltonian cycles.
inline std::ranges::minmax_result<int> compute_degree_range(const LinkMultigraph& graph) {
  return std::ranges::minmax(graph | std::views::transform([](const auto& neighbours) {
                               return std::ranges::fold_left(std::views::values(neighbours), 0,
                                                             std::plus{});
                             }));
}

}  // namespace flitwise

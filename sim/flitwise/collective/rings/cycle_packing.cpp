#include "flitwise/collective/rings/cycle_packing.hpp"

#include <cstddef>
#include <random>
#include <ranges>
#include <utility>

namespace flitwise {
namespace {

class CyclePacker {
 public:
  CyclePacker(const LinkMultigraph& graph, int cycles_per_link, int max_cycle_count)
      : vertex_count_(static_cast<int>(graph.size())),
        max_cycle_count_(max_cycle_count),
        residual_capacity_(vertex_count_, std::vector<int>(vertex_count_)),
        neighbours_(vertex_count_) {
    for (int source = 0; source < vertex_count_; ++source) {
      for (const auto& [target, link_count] : graph[source]) {
        residual_capacity_[source][target] = link_count * cycles_per_link;
        neighbours_[source].push_back(target);
      }
    }
  }

  std::vector<VertexCycle> pack_cycles() {
    constexpr int max_attempts = 100;
    constexpr int expansions_per_attempt = 3000;
    std::minstd_rand generator;
    for (int attempt = 0; attempt < max_attempts && !is_optimal(); ++attempt) {
      remaining_expansions_ = expansions_per_attempt;
      path_ = {0};
      extend_path(1);
      if (remaining_expansions_ > 0) break;  // The search was exhaustive.
      // Fisher-Yates shuffle. The result of std::shuffle depends on the standard library.
      for (std::vector<int>& order : neighbours_) {
        for (std::size_t i = 1; i < order.size(); ++i) {
          std::swap(order[i], order[generator() % (i + 1)]);
        }
      }
    }
    return best_packing_ | std::views::chunk(vertex_count_) |
           std::ranges::to<std::vector<VertexCycle>>();
  }

 private:
  bool is_optimal() const { return std::ssize(best_packing_) == max_cycle_count_ * vertex_count_; }

  /// `visited_mask` has one bit set for each vertex of the incomplete cycle at the end of `path_`.
  void extend_path(unsigned visited_mask) {
    const int source = path_.back();
    const bool closes_cycle = visited_mask == (1U << vertex_count_) - 1;
    for (const int target : neighbours_[source]) {
      const bool is_eligible = closes_cycle ? target == 0 : (visited_mask >> target & 1U) == 0;
      if (residual_capacity_[source][target] == 0 || !is_eligible) continue;
      if (is_optimal() || --remaining_expansions_ <= 0) return;
      if (closes_cycle && path_.size() > best_packing_.size()) best_packing_ = path_;
      --residual_capacity_[source][target];
      path_.push_back(target);
      extend_path(closes_cycle ? 1U : visited_mask | 1U << target);
      path_.pop_back();
      ++residual_capacity_[source][target];
    }
  }

  int vertex_count_;
  int max_cycle_count_;
  std::vector<std::vector<int>> residual_capacity_;
  std::vector<std::vector<int>> neighbours_;
  /// Concatenated complete cycles, each starting at vertex 0, followed by one incomplete cycle.
  std::vector<int> path_;
  std::vector<int> best_packing_;
  int remaining_expansions_ = 0;
};

}  // namespace

std::vector<VertexCycle> pack_cycles_by_backtracking(const LinkMultigraph& graph,
                                                     int cycles_per_link, int max_cycle_count) {
  return CyclePacker(graph, cycles_per_link, max_cycle_count).pack_cycles();
}

}  // namespace flitwise

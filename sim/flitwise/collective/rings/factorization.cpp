#include "flitwise/collective/rings/factorization.hpp"

#include <algorithm>
#include <cstddef>
#include <ranges>

namespace flitwise {

Factorization::Factorization(const LinkMultigraph& graph, bool is_directed)
    : vertex_count_(static_cast<int>(graph.size())),
      slots_per_port_(is_directed ? 1 : 2),
      half_edges_by_port_(2 * graph.size()),
      search_parents_(4 * graph.size(), no_half_edge) {
  for (int source = 0; source < vertex_count_; ++source) {
    for (const auto& [target, link_count] : graph[source]) {
      for (int link = 0; link < link_count && (is_directed || source < target); ++link) {
        for (const int port : {2 * source, 2 * target + is_directed}) {
          half_edges_by_port_[port].push_back(static_cast<int>(port_by_half_edge_.size()));
          port_by_half_edge_.push_back(port);
        }
      }
    }
  }
  factor_by_edge_.assign(port_by_half_edge_.size() / 2, no_factor);
}

void Factorization::assign_random_factors(int factor_count, RandomStream& random) {
  constexpr int max_failures_per_factor = 16;
  std::ranges::fill(factor_by_edge_, no_factor);
  slots_.clear();
  for (int factor = 0; factor < factor_count; ++factor) {
    slots_.emplace_back(2 * vertex_count_, no_half_edge);
    int failure_count = 0;
    for (int port = 0; port < 2 * vertex_count_; port += 2) {
      while (has_free_slot(port, factor)) {
        if (augment_factor(factor, port, random)) continue;
        if (++failure_count < max_failures_per_factor) continue;
        std::ranges::replace(factor_by_edge_, factor, no_factor);
        slots_.pop_back();
        return;
      }
    }
  }
}

void Factorization::swap_edges(std::span<const int> trail, int first, int second) {
  const auto replace_slots = [&](int half_edge, bool is_insertion) {
    const int factor = get_factor(half_edge);
    if (factor == no_factor) return;
    for (const int end : {half_edge, half_edge ^ 1}) {
      int* slot = &slots_[factor][get_port(end)];
      if (*slot != (is_insertion ? no_half_edge : end)) ++slot;
      *slot = is_insertion ? end : no_half_edge;
    }
  };
  for (const int half_edge : trail) replace_slots(half_edge, /*is_insertion=*/false);
  for (const int half_edge : trail) {
    factor_by_edge_[half_edge / 2] = get_factor(half_edge) == first ? second : first;
    replace_slots(half_edge, /*is_insertion=*/true);
  }
}

bool Factorization::has_free_slot(int port, int factor) const {
  return std::ranges::contains(get_half_edges(port, factor), no_half_edge);
}

bool Factorization::augment_factor(int factor, int start_port, RandomStream& random) {
  for (const int state : search_queue_) search_parents_[state] = no_half_edge;
  search_queue_ = {2 * start_port};
  const bool can_end_at_start =
      std::ranges::count(get_half_edges(start_port, factor), no_half_edge) == 2;
  for (std::size_t head = 0; head < search_queue_.size(); ++head) {
    const int state = search_queue_[head];
    const bool adds_edge = state % 2 == 0;
    const int owner = adds_edge ? no_factor : factor;
    const std::span<const int> half_edges = get_half_edges(state / 2, owner);
    const std::size_t offset = random.below(half_edges.size());
    for (std::size_t i = offset; i < offset + half_edges.size(); ++i) {
      const int half_edge = half_edges[i < half_edges.size() ? i : i - half_edges.size()];
      if (half_edge == no_half_edge || get_factor(half_edge) != owner) continue;
      const int port = get_port(half_edge ^ 1);
      if (adds_edge && has_free_slot(port, factor) && (port != start_port || can_end_at_start)) {
        const std::vector<int> trail = trace_augmenting_trail(half_edge, start_port);
        if (trail.empty()) continue;
        swap_edges(trail, factor, no_factor);
        return true;
      }
      const int next_state = 2 * port + adds_edge;
      if (search_parents_[next_state] != no_half_edge || next_state == 2 * start_port) continue;
      search_parents_[next_state] = half_edge;
      search_queue_.push_back(next_state);
    }
  }
  return false;
}

std::vector<int> Factorization::trace_augmenting_trail(int last_half_edge, int start_port) const {
  std::vector<int> trail;
  for (int half_edge = last_half_edge;;) {
    trail.push_back(half_edge & ~1);
    const int state = 2 * get_port(half_edge) + (get_factor(half_edge) != no_factor);
    if (state == 2 * start_port) break;
    half_edge = search_parents_[state];
  }
  std::ranges::sort(trail);
  if (std::ranges::adjacent_find(trail) != trail.end()) trail.clear();
  return trail;
}

}  // namespace flitwise

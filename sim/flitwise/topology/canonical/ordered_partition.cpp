#include "flitwise/topology/canonical/ordered_partition.hpp"

#include <algorithm>
#include <cstddef>
#include <ranges>
#include <tuple>
#include <utility>

#include "flitwise/core/random_stream.hpp"

namespace flitwise {

OrderedPartition::OrderedPartition(const ColoredGraph& graph)
    : graph_(graph),
      vertices_(std::from_range, std::views::iota(0, static_cast<int>(graph.edges.size()))),
      index_by_vertex_(vertices_),
      cell_by_vertex_(vertices_.size()),
      cells_{{.end = static_cast<int>(vertices_.size())}},
      signatures_(graph.vertex_colors.begin(), graph.vertex_colors.end()),
      touched_vertices_(vertices_) {
  enqueue_cell(0);
  split_touched_cells();
  refine_cells({});
}

void OrderedPartition::individualize_vertex(int vertex) { individualize_and_refine(vertex, {}); }

std::strong_ordering OrderedPartition::update_min_trace(int vertex, Trace& min_trace) {
  const std::size_t cell_count = cells_.size();
  individualize_and_refine(vertex, min_trace);
  for (; cells_.size() > cell_count; cells_.pop_back()) {
    const Cell& cell = cells_.back();
    for (int i = cell.begin; i < cell.end; ++i) cell_by_vertex_[vertices_[i]] = cell.parent;
    cells_[cell.parent].begin = cell.begin;
  }
  const auto order = min_trace.empty() ? std::strong_ordering::less : trace_ <=> min_trace;
  if (std::is_lt(order)) min_trace.swap(trace_);
  return order;
}

void OrderedPartition::individualize_and_refine(int vertex, const Trace& max_trace) {
  trace_.clear();
  touched_vertices_ = {vertex};
  split_touched_cells();
  refine_cells(max_trace);
}

void OrderedPartition::refine_cells(const Trace& max_trace) {
  std::size_t equal_count = 0;  // The length of the common prefix of the two traces.
  for (std::size_t head = 0; head < splitter_queue_.size(); ++head) {
    Cell& splitter = cells_[splitter_queue_[head]];
    splitter.is_queued = false;
    for (int i = splitter.begin; i < splitter.end; ++i) {
      for (const auto [target, color] : graph_.edges[vertices_[i]]) {
        if (signatures_[target] == 0) touched_vertices_.push_back(target);
        // The hash has 40 bits and is positive, so that a sum is never 0.
        signatures_[target] += (RandomStream::hash_bits(color + 1) >> 24) + 1;
      }
      work_ += std::ssize(graph_.edges[vertices_[i]]) + 1;
    }
    split_touched_cells();
    const std::size_t common_size = std::min(trace_.size(), max_trace.size());
    while (equal_count < common_size && trace_[equal_count] == max_trace[equal_count])
      ++equal_count;
    if (equal_count < common_size && trace_[equal_count] > max_trace[equal_count]) break;
  }
  for (const int cell : splitter_queue_) cells_[cell].is_queued = false;
  splitter_queue_.clear();
}

void OrderedPartition::split_touched_cells() {
  std::ranges::sort(touched_vertices_, {}, [&](int vertex) {
    return std::tuple(get_cell_offset(vertex), signatures_[vertex], vertex);
  });
  for (std::span<const int> remaining = touched_vertices_; !remaining.empty();) {
    const int cell = cell_by_vertex_[remaining.front()];
    const auto end = std::ranges::find_if(
        remaining, [&](int vertex) { return cell_by_vertex_[vertex] != cell; });
    split_cell({remaining.begin(), end});
    remaining = {end, remaining.end()};
  }
  for (const int vertex : touched_vertices_) signatures_[vertex] = 0;
  touched_vertices_.clear();
}

void OrderedPartition::split_cell(std::span<const int> vertices) {
  const int parent = cell_by_vertex_[vertices.front()];
  const int first_child = static_cast<int>(cells_.size());
  const auto has_same_signature = [&](int first, int second) {
    return signatures_[first] == signatures_[second];
  };
  for (const auto group : vertices | std::views::chunk_by(has_same_signature)) {
    const int begin = cells_[parent].begin;
    const int end = begin + static_cast<int>(group.size());
    // A group that splits nothing is traced too: in a discrete partition, it records the edges.
    trace_.push_back(
        RandomStream::hash_bits(signatures_[group.front()] +
                                RandomStream::hash_bits((std::uint64_t{1} << 32) * begin + end)));
    if (end == cells_[parent].end) break;
    for (const int vertex : group) {
      const int index = cells_[parent].begin++;
      const int displaced = std::exchange(vertices_[index], vertex);
      vertices_[index_by_vertex_[vertex]] = displaced;
      index_by_vertex_[displaced] = index_by_vertex_[vertex];
      index_by_vertex_[vertex] = index;
      cell_by_vertex_[vertex] = static_cast<int>(cells_.size());
    }
    cells_.push_back({begin, end, parent});
  }
  // Hopcroft's rule: if the parent was already a splitter, its largest part need not be one.
  const auto get_size = [&](int cell) { return cells_[cell].end - cells_[cell].begin; };
  const auto children = std::views::iota(first_child, static_cast<int>(cells_.size()));
  int skipped_cell = parent;
  for (const int child : children) {
    if (!cells_[parent].is_queued && get_size(child) > get_size(skipped_cell)) skipped_cell = child;
  }
  for (const int child : children) {
    if (child != skipped_cell) enqueue_cell(child);
  }
  if (skipped_cell != parent) enqueue_cell(parent);
}

void OrderedPartition::enqueue_cell(int cell) {
  cells_[cell].is_queued = true;
  splitter_queue_.push_back(cell);
}

}  // namespace flitwise

#include "flitwise/workload/workload.hpp"

#include <algorithm>
#include <utility>

namespace flitwise {

std::size_t Workload::add(Item item) {
  items_.push_back({.item = std::move(item)});
  return items_.size() - 1;
}

void Workload::order(std::size_t predecessor, std::size_t successor) {
  items_[predecessor].successors.push_back(successor);
  ++items_[successor].predecessor_count;
}

std::vector<std::size_t> Workload::cycle() const {
  // Iterative depth-first search: an edge to an item on the stack closes a cycle.
  enum class VisitState : std::uint8_t { unvisited, on_stack, visited };
  std::vector<VisitState> visit_states(size(), VisitState::unvisited);
  std::vector<std::size_t> next_edge_indices(size());
  std::vector<std::size_t> stack;
  for (std::size_t root = 0; root < size(); ++root) {
    stack.push_back(root);
    while (!stack.empty()) {
      const std::size_t index = stack.back();
      if (next_edge_indices[index] == items_[index].successors.size()) {
        visit_states[index] = VisitState::visited;
        stack.pop_back();
        continue;
      }
      visit_states[index] = VisitState::on_stack;
      const std::size_t successor = items_[index].successors[next_edge_indices[index]++];
      if (visit_states[successor] == VisitState::on_stack) {
        return {stack.rbegin(), std::find(stack.rbegin(), stack.rend(), successor) + 1};
      }
      if (visit_states[successor] == VisitState::unvisited) stack.push_back(successor);
    }
  }
  return {};
}

std::unique_ptr<Workload> Workload::make_scaled_copy(const WorkScale& scale) const {
  auto copy = std::make_unique<Workload>();
  for (const ItemState& state : items_) {
    const Item& item = state.item;
    Item scaled{.name = item.name,
                .op = item.op,
                .operation = item.group ? nullptr : item.operation->make_scaled_copy(scale),
                .group = item.group ? item.group->make_scaled_copy(scale) : nullptr,
                .repeat = item.repeat};
    if (!scaled.operation && !scaled.group) return nullptr;
    copy->items_.push_back({std::move(scaled), state.successors, state.predecessor_count});
  }
  return copy;
}

void Workload::start(Runtime& runtime, Action done) {
  runtime_ = &runtime;
  done_ = std::move(done);
  completed_item_count_ = 0;
  for (std::size_t index = 0; index < size(); ++index) {
    items_[index].pending_predecessor_count = items_[index].predecessor_count;
    if (items_[index].predecessor_count == 0) start_item(index);
  }
}

void Workload::start_item(std::size_t index) {
  ItemState& state = items_[index];
  state.last_start_time = runtime_->scheduler.now();
  if (!state.first_start_time) state.first_start_time = state.last_start_time;
  const auto handle_completion = [this, index] { handle_item_completion(index); };
  if (state.item.group) {
    state.item.group->start(*runtime_, handle_completion);
  } else {
    state.item.operation->start(*runtime_, handle_completion);
  }
}

void Workload::handle_item_completion(std::size_t index) {
  ItemState& state = items_[index];
  state.last_end_time = runtime_->scheduler.now();
  state.busy_time += state.last_end_time - state.last_start_time;
  if (++state.completed_run_count % state.item.repeat != 0) return start_item(index);
  for (const std::size_t successor : state.successors) {
    if (--items_[successor].pending_predecessor_count == 0) start_item(successor);
  }
  // The callback is moved out first, because it may call `start`, which assigns `done_`.
  if (++completed_item_count_ == size()) std::exchange(done_, {})();
}

std::vector<OpResult> Workload::results() const {
  std::vector<OpResult> output;
  collect_results("", 1, output);
  return output;
}

Bytes Workload::collect_results(const std::string& name_prefix, std::int64_t start_count,
                                std::vector<OpResult>& output) const {
  Bytes total_bytes = 0;
  for (const ItemState& state : items_) {
    const std::int64_t expected_run_count = start_count * state.item.repeat;
    OpResult result{.name = name_prefix + state.item.name,
                    .op = state.item.op,
                    .start = state.first_start_time};
    if (state.completed_run_count == expected_run_count) result.end = state.last_end_time;
    const std::size_t result_index = output.size();
    output.emplace_back();
    if (state.item.group) {
      result.bytes =
          state.item.group->collect_results(result.name + ".", expected_run_count, output);
    } else {
      state.item.operation->report(result);
    }
    if (expected_run_count > 1) {
      result.details.push_back({"runs", state.completed_run_count});
      if (!result.bandwidth_GBps) {
        result.bandwidth_GBps = compute_GBps(result.bytes, state.busy_time);
      }
    }
    total_bytes += result.bytes;
    output[result_index] = std::move(result);
  }
  return total_bytes;
}

}  // namespace flitwise

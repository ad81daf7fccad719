#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "flitwise/workload/operation.hpp"

namespace flitwise {

/// A dependency graph of operations. An instance belongs to one simulation.
class Workload {
 public:
  /// One operation, or a nested workload.
  struct Item {
    std::string name;
    std::string op;
    std::unique_ptr<Operation> operation;
    std::unique_ptr<Workload> group;  ///< if set, replaces `operation`; must not be empty
    std::int64_t repeat = 1;          ///< number of sequential runs
  };

  /// Returns the index of `item`.
  std::size_t add(Item item);
  /// Adds a dependency: the item at index `successor` starts after `predecessor` has completed.
  void order(std::size_t predecessor, std::size_t successor);
  /// The indices of a dependency cycle, in which each item depends on the next. Empty if the graph
  /// is acyclic.
  std::vector<std::size_t> cycle() const;
  const std::string& name(std::size_t index) const { return items_[index].item.name; }

  /// Starts every item without predecessors, and calls `done` when all items have completed. The
  /// graph must be non-empty and acyclic.
  void start(Runtime& runtime, Action done);

  /// Returns an unstarted copy with each operation reduced by `scale`, or null if one cannot be.
  std::unique_ptr<Workload> make_scaled_copy(const WorkScale& scale) const;

  /// The total and completed item counts. A nested group counts as one item.
  std::size_t size() const { return items_.size(); }
  std::size_t finished() const { return completed_item_count_; }
  /// The results in pre-order: each group precedes its members, which are named "group.member".
  std::vector<OpResult> results() const;

 private:
  struct ItemState {
    Item item;
    std::vector<std::size_t> successors;
    std::size_t predecessor_count = 0;
    std::size_t pending_predecessor_count = 0;
    std::int64_t completed_run_count = 0;  ///< cumulative over all calls of `start`
    std::optional<Time> first_start_time;
    Time last_start_time{};
    Time last_end_time{};
    Time busy_time{};
  };

  void start_item(std::size_t index);
  void handle_item_completion(std::size_t index);
  /// Appends the results of all items to `output`, and returns the sum of their bytes.
  /// `start_count` is the number of calls of `start` in a complete simulation.
  Bytes collect_results(const std::string& name_prefix, std::int64_t start_count,
                        std::vector<OpResult>& output) const;

  std::vector<ItemState> items_;
  std::size_t completed_item_count_ = 0;
  Runtime* runtime_ = nullptr;
  Action done_;
};

/// Reads the `workload` list of a scenario.
std::unique_ptr<Workload> read_workload(const Value& list, const Machine& machine);

}  // namespace flitwise

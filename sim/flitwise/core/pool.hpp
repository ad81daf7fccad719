#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

namespace flitwise {

/// An object pool with a free list, addressed by integer ids. It does not allocate in steady state.
/// `insert` may reallocate the storage, which invalidates references but not ids.
template <typename T>
class Pool {
 public:
  using Id = std::uint32_t;

  template <typename Item = T>
  Id insert(Item&& item) {
    if (free_ids_.empty()) [[unlikely]] {
      items_.push_back(std::forward<Item>(item));
      return static_cast<Id>(items_.size() - 1);
    }
    const Id id = free_ids_.back();
    free_ids_.pop_back();
    items_[id] = std::forward<Item>(item);
    return id;
  }
  void erase(Id id) { free_ids_.push_back(id); }

  T& operator[](Id id) { return items_[id]; }
  const T& operator[](Id id) const { return items_[id]; }
  /// True if `predicate` is true for an item that has not been removed. Linear in the capacity.
  template <typename Predicate>
  bool any_of(Predicate predicate) const {
    std::vector<bool> is_free(items_.size());
    for (const Id id : free_ids_) is_free[id] = true;
    for (Id id = 0; id < items_.size(); ++id) {
      if (!is_free[id] && predicate(items_[id])) return true;
    }
    return false;
  }
  std::size_t size() const { return items_.size() - free_ids_.size(); }

 private:
  std::vector<T> items_;
  std::vector<Id> free_ids_;
};

}  // namespace flitwise

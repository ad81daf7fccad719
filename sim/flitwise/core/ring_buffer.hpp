#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <utility>

namespace flitwise {

/// A FIFO queue that grows to its high-water mark and then stops allocating. The index of an item
/// is the number of earlier pushes modulo 2^32, and stays valid until the item is popped.
template <typename T>
class RingBuffer {
 public:
  using Index = std::uint32_t;

  Index get_head_index() const { return head_; }
  Index get_tail_index() const { return tail_; }
  std::uint32_t size() const { return tail_ - head_; }
  bool empty() const { return head_ == tail_; }
  bool is_full() const { return size() == capacity_; }

  T& operator[](Index index) { return items_[index & (capacity_ - 1)]; }
  const T& operator[](Index index) const { return items_[index & (capacity_ - 1)]; }
  const T& front() const { return (*this)[head_]; }
  const T& back() const { return (*this)[tail_ - 1]; }
  /// The address that the next `push` writes to, unless that `push` reallocates the storage.
  const T* get_tail_address() const {
    return items_.get() + (capacity_ == 0 ? 0 : tail_ & (capacity_ - 1));
  }

  void push(const T& item) {
    if (is_full()) [[unlikely]]
      grow_storage();
    (*this)[tail_++] = item;
  }
  void pop() { ++head_; }
  void clear() { head_ = tail_; }

 private:
  [[gnu::noinline]] void grow_storage() {
    const std::uint32_t new_capacity = std::max(8U, 2 * capacity_);
    auto new_items = std::make_unique<T[]>(new_capacity);
    for (Index index = head_; index != tail_; ++index)
      new_items[index & (new_capacity - 1)] = (*this)[index];
    items_ = std::move(new_items);
    capacity_ = new_capacity;
  }

  std::unique_ptr<T[]> items_;
  std::uint32_t capacity_ = 0;  ///< zero or a power of two
  Index head_ = 0;
  Index tail_ = 0;
};

}  // namespace flitwise

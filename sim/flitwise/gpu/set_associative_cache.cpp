#include "flitwise/gpu/set_associative_cache.hpp"

#include <algorithm>

namespace flitwise {

SetAssociativeCache::SetAssociativeCache(std::int64_t line_count, int ways)
    : ways_(ways),
      set_count_(std::max<std::int64_t>(1, line_count / ways)),
      tags_(set_count_ * ways) {}

SetAssociativeCache::AccessResult SetAssociativeCache::access_line(std::uint64_t line_address,
                                                                   bool is_write) {
  Tag* const set = &tags_[line_address % set_count_ * ways_];
  // The search excludes the last way, so on a miss `way` points to the LRU victim.
  Tag* const way = std::find_if(
      set, set + ways_ - 1, [line_address](Tag tag) { return tag.line_address == line_address; });
  const bool hit = way->line_address == line_address;
  const bool was_dirty = hit && way->dirty != 0;
  std::move_backward(set, way, way + 1);
  set->line_address = line_address;
  set->dirty = was_dirty || is_write ? 1 : 0;
  return {hit, is_write && !was_dirty};
}

void SetAssociativeCache::write_back_dirty_lines(bool retain_lines) {
  if (retain_lines) {
    for (Tag& tag : tags_) tag.dirty = 0;
    return;
  }
  for (auto set = tags_.begin(); set != tags_.end(); set += ways_) {
    const auto end = set + ways_;
    std::fill(std::remove_if(set, end, [](Tag tag) { return tag.dirty != 0; }), end, Tag{});
  }
}

}  // namespace flitwise

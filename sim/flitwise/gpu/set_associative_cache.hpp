#pragma once

#include <cstdint>
#include <vector>

namespace flitwise {

/// The tag store of a set-associative write-back cache with LRU replacement.
class SetAssociativeCache {
 public:
  struct AccessResult {
    bool hit = false;
    bool became_dirty = false;  ///< a write to an absent or clean line, which costs one write-back
  };

  /// Rounds `line_count` down to a multiple of `ways`, with a minimum of one set.
  SetAssociativeCache(std::int64_t line_count, int ways);

  /// `line_address` must be non-zero. A write miss allocates the line without fetching it.
  AccessResult access_line(std::uint64_t line_address, bool is_write);
  /// Marks all dirty lines as clean if `retain_lines` is set, and invalidates them otherwise.
  void write_back_dirty_lines(bool retain_lines);
  std::int64_t get_line_count() const { return static_cast<std::int64_t>(tags_.size()); }

 private:
  struct Tag {
    std::uint64_t line_address : 63 = 0;  ///< 0 marks an invalid entry
    std::uint64_t dirty : 1 = 0;
  };
  int ways_;
  std::uint64_t set_count_;
  std::vector<Tag> tags_;  ///< `ways_` consecutive entries per set, most recently used first
};

}  // namespace flitwise

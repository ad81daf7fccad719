#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "flitwise/config/value.hpp"

namespace flitwise {

/// The maximum nesting depth of lists and maps, and the maximum number of segments in a key path.
inline constexpr std::size_t max_value_depth = 64;

struct Value::Node {
  enum class Kind { scalar, list, map };
  /// How `merge_values` applies a map to a base value.
  enum class MergeMode {
    by_key,        ///< a map from a file: merges into a base map, and replaces a base scalar
    path_segment,  ///< a segment of a key path: also turns a base scalar into `{extend: scalar}`
    replace        ///< the value at the end of a key path: replaces the base
  };
  struct Entry {
    std::string key;
    SourceLocation key_location;
    Value value;
  };

  Kind kind = Kind::map;
  MergeMode merge_mode = MergeMode::by_key;
  SourceLocation location;
  /// Path from the document root; empty if the node was not parsed from YAML.
  std::string key_path;
  std::shared_ptr<const Provenance> provenance;
  std::string text;
  std::vector<Value> items;
  std::vector<Entry> entries;
  /// The keys passed to `Value::without`. `Value::allow` still suggests them for a misspelled key.
  std::vector<std::string> excluded_keys;

  /// Throws InputError at `error_location`. Prefixes `key_path` if the node is in the same file.
  [[noreturn]] void throw_input_error(const SourceLocation& error_location,
                                      const std::string& message) const;
};

}  // namespace flitwise

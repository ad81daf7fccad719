#pragma once

#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <initializer_list>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "flitwise/config/input_error.hpp"
#include "flitwise/core/units.hpp"

namespace flitwise {

/// The origin of a hardware parameter's value. In YAML, `lanes: {published: 8, source: ...}` (or
/// `fitted`, `assumed`) parses as `lanes: 8`, and annotates that value and all its descendants.
struct Provenance {
  enum class Kind { user, published, fitted, assumed };
  Kind kind = Kind::user;
  std::string source;
};

/// An immutable input node (a scalar, a list or a map) with its source location. Copies share the
/// node and are thread-safe. Keys and keywords are case-insensitive. If the value has the wrong
/// type or is out of range, an accessor throws InputError with the source location and key path.
class Value {
 public:
  using Entries = std::vector<std::pair<std::string, Value>>;

  /// Constructs an empty map.
  Value();
  static Value parse(std::string_view yaml, const std::string& file_name = "<text>");
  static Value load(const std::filesystem::path& file);
  /// Factories for input that a command or a study generates. Error messages report `location`.
  static Value of_text(std::string text, SourceLocation location = {});
  static Value of_list(std::vector<Value> items, SourceLocation location = {});
  static Value of_map(Entries entries, SourceLocation location = {});

  bool is_scalar() const;
  bool is_list() const;
  bool is_map() const;

  const std::string& text() const;
  bool boolean() const;
  /// Parses a decimal or 0x-prefixed hexadecimal integer in the range [`min`, `max`].
  std::int64_t integer(std::int64_t min, std::int64_t max) const;
  double number(double min, double max) const;
  /// Parses a fraction such as "128/130" or a decimal number, and reduces it to lowest terms.
  Ratio ratio() const;
  /// Parse a quantity with a unit. Sizes and times are non-negative; rates and frequencies are
  /// positive.
  Bytes size() const;
  Time time() const;
  Rate rate() const;
  double hertz() const;
  /// Resolves the scalar as a path relative to the directory of its source file.
  std::filesystem::path file_path() const;
  /// Returns the index of the scalar in `names`. Hyphens and underscores are equivalent.
  std::size_t keyword(const std::vector<std::string>& names) const;
  template <typename T>
  T choice(std::initializer_list<std::pair<const char*, T>> options) const {
    std::vector<std::string> names;
    for (const auto& option : options) names.emplace_back(option.first);
    return options.begin()[keyword(names)].second;
  }

  /// Returns the items of a list. An empty value has no items; a scalar or map is a one-item list.
  std::vector<Value> items() const;
  /// Returns the entries of a map in source order.
  Entries entries() const;
  /// Throws InputError with a suggestion if the map has a key that is not in `keys`. Call this
  /// before reading a map.
  const Value& allow(const std::vector<std::string>& keys) const;
  std::optional<Value> find(std::string_view key) const;
  Value at(std::string_view key) const;
  /// Returns a copy of the map with `keys` removed.
  Value without(const std::vector<std::string>& keys) const;

  /// Returns a copy with `value` at the dotted `path`, such as "workload.0.payload". If `path`
  /// continues below a scalar reference, the reference becomes `{extend: reference, ...}`, which
  /// allows overrides of built-in definitions. List items are selected by index or by `name`.
  /// Errors in `path` are reported at the location of `value`.
  Value with(std::string_view path, const Value& value) const;
  /// Like `with`, for an `assignment` of the form "PATH=VALUE" from a --set option.
  Value with_override(std::string_view assignment) const;

  const SourceLocation& get_location() const;
  InputOrigin get_origin() const;
  Provenance provenance() const;
  std::string to_yaml() const;
  /// Throws InputError with `message`, prefixed by the source location and key path.
  [[noreturn]] void fail(const std::string& message) const;

  /// The internal representation, defined in value_node.hpp for the config layer only.
  struct Node;
  explicit Value(Node node);
  const Node& node() const { return *node_; }

 private:
  std::shared_ptr<const Node> node_;
};

}  // namespace flitwise

#pragma once

#include <cstddef>
#include <string>
#include <unordered_map>
#include <vector>

#include "flitwise/config/value.hpp"
#include "flitwise/topology/topology.hpp"

namespace flitwise {

inline constexpr std::size_t max_nodes = std::size_t{1} << 20;

/// Expands the bracketed ranges in `pattern`: "gpu[0-2,7]" yields gpu0, gpu1, gpu2 and gpu7. With
/// several ranges, the last varies fastest. Brackets around any other text are literal characters.
std::vector<std::string> expand_name_ranges(const Value& pattern);

/// Maps node names to ids. Lookup is case-insensitive unless two names differ only in case.
class NodeNames {
 public:
  explicit NodeNames(const std::vector<Node>& nodes = {});

  /// Assigns the next sequential id to `name`. Returns false if `name` is a duplicate.
  bool add_name(const std::string& name);

  /// Returns the node id for `name`. Throws InputError, with a suggestion, if `name` is unknown.
  NodeId resolve_node(const Value& name) const;
  /// Resolves `names`: a node name, a range, or a list of names and ranges.
  std::vector<NodeId> resolve_nodes(const Value& names) const;

 private:
  /// Returns the id for `name`. An unknown name is reported at the location of `source`.
  NodeId get_node_id(const std::string& name, const Value& source) const;

  std::unordered_map<std::string, NodeId> id_by_name_;
};

}  // namespace flitwise

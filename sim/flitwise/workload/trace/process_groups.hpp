#pragma once

#include <cstddef>
#include <cstdint>
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/config/value.hpp"
#include "flitwise/workload/trace/rank_traces.hpp"

namespace flitwise::chakra {

using GroupId = std::uint32_t;

/// Maps each collective node to its process group, the set of participating ranks.
class ProcessGroups {
 public:
  /// Reads the keys `groups` and `dims` of `spec`, and the process group records of `traces`.
  ProcessGroups(const Value& spec, const RankTraces& traces);

  /// Throws InputError if the `pg_name` of `task` is undefined, or if the group does not contain
  /// the rank of `task`. May create a group from the node's `involved_dim`.
  GroupId resolve_group(TaskId task);
  /// The ranks of `group`, in ascending order.
  const std::vector<int>& get_members(GroupId group) const { return members_by_group_[group]; }
  std::size_t size() const { return members_by_group_.size(); }

 private:
  GroupId add_group(std::vector<int> members);
  void define_named_group(const std::string& name, const Value& members);
  void read_group_record(const Value& record);
  GroupId resolve_dimension_group(TaskId task);

  const RankTraces& traces_;
  std::vector<std::vector<int>> members_by_group_;
  std::map<std::string, GroupId> groups_by_name_;
  std::vector<int> dimension_sizes_;
  /// Keyed by (`involved_dim`, lowest member rank).
  std::map<std::pair<std::vector<bool>, int>, GroupId> dimension_groups_;
};

}  // namespace flitwise::chakra

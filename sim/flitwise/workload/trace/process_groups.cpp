#include "flitwise/workload/trace/process_groups.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>
#include <string_view>

#include "flitwise/config/text.hpp"

namespace flitwise::chakra {
namespace {

constexpr GroupId world_group = 0;
constexpr std::int64_t max_trace_rank = 1 << 24;

}  // namespace

ProcessGroups::ProcessGroups(const Value& spec, const RankTraces& traces) : traces_(traces) {
  const int rank_count = traces.get_rank_count();
  groups_by_name_[""] = groups_by_name_["0"] =
      add_group(std::ranges::to<std::vector>(std::views::iota(0, rank_count)));

  if (const auto value = spec.find("groups")) {
    const Value groups = value->is_scalar() ? Value::load(value->file_path()) : *value;
    for (const auto& [name, members] : groups.entries()) define_named_group(name, members);
  }
  std::set<std::string_view> parsed_records;
  for (const RankGraph& graph : traces.graphs) {
    for (const std::string& text : graph.trace.process_group_records) {
      if (!parsed_records.insert(text).second) continue;
      read_group_record(Value::parse(text, graph.trace.file_name + " (process groups)"));
    }
  }
  if (const auto dims = spec.find("dims")) {
    double product = 1;
    for (const Value& dimension : dims->items()) {
      product *= dimension_sizes_.emplace_back(dimension.integer(1, max_trace_rank));
    }
    if (product != rank_count) {
      dims->fail(std::format("the product of the sizes ({:.0f}) must equal the rank count ({})",
                             product, rank_count));
    }
  }
}

GroupId ProcessGroups::add_group(std::vector<int> members) {
  members_by_group_.push_back(std::move(members));
  return static_cast<GroupId>(members_by_group_.size() - 1);
}

/// An empty `members` list denotes all ranks.
void ProcessGroups::define_named_group(const std::string& name, const Value& members) {
  std::set<int> ranks;
  for (const Value& member : members.items()) {
    const auto rank = static_cast<int>(member.integer(0, max_trace_rank));
    if (rank >= traces_.get_rank_count()) {
      member.fail(std::format("rank {} is out of range; the replay has ranks 0 to {}", rank,
                              traces_.get_rank_count() - 1));
    }
    if (!ranks.insert(rank).second) {
      member.fail(std::format("rank {} is listed twice in process group {}; remove the duplicate",
                              rank, quote_text(name)));
    }
  }
  groups_by_name_[name] = ranks.empty() ? world_group : add_group({ranks.begin(), ranks.end()});
}

/// PyTorch records the process groups as a list of strings, each of which is a JSON list of groups.
void ProcessGroups::read_group_record(const Value& record) {
  for (const Value& item : record.items()) {
    const Value groups =
        item.is_scalar() ? Value::parse(item.text(), item.get_location().file) : item;
    for (const Value& group : groups.items()) {
      const auto group_size = group.find("group_size");
      if (group_size && !traces_.replicated_rank &&
          group_size->integer(0, max_trace_rank) > traces_.get_rank_count()) {
        group_size->fail(
            std::format("the process group has {} ranks, but the trace file of rank {} is missing; "
                        "add the file",
                        group_size->text(), traces_.get_rank_count()));
      }
      const std::string name = group.at("pg_name").text();
      if (!groups_by_name_.contains(name)) define_named_group(name, group.at("ranks"));
    }
  }
}

GroupId ProcessGroups::resolve_group(TaskId task) {
  const TraceNode& node = traces_.get_node(task);
  const auto entry = groups_by_name_.find(node.process_group_name);
  if (entry == groups_by_name_.end()) {
    traces_.throw_task_error(
        task, std::format("uses the unknown process group {}; list its ranks in `groups`",
                          quote_text(node.process_group_name)));
  }
  const GroupId group = entry->second;
  if (group == world_group && std::ranges::contains(node.involved_dimensions, false)) {
    return resolve_dimension_group(task);
  }
  if (!std::ranges::binary_search(members_by_group_[group], traces_.get_rank(task))) {
    traces_.throw_task_error(
        task, std::format("uses process group {}, which does not contain that rank; {}",
                          quote_text(node.process_group_name),
                          traces_.replicated_rank ? "provide one trace file per rank"
                                                  : "correct `pg_name` or `groups`"));
  }
  return group;
}

/// The group of ranks whose coordinates differ from those of the rank of `task` only in the
/// dimensions that `involved_dim` selects. Dimension 0 varies fastest.
GroupId ProcessGroups::resolve_dimension_group(TaskId task) {
  if (dimension_sizes_.empty()) {
    traces_.throw_task_error(task,
                             "has an `involved_dim` that excludes a dimension, but `dims` is not "
                             "set; specify the dimension sizes, such as `dims: [4, 2]`");
  }
  const std::vector<bool>& involved = traces_.get_node(task).involved_dimensions;
  const auto compute_lowest_member = [&](int rank) {
    int stride = 1;
    for (std::size_t axis = 0; axis < dimension_sizes_.size(); stride *= dimension_sizes_[axis++]) {
      if (axis >= involved.size() || involved[axis]) {
        rank -= rank / stride % dimension_sizes_[axis] * stride;
      }
    }
    return rank;
  };
  const int lowest_member = compute_lowest_member(traces_.get_rank(task));
  const auto [entry, inserted] = dimension_groups_.try_emplace({involved, lowest_member});
  if (inserted) {
    std::vector<int> members = members_by_group_[world_group];
    std::erase_if(members, [&](int rank) { return compute_lowest_member(rank) != lowest_member; });
    entry->second = add_group(std::move(members));
  }
  return entry->second;
}

}  // namespace flitwise::chakra

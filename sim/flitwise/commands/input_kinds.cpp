#include "flitwise/commands/input_kinds.hpp"

#include <algorithm>
#include <filesystem>
#include <format>
#include <system_error>
#include <vector>

#include "flitwise/config/catalog.hpp"

namespace flitwise {
namespace {

struct InputKind {
  std::string description;
  std::vector<std::string> identifying_keys;    ///< any one key identifies the input kind
  std::vector<std::string> accepting_commands;  ///< the hint suggests the first

  bool matches_content(const Value& content) const {
    return content.is_map() && std::ranges::any_of(identifying_keys, [&](const std::string& key) {
             return content.find(key).has_value();
           });
  }
};

/// The kinds are in order of precedence: the first match determines the kind of an input.
const std::vector<InputKind>& get_input_kinds() {
  static const std::vector<InputKind> kinds{
      {"a topology",
       {"nodes", "links", "generate"},
       {"topo", "p2p", "collective", "stress", "compare", "calibrate", "show"}},
      {"a sweep", {"vary", "scenario"}, {"sweep"}},
      {"a comparison", {"topologies", "workloads"}, {"compare"}},
      {"a scenario", {"topology"}, {"run", "stress", "show"}},
      {"a search", {"gpus"}, {"search"}}};
  return kinds;
}

/// `name` is a built-in machine or a path. Returns null if its kind is unknown or it is unreadable.
const InputKind* detect_input_kind(const std::string& name) {
  const std::vector<InputKind>& kinds = get_input_kinds();
  if (is_built_in(CatalogKind::machine, name)) return &kinds.front();
  std::error_code ignored_error;
  if (!std::filesystem::is_regular_file(name, ignored_error)) return nullptr;
  try {
    const Value content = Value::load(name);
    const auto match = std::ranges::find_if(
        kinds, [&](const InputKind& kind) { return kind.matches_content(content); });
    return match == kinds.end() ? nullptr : &*match;
  } catch (const InputError&) {
    return nullptr;
  }
}

}  // namespace

bool is_topology_definition(const Value& content) {
  return get_input_kinds().front().matches_content(content) || content.find("extend");
}

std::optional<std::string> find_wrong_command_hint(const Command& command,
                                                   const Invocation& invocation) {
  if (command.arguments.empty() || !command.arguments.front().is_positional()) return std::nullopt;
  for (const Value& input : invocation.get_values(command.arguments.front().get_key())) {
    const InputKind* kind = input.is_scalar() ? detect_input_kind(input.text()) : nullptr;
    if (!kind || std::ranges::contains(kind->accepting_commands, command.name)) continue;
    return std::format("{} is {}, which `{}` does not take as input; see `flitwise {} --help`.",
                       input.text(), kind->description, command.name,
                       kind->accepting_commands.front());
  }
  return std::nullopt;
}

}  // namespace flitwise

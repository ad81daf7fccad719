#include <filesystem>
#include <optional>
#include <system_error>
#include <utility>
#include <vector>

#include "flitwise/commands/commands.hpp"
#include "flitwise/commands/compare/compare_document.hpp"
#include "flitwise/commands/fidelity_option.hpp"
#include "flitwise/commands/input_kinds.hpp"
#include "flitwise/commands/jobs_option.hpp"
#include "flitwise/config/catalog.hpp"

namespace flitwise {
namespace {

/// At most one input is a comparison definition. The other inputs are topologies, which are
/// appended to its `topologies` list.
Value read_comparison_inputs(const Invocation& invocation) {
  std::optional<Value> comparison;
  std::vector<Value> extra_topologies;
  for (const Value& input : invocation.get_values("input")) {
    std::error_code ignored_error;
    const bool is_path = input.is_scalar() && !is_built_in(CatalogKind::machine, input.text()) &&
                         std::filesystem::exists(input.text(), ignored_error);
    const Value content = is_path ? Value::load(input.text()) : input;
    if (!content.is_map() || is_topology_definition(content)) {
      // A regular file is passed by path, because the machine's name defaults to the file name. A
      // pipe cannot be read twice, so it is passed by content.
      const bool is_regular =
          is_path && std::filesystem::is_regular_file(input.text(), ignored_error);
      extra_topologies.push_back(is_regular ? input : content);
    } else if (comparison) {
      input.fail("only one input may be a comparison; all other inputs must be topologies");
    } else {
      comparison = content;
    }
  }
  Value definition = comparison.value_or(Value());
  if (extra_topologies.empty()) return definition;
  std::vector<Value> topologies =
      definition.find("topologies").value_or(Value::of_list({})).items();
  topologies.append_range(extra_topologies);
  return definition.with("topologies", Value::of_list(std::move(topologies)));
}

Document handle_compare_command(const Invocation& invocation) {
  Value definition = invocation.apply_overrides(read_comparison_inputs(invocation));
  if (const auto fidelity = invocation.find_value("fidelity")) {
    definition = definition.with("fidelity", *fidelity);
  }
  Runner runner = make_command_runner(invocation);
  Document document = make_compare_document(compare_topologies(definition, runner));
  document.inputs.insert(document.inputs.begin(), {"Comparison", definition});
  return document;
}

}  // namespace

Command make_compare_command() {
  return {
      .name = "compare",
      .summary = "Compare topologies on the same workloads: time, cost, resilience, Pareto front",
      .examples = {"flitwise compare examples/mesh-or-switch.yaml",
                   "flitwise compare examples/mesh-or-switch.yaml dgx-h100",
                   "flitwise compare dgx1-v100 dgx-a100 mi300x-8 --fidelity flow"},
      .arguments = {{"input", "FILE|TOPOLOGY",
                     "At most one comparison file, and any number of topologies", "", true, true},
                    make_fidelity_option(),
                    make_jobs_option()},
      .handler = handle_compare_command,
  };
}

}  // namespace flitwise

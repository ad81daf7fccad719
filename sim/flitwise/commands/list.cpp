#include <utility>

#include "flitwise/commands/commands.hpp"
#include "flitwise/study/inspect/inspect.hpp"

namespace flitwise {
namespace {

Document handle_list_command(const Invocation& invocation) {
  const auto kind = invocation.find_value("kind").transform(read_catalog_kind);
  Table table{.key = "rows",
              .title = "Built-in definitions",
              .columns = {{"kind", "kind"}, {"name", "name"}, {"description", "description"}},
              .caption = "`flitwise show NAME` prints every parameter and its source."};
  for (const CatalogEntry& entry : list_catalog_entries(kind)) {
    table.rows.push_back({entry.kind, entry.name, entry.description});
  }
  return {.tables = {std::move(table)}};
}

}  // namespace

Command make_list_command() {
  return {
      .name = "list",
      .summary = "List the built-in machines, protocols and devices",
      .examples = {"flitwise list", "flitwise list protocols"},
      .arguments = {{"kind", "KIND",
                     "Filter: machines, protocols, gpus, cpus, switches, nics or libraries"}},
      .handler = handle_list_command,
      .accepts_overrides = false,
  };
}

}  // namespace flitwise

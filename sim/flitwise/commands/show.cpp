#include <cstddef>
#include <format>
#include <map>
#include <optional>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/commands/commands.hpp"
#include "flitwise/commands/recorded_inputs.hpp"
#include "flitwise/config/catalog.hpp"
#include "flitwise/study/inspect/inspect.hpp"

namespace flitwise {
namespace {

/// Tabulates `document.inputs`: one table per input for text and HTML, with numbered sources in its
/// caption, and one combined table for JSON and CSV.
void add_parameter_tables(Document& document) {
  const std::vector<Column> columns{
      {"parameter", "parameter"}, {"value", "value"}, {"provenance", "provenance"}};
  Table combined_table{.key = "rows", .columns = columns};
  combined_table.columns.insert(combined_table.columns.begin(), {"part"});
  combined_table.columns.push_back({"source"});
  for (const RecordedInput& input : document.inputs) {
    Table input_table{.title = input.title, .columns = columns};
    std::map<std::string, std::size_t> source_numbers;
    for (const auto& [path, value, provenance] : list_parameters(input.definition)) {
      std::string provenance_label = get_name(provenance.kind);
      combined_table.rows.push_back(
          {input.title, path, value, provenance_label, provenance.source});
      if (path == "name" || path == "description") continue;
      if (!provenance.source.empty()) {
        const auto [entry, is_new] =
            source_numbers.try_emplace(provenance.source, source_numbers.size() + 1);
        provenance_label += std::format(" [{}]", entry->second);
        if (is_new) input_table.caption += std::format("[{}] {}. ", entry->second, entry->first);
      }
      input_table.rows.push_back({path, value, provenance_label});
    }
    document.tables.push_back(std::move(input_table));
  }
  document.tables.push_back(std::move(combined_table));
}

Document handle_show_command(const Invocation& invocation) {
  const Value reference = invocation.get_value("name");
  const auto kind_option = invocation.find_value("kind");
  const std::optional<CatalogKind> kind =
      kind_option ? read_catalog_kind(*kind_option) : detect_catalog_kind(reference);
  const Inspection inspection = inspect_reference(
      kind, kind ? invocation.apply_overrides(reference) : invocation.load_input("name"));

  Document document;
  if (const auto description = inspection.definition.find("description")) {
    document.title = description->text();
  }
  if (kind != CatalogKind::machine) {
    document.inputs.push_back(
        {reference.is_scalar() ? reference.text() : "Input", inspection.definition});
  }
  if (inspection.machine) record_topology(document, *inspection.machine);
  for (const auto& [name, library] : inspection.libraries) {
    document.inputs.push_back({"Library " + name, library});
  }
  add_parameter_tables(document);
  // Clears `document.inputs`, so that the HTML report lists each parameter once.
  document.inputs.clear();
  return document;
}

}  // namespace

Command make_show_command() {
  return {
      .name = "show",
      .summary = "Show each resolved parameter and its provenance: published, fitted or assumed",
      .examples = {"flitwise show nvlink1", "flitwise show dgx-h100 --format csv"},
      .arguments = {{"name", "NAME", "Built-in name, or a YAML file such as a scenario", "", true},
                    {"--kind", "KIND",
                     "machine, protocol, gpu, cpu, switch, nic or library (default: detected)"}},
      .handler = handle_show_command,
  };
}

}  // namespace flitwise

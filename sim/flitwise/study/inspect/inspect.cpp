#include "flitwise/study/inspect/inspect.hpp"

#include <algorithm>
#include <cstddef>
#include <filesystem>
#include <format>
#include <ranges>
#include <system_error>

#include "flitwise/link/protocol_reader.hpp"
#include "flitwise/study/simulation.hpp"
#include "flitwise/topology/devices/device_registry.hpp"

namespace flitwise {
namespace {

std::optional<CatalogKind> find_built_in_kind(const Value& name) {
  std::optional<CatalogKind> match;
  for (const CatalogKind kind : all_catalog_kinds) {
    if (!is_built_in(kind, name.text())) continue;
    if (match) {
      name.fail(std::format("\"{}\" is ambiguous between the kinds {} and {}; specify --kind",
                            name.text(), get_kind_name(*match), get_kind_name(kind)));
    }
    match = kind;
  }
  return match;
}

Value load_inspected_file(const Value& name) {
  std::error_code ignored_error;
  if (std::filesystem::exists(name.file_path(), ignored_error))
    return Value::load(name.file_path());
  std::vector<std::string> built_in_names;
  for (const CatalogEntry& entry : list_catalog_entries(std::nullopt))
    built_in_names.push_back(entry.name);
  name.fail(std::format("\"{}\" is neither a built-in name nor a file{}", name.text(),
                        format_suggestion(name.text(), built_in_names)));
}

void add_gpu_library(const Value& gpu, Value::Entries& libraries) {
  const auto reference = gpu.find("library");
  if (!reference) return;
  const Value library = resolve_reference(CatalogKind::library, *reference);
  const std::string name = library.find("name").value_or(Value::of_text("custom")).text();
  if (!std::ranges::contains(libraries | std::views::keys, name)) {
    libraries.emplace_back(name, library);
  }
}

}  // namespace

CatalogKind read_catalog_kind(const Value& name) {
  std::vector<std::string> keywords;
  for (const CatalogKind kind : all_catalog_kinds) keywords.push_back(get_kind_name(kind));
  // The plural forms, in the order of `all_catalog_kinds`.
  keywords.insert(keywords.end(),
                  {"machines", "protocols", "gpus", "cpus", "switches", "nics", "libraries"});
  return all_catalog_kinds[name.keyword(keywords) % std::size(all_catalog_kinds)];
}

std::vector<CatalogEntry> list_catalog_entries(std::optional<CatalogKind> kind_filter) {
  std::vector<CatalogEntry> entries;
  for (const CatalogKind kind : all_catalog_kinds) {
    if (kind_filter && kind != kind_filter) continue;
    for (const std::string& name : list_built_in_names(kind)) {
      const auto description = resolve_reference(kind, Value::of_text(name)).find("description");
      entries.push_back({get_kind_name(kind), name, description ? description->text() : ""});
    }
  }
  return entries;
}

std::optional<CatalogKind> detect_catalog_kind(const Value& reference) {
  Value current = reference;
  for (std::size_t depth = 0; depth < max_extend_chain; ++depth) {
    if (current.is_scalar()) {
      if (const auto kind = find_built_in_kind(current)) return kind;
      current = load_inspected_file(current);
    }
    if (current.find("workload")) return std::nullopt;
    if (current.find("nodes") || current.find("generate")) return CatalogKind::machine;
    if (current.find("lanes")) return CatalogKind::protocol;
    if (current.find("compute")) return CatalogKind::gpu;
    if (!current.find("extend")) break;
    current = current.at("extend");
  }
  reference.fail(
      "the keys do not match a scenario, topology, protocol or GPU; specify --kind for a CPU, "
      "switch, NIC or library");
}

Inspection inspect_reference(std::optional<CatalogKind> kind, const Value& reference) {
  Inspection inspection{.definition = kind ? resolve_reference(*kind, reference) : reference};
  if (!kind) inspection.machine = read_scenario(reference).machine;
  if (kind == CatalogKind::machine) inspection.machine = read_machine(reference);
  if (kind == CatalogKind::protocol) read_protocol(inspection.definition);
  for (const NodeKind node_kind :
       {NodeKind::gpu, NodeKind::cpu, NodeKind::network_switch, NodeKind::nic}) {
    if (kind == get_catalog_kind(node_kind)) read_device(node_kind, inspection.definition);
  }
  if (kind == CatalogKind::gpu) add_gpu_library(inspection.definition, inspection.libraries);
  if (inspection.machine) {
    for (const Value& device : inspection.machine->get_definitions().devices) {
      add_gpu_library(device, inspection.libraries);
    }
  }
  return inspection;
}

}  // namespace flitwise

#include "flitwise/commands/recorded_inputs.hpp"

#include <algorithm>
#include <ranges>
#include <string>
#include <vector>

#include "flitwise/study/inspect/inspect.hpp"

namespace flitwise {
namespace {

void record_unique_input(std::vector<RecordedInput>& inputs, const std::string& title,
                         const Value& definition) {
  const bool is_duplicate = std::ranges::any_of(inputs, [&](const RecordedInput& input) {
    return input.title == title && input.definition.to_yaml() == definition.to_yaml();
  });
  if (!is_duplicate) inputs.push_back({title, definition});
}

}  // namespace

void record_topology(Document& document, const Machine& machine) {
  const Topology& topology = machine.topology();
  const TopologyDefinitions& definitions = machine.get_definitions();
  record_unique_input(document.inputs, "Topology " + topology.name, definitions.topology);
  for (const auto& [device, definition] : std::views::zip(topology.devices, definitions.devices)) {
    record_unique_input(document.inputs, "Device " + device.name, definition);
  }
  for (const auto& [type, definition] :
       std::views::zip(topology.link_types, definitions.link_types)) {
    record_unique_input(document.inputs, "Protocol " + type.protocol.name, definition);
  }
}

void record_topology_and_libraries(Document& document, const Machine& machine) {
  record_topology(document, machine);
  for (const auto& [device, definition] :
       std::views::zip(machine.topology().devices, machine.get_definitions().devices)) {
    if (device.kind != NodeKind::gpu) continue;
    for (const auto& [name, library] : inspect_reference(CatalogKind::gpu, definition).libraries) {
      record_unique_input(document.inputs, "Library " + name, library);
    }
  }
}

}  // namespace flitwise

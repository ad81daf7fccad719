#include "flitwise/topology/devices/device_registry.hpp"

#include <algorithm>
#include <chrono>
#include <format>
#include <utility>

#include "flitwise/config/input_error.hpp"
#include "flitwise/config/text.hpp"
#include "flitwise/link/protocol_reader.hpp"

namespace flitwise {
namespace {

void read_forwarding_keys(const Value& map, Device& device) {
  if (const auto latency = map.find("latency")) device.forward_latency = read_hop_latency(*latency);
  if (const auto mode = map.find("mode")) {
    device.cut_through = mode->choice<bool>({{"cut-through", true}, {"store-and-forward", false}});
  }
  if (const auto queueing = map.find("queueing")) {
    device.queueing =
        queueing->choice<Queueing>({{"voq", Queueing::voq}, {"fifo", Queueing::fifo}});
  }
  if (const auto buffer = map.find("buffer")) {
    device.input_buffer = buffer->size();
    if (buffer->size() > Bytes{1} << 28) {
      buffer->fail(std::format("must be at most 256 MiB, got {}", quote_text(buffer->text())));
    }
  }
}

/// Resolves `reference`. A map with no `extend` key extends the built-in `base_name`, if it exists.
Value resolve_with_default_base(CatalogKind kind, const Value& reference,
                                const std::string& base_name) {
  const bool uses_default_base =
      reference.is_map() && !reference.find("extend") && is_built_in(kind, base_name);
  return resolve_reference(
      kind, uses_default_base ? reference.with("extend", Value::of_text(base_name)) : reference);
}

/// Returns the deduplication key of `reference`. The key includes the source file name, because a
/// relative path in `reference` is resolved against that file's directory.
std::string make_reference_key(const Value& reference) {
  return reference.get_location().file + '\n' +
         (reference.is_scalar() ? reference.text() : reference.to_yaml());
}

bool is_assumed_format_parameter(const Parameter& parameter) {
  return parameter.provenance.kind == Provenance::Kind::assumed &&
         (parameter.path == "flit" || parameter.path.ends_with("_header"));
}

LinkType read_link_type(const Value& definition) {
  return {read_protocol(definition),
          {read_copy_efficiency, definition},
          std::ranges::any_of(list_parameters(definition), is_assumed_format_parameter)};
}

}  // namespace

CatalogKind get_catalog_kind(NodeKind kind) {
  constexpr CatalogKind catalog_kinds[] = {CatalogKind::gpu, CatalogKind::cpu,
                                           CatalogKind::network_switch, CatalogKind::nic};
  return catalog_kinds[std::to_underlying(kind)];
}

Time read_hop_latency(const Value& latency) {
  if (latency.time() > std::chrono::seconds{1}) {
    latency.fail(std::format("must be at most 1 s, got {}", quote_text(latency.text())));
  }
  return latency.time();
}

/// `line-rate` yields a rate that no set of ports can saturate.
Rate read_reduction_rate(const Value& rate) {
  constexpr double line_rate_bytes_per_second = 1e17;
  return is_same_name(rate.text(), "line-rate")
             ? Rate::from_bytes_per_second(line_rate_bytes_per_second)
             : rate.rate();
}

Device read_device(NodeKind kind, const Value& definition) {
  const std::vector<std::string> forwarding_keys{"latency", "mode", "queueing", "buffer"};
  std::vector<std::string> keys{"name", "description", "ports", "forwarding"};
  switch (kind) {
    case NodeKind::gpu:
      keys.insert(keys.end(), {"memory", "compute", "caches", "copy", "library"});
      break;
    case NodeKind::cpu:
      keys.insert(keys.end(), {"memory", "copy"});
      break;
    case NodeKind::nic:
      keys.emplace_back("network");
      break;
    case NodeKind::network_switch:
      keys.emplace_back("reduction_rate");
      // A switch only forwards, so it also accepts the `forwarding` keys at the top level.
      keys.append_range(forwarding_keys);
      break;
  }
  definition.allow(keys);

  Device device{.kind = kind, .name = "custom"};
  if (const auto name = definition.find("name")) device.name = name->text();
  if (const auto ports = definition.find("ports")) device.ports = ports->integer(0, 1 << 20);
  if (const auto forwarding = definition.find("forwarding")) {
    read_forwarding_keys(forwarding->allow(forwarding_keys), device);
  }
  read_forwarding_keys(definition, device);
  device.reduction_rate = definition.find("reduction_rate").transform(read_reduction_rate);
  if (const auto memory = definition.find("memory")) {
    if (kind == NodeKind::cpu) memory->allow({"bandwidth"});
    device.memory_bandwidth = memory->find("bandwidth").transform(&Value::rate);
  }
  if (kind == NodeKind::gpu) {
    device.has_compute_model = definition.find("compute").has_value();
    device.gpu = {read_gpu_spec, definition};
    device.gpu_copy = {read_copy_spec, definition};
  }
  if (kind == NodeKind::cpu) device.host_copy = {read_host_copy_spec, definition};
  return device;
}

void DeviceRegistry::add_declarations(const Value& definition) {
  for (const auto& [key, table] : {std::pair{"devices", &devices_}, {"protocols", &protocols_}}) {
    for (const auto& [name, value] : definition.find(key).value_or(Value()).entries()) {
      const auto existing = std::ranges::find_if(
          table->declarations,
          [&](const Declaration& declaration) { return is_same_name(declaration.name, name); });
      if (existing == table->declarations.end()) {
        table->declarations.push_back({name, value});
      } else {
        existing->definition = merge_values(value, existing->definition);
      }
    }
  }
}

void DeviceRegistry::check_declarations_used() const {
  for (const SymbolTable* table : {&devices_, &protocols_}) {
    for (const Declaration& declaration : table->declarations) {
      if (declaration.is_used) continue;
      declaration.definition.fail(std::format(
          "{} is declared, but no node or link references it{}", quote_text(declaration.name),
          format_suggestion(declaration.name, table->referenced_names)));
    }
  }
}

Value DeviceRegistry::resolve_definition(SymbolTable& table, CatalogKind kind,
                                         const Value& reference) {
  const auto name = reference.is_scalar() ? reference : reference.find("extend");
  if (!name || !name->is_scalar()) return resolve_with_default_base(kind, reference, "generic");
  if (!std::ranges::contains(table.referenced_names, name->text())) {
    table.referenced_names.push_back(name->text());
  }
  for (Declaration& declaration : table.declarations) {
    if (!is_same_name(declaration.name, name->text())) continue;
    declaration.is_used = true;
    const bool is_new_name = !is_built_in(kind, declaration.name);
    Value base = resolve_with_default_base(kind, declaration.definition,
                                           is_new_name ? "generic" : declaration.name);
    if (is_new_name) base = base.with("name", Value::of_text(declaration.name));
    return reference.is_scalar() ? base : merge_values(base, reference.without({"extend"}));
  }
  return resolve_reference(kind, reference);
}

std::uint32_t DeviceRegistry::register_device(NodeKind kind, const Value& reference) {
  const std::string key =
      std::format("{} {}", std::to_underlying(kind), make_reference_key(reference));
  const auto [entry, is_new] = devices_.index_by_key.try_emplace(key, topology_.devices.size());
  if (is_new) {
    const Value definition = resolve_definition(devices_, get_catalog_kind(kind), reference);
    topology_.devices.push_back(read_device(kind, definition));
    definitions_.devices.push_back(definition);
  }
  return entry->second;
}

std::uint32_t DeviceRegistry::register_link_type(const Value& reference,
                                                 const std::optional<Value>& lanes) {
  const std::string key =
      std::format("{} {}", lanes ? lanes->text() : "", make_reference_key(reference));
  const auto [entry, is_new] =
      protocols_.index_by_key.try_emplace(key, topology_.link_types.size());
  if (is_new) {
    Value definition = resolve_definition(protocols_, CatalogKind::protocol, reference);
    if (lanes) definition = definition.with("lanes", *lanes);
    topology_.link_types.push_back(read_link_type(definition));
    definitions_.link_types.push_back(definition);
  }
  return entry->second;
}

}  // namespace flitwise

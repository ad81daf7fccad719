#include <yaml-cpp/emitter.h>

#include <algorithm>
#include <cstddef>
#include <string>

#include "flitwise/config/value_node.hpp"

namespace flitwise {
namespace {

constexpr std::size_t max_flow_style_width = 96;

/// The approximate number of columns that `value` occupies in YAML flow style.
std::size_t estimate_flow_style_width(const Value& value) {
  std::size_t width = value.node().text.size() + 2;
  for (const Value& item : value.node().items) width += estimate_flow_style_width(item);
  for (const auto& entry : value.node().entries) {
    width += entry.key.size() + 2 + estimate_flow_style_width(entry.value);
  }
  return width;
}

void emit_value(YAML::Emitter& emitter, const Value& value, bool is_root) {
  if (value.is_scalar()) {
    emitter << value.text();
    return;
  }
  const bool has_map_items = std::ranges::any_of(value.node().items, &Value::is_map);
  if (!is_root && !has_map_items && estimate_flow_style_width(value) <= max_flow_style_width)
    emitter << YAML::Flow;
  emitter << (value.is_list() ? YAML::BeginSeq : YAML::BeginMap);
  for (const Value& item : value.node().items) emit_value(emitter, item, false);
  for (const auto& entry : value.node().entries) {
    emitter << YAML::Key << entry.key << YAML::Value;
    emit_value(emitter, entry.value, false);
  }
  emitter << (value.is_list() ? YAML::EndSeq : YAML::EndMap);
}

}  // namespace

std::string Value::to_yaml() const {
  YAML::Emitter emitter;
  emit_value(emitter, *this, true);
  return std::string(emitter.c_str()) + '\n';
}

}  // namespace flitwise

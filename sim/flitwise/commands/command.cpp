#include "flitwise/commands/command.hpp"

#include <cctype>
#include <format>

#include "flitwise/study/simulation.hpp"

namespace flitwise {

std::string get_version() { return FLITWISE_VERSION; }

std::string Argument::get_key() const {
  if (is_positional()) return names;
  const std::string label = get_label();
  return label.substr(label.find_first_not_of('-'));
}

std::string Argument::get_label() const {
  if (!is_positional()) return names.substr(names.rfind(',') + 1);
  std::string label = names;
  for (char& character : label) character = static_cast<char>(std::toupper(character));
  return label;
}

std::optional<Value> Invocation::find_value(const std::string& key) const {
  return has_value(key) ? std::optional(get_value(key)) : std::nullopt;
}

Value Invocation::get_value(const std::string& key) const { return values.at(key).back(); }

std::vector<Value> Invocation::get_values(const std::string& key) const {
  return has_value(key) ? values.at(key) : std::vector<Value>{};
}

Value Invocation::apply_overrides(Value input) const {
  for (const std::string& assignment : overrides) input = input.with_override(assignment);
  return input;
}

Value Invocation::load_input(const std::string& key) const {
  const Value argument = get_value(key);
  return apply_overrides(argument.is_scalar() ? Value::load(argument.text()) : argument);
}

ProgressHook Invocation::make_progress_hook() const {
  return [callback = report_progress](const Progress& progress) {
    if (!progress.stage.empty()) return callback(0, 0, progress.stage);
    callback(0, 0,
             std::format("{} simulated, {} of {} operations completed",
                         format_time(progress.simulated), progress.ops_done, progress.ops));
  };
}

}  // namespace flitwise

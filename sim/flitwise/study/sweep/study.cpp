#include "flitwise/study/sweep/study.hpp"

#include <algorithm>
#include <format>
#include <ranges>
#include <set>
#include <utility>

#include "flitwise/config/text.hpp"

namespace flitwise {
namespace {

constexpr std::size_t max_sweep_run_count = 1'000'000;

bool is_machine_axis(const SweepAxis& axis) {
  return std::ranges::any_of(axis.paths, [](const std::string& path) {
    const std::string root_key = path.substr(0, path.find('.'));
    return is_same_name(root_key, "topology") || is_same_name(root_key, "routing");
  });
}

bool has_scalar_entry(const Value& map, std::string_view key) {
  return map.find(key).transform(&Value::is_scalar).value_or(false);
}

/// Appends the entries of `map` to `entries` under dotted paths: `errors: {ber: [...]}` becomes
/// `errors.ber: [...]`. A map with a scalar `from` or `to` is a range and is not flattened.
void flatten_vary_map(const std::string& prefix, const Value& map, Value::Entries& entries) {
  for (const auto& [key, child] : map.entries()) {
    if (child.is_map() && !child.entries().empty() && !has_scalar_entry(child, "from") &&
        !has_scalar_entry(child, "to")) {
      flatten_vary_map(prefix + key + ".", child, entries);
    } else {
      entries.emplace_back(prefix + key, child);
    }
  }
}

}  // namespace

std::vector<std::size_t> Study::get_coordinates(std::size_t point_index) const {
  std::vector<std::size_t> coordinates(axes.size());
  for (std::size_t i = axes.size(); i-- > 0;) {
    coordinates[i] = point_index % axes[i].values.size();
    point_index /= axes[i].values.size();
  }
  return coordinates;
}

Value Study::get_scenario(std::size_t point_index) const {
  Value::Entries overrides;
  for (const auto& [axis, coordinate] : std::views::zip(axes, get_coordinates(point_index))) {
    for (const std::string& path : axis.paths)
      overrides.emplace_back(path, axis.values[coordinate]);
  }
  // Shallower paths are applied first, because setting a path overwrites its descendants.
  std::ranges::stable_sort(overrides, {},
                           [](const auto& entry) { return std::ranges::count(entry.first, '.'); });
  Value result = scenario;
  for (const auto& [path, value] : overrides) result = result.with(path, value);
  return result;
}

std::size_t Study::get_machine_index(std::size_t point_index) const {
  std::size_t machine_index = 0;
  for (const auto& [axis, coordinate] : std::views::zip(axes, get_coordinates(point_index))) {
    if (is_machine_axis(axis)) machine_index = machine_index * axis.values.size() + coordinate;
  }
  return machine_index;
}

std::string Study::format_point(std::size_t point_index) const {
  std::string text;
  for (const auto& [axis, coordinate] : std::views::zip(axes, get_coordinates(point_index))) {
    text += std::format("{}{}={}", text.empty() ? "" : ", ", axis.paths.front(),
                        axis.labels[coordinate]);
  }
  return text;
}

void Study::remove_varied_path(std::string_view path) {
  for (SweepAxis& axis : axes) {
    std::erase_if(axis.paths,
                  [&](const std::string& axis_path) { return is_same_name(axis_path, path); });
    if (axis.paths.empty()) point_count /= axis.values.size();
  }
  std::erase_if(axes, [](const SweepAxis& axis) { return axis.paths.empty(); });
}

Value inline_scenario(const Value& definition) {
  if (definition.find("workload")) {
    definition.fail("expected a study with the keys `scenario` and `vary`, found a scenario");
  }
  const Value scenario =
      definition.allow({"name", "description", "scenario", "vary", "seeds"}).at("scenario");
  return scenario.is_scalar() ? definition.with("scenario", Value::load(scenario.file_path()))
                              : definition;
}

Study read_study(const Value& definition) {
  Study study{.scenario = inline_scenario(definition).at("scenario")};
  if (const auto name = definition.find("name")) study.name = name->text();
  if (const auto seeds = definition.find("seeds")) {
    study.seed_count = seeds->integer(1, max_sweep_run_count);
  }
  std::set<std::string> varied_paths;
  Value::Entries entries;
  flatten_vary_map("", definition.find("vary").value_or(Value()), entries);
  for (const auto& [paths, values] : entries) {
    const SweepAxis& axis =
        study.axes.emplace_back(read_sweep_axis(paths, values, max_sweep_run_count));
    for (const std::string& path : axis.paths) {
      if (!varied_paths.insert(normalize_name(path)).second) {
        values.fail(std::format("duplicate path `{}` in `vary`; remove one occurrence", path));
      }
    }
    study.point_count *= axis.values.size();
    if (study.get_run_count() > max_sweep_run_count) {
      values.fail(
          std::format("raises the run count to {}, which exceeds the limit of {}; split the study",
                      study.get_run_count(), max_sweep_run_count));
    }
  }
  return study;
}

}  // namespace flitwise

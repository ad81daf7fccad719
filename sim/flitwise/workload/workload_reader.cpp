#include <cstddef>
#include <cstdint>
#include <format>
#include <map>
#include <memory>
#include <ranges>
#include <string>
#include <vector>

#include "flitwise/config/input_error.hpp"
#include "flitwise/workload/operation_table.hpp"
#include "flitwise/workload/workload.hpp"

namespace flitwise {
namespace {

/// Limits the product of an item's `repeat` and the `repeat` of its enclosing groups.
constexpr std::int64_t max_item_run_count = 1'000'000'000;

using ItemIndexByName = std::map<std::string, std::size_t>;

/// `start_count` is the number of times that the enclosing groups run `list`.
std::unique_ptr<Workload> read_workload_items(const Value& list, const Machine& machine,
                                              std::int64_t start_count);

Workload::Item read_workload_item(const Value& spec, std::size_t index, const Machine& machine,
                                  std::int64_t start_count) {
  Workload::Item item;
  if (const auto repeat = spec.find("repeat")) {
    item.repeat = repeat->integer(1, max_item_run_count / start_count);
  }
  if (const auto members = spec.find("group")) {
    spec.allow({"group", "name", "after", "repeat"});
    item.op = "group";
    item.group = read_workload_items(*members, machine, start_count * item.repeat);
  } else {
    if (!spec.find("op")) {
      spec.fail("missing key `op` or `group`; add an `op`, such as write, or a `group` of items");
    }
    const OperationKind& kind = get_operation_kind(spec.at("op"));
    item.op = kind.name;
    item.operation = kind.reader(item.op, spec.without({"op", "name", "after", "repeat"}), machine);
  }
  const auto name = spec.find("name");
  item.name = name ? name->text() : std::format("{}#{}", item.op, index);
  return item;
}

std::size_t resolve_item_name(const Value& name, const ItemIndexByName& indices) {
  if (const auto entry = indices.find(name.text()); entry != indices.end()) return entry->second;
  const auto names = std::views::keys(indices) | std::ranges::to<std::vector>();
  name.fail(std::format(
      "no item in this list has the name \"{}\"{}", name.text(),
      names.empty() ? "; add a `name` to the predecessor" : format_suggestion(name.text(), names)));
}

void reject_dependency_cycle(const Workload& workload, const std::vector<Value>& specs) {
  const std::vector<std::size_t> cycle = workload.cycle();
  if (cycle.empty()) return;
  constexpr std::size_t max_listed_items = 8;
  std::string chain;
  for (const std::size_t index : std::views::take(cycle, max_listed_items)) {
    chain += workload.name(index) + " after ";
  }
  if (cycle.size() > max_listed_items) chain += "... after ";
  specs[cycle.front()].at("after").fail(std::format(
      "dependency cycle: {}{}; remove one `after` entry", chain, workload.name(cycle.front())));
}

std::unique_ptr<Workload> read_workload_items(const Value& list, const Machine& machine,
                                              std::int64_t start_count) {
  const std::vector<Value> specs = list.items();
  if (specs.empty()) {
    list.fail(
        "the list is empty; add an item such as {op: write, from: gpu0, to: gpu1, size: 1 MiB}");
  }
  auto workload = std::make_unique<Workload>();
  ItemIndexByName indices;
  for (const Value& spec : specs) {
    const std::size_t index =
        workload->add(read_workload_item(spec, workload->size(), machine, start_count));
    const auto name = spec.find("name");
    if (name && !indices.emplace(name->text(), index).second) {
      name->fail(std::format("duplicate item name \"{}\"; rename one of the items", name->text()));
    }
  }
  for (const auto& [index, spec] : std::views::enumerate(specs)) {
    const auto after = spec.find("after");
    if (!after) continue;
    for (const Value& name : after->items()) {
      workload->order(resolve_item_name(name, indices), index);
    }
  }
  reject_dependency_cycle(*workload, specs);
  return workload;
}

}  // namespace

std::unique_ptr<Workload> read_workload(const Value& list, const Machine& machine) {
  return read_workload_items(list, machine, 1);
}

}  // namespace flitwise

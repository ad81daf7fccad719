#include "flitwise/study/search/search_plan.hpp"

#include <algorithm>
#include <format>
#include <functional>
#include <limits>
#include <string>
#include <utility>

#include "flitwise/config/catalog.hpp"
#include "flitwise/study/all_pairs.hpp"
#include "flitwise/topology/import/gpu_families.hpp"

namespace flitwise {
namespace {

constexpr int max_search_gpu_count = 256;
constexpr int max_search_port_count = 32;

void read_search_switches(const Value& switches, SearchPlan& plan) {
  switches.allow({"count", "ports", "model"});
  plan.max_switch_count = static_cast<int>(switches.at("count").integer(0, 64));
  plan.hardware.network_switch = switches.find("model").value_or(Value::of_text("generic"));
  const auto model_ports =
      resolve_reference(CatalogKind::network_switch, plan.hardware.network_switch).find("ports");
  const Value ports = model_ports && !switches.find("ports") ? *model_ports : switches.at("ports");
  plan.ports_per_switch = static_cast<int>(ports.integer(2, 1024));
}

/// Defaults to the fabric protocol of the family of `gpu`.
Value read_search_protocol(const Value& definition, const Value& gpu) {
  if (const auto protocol = definition.find("protocol")) return *protocol;
  const GpuFamily* family = find_gpu_family(gpu.find("name").value_or(Value::of_text("")).text());
  if (!family) {
    definition.at("gpu").fail("only built-in GPUs have a default protocol; specify `protocol`");
  }
  return Value::of_text(std::string(family->fabric_protocol));
}

std::optional<std::string> find_routing_algorithm_name(const Value& routing) {
  if (routing.is_scalar()) return routing.text();
  for (const char* key : {"algorithm", "extend"}) {
    if (const auto name = routing.find(key)) return name->text();
  }
  return routing.find("table") ? std::optional<std::string>("table") : std::nullopt;
}

Value make_default_search_workload(int gpu_count) {
  std::vector<std::string> gpu_names;
  gpu_names.reserve(gpu_count);
  for (int gpu = 0; gpu < gpu_count; ++gpu) gpu_names.push_back(std::format("gpu{}", gpu));
  constexpr Bytes size_per_gpu = 8 << 20;
  constexpr Bytes max_total_size = 128 << 20;
  return make_all_pairs_workload(gpu_names, std::min(gpu_count * size_per_gpu, max_total_size));
}

}  // namespace

std::vector<DegreeSequence> SearchPlan::list_degree_sequences() const {
  std::vector<DegreeSequence> sequences;
  const auto add_sequence = [&](int switch_count, int switch_degree) {
    std::vector<int> degrees(gpu_count, ports_per_gpu);
    degrees.insert(degrees.end(), switch_count, switch_degree);
    // The degree sum must be even, so an odd sum leaves one port of the last node unused.
    degrees.back() -= std::ranges::fold_left(degrees, 0, std::plus{}) % 2;
    sequences.push_back({gpu_count, std::move(degrees)});
  };
  add_sequence(0, 0);
  for (int switch_count = 1; switch_count <= max_switch_count; ++switch_count) {
    if (ports_per_switch < gpu_count) add_sequence(switch_count, ports_per_switch);
    const int max_links_per_gpu =
        std::min(ports_per_switch / gpu_count, ports_per_gpu / switch_count);
    for (int links_per_gpu = 1; links_per_gpu <= max_links_per_gpu; ++links_per_gpu) {
      add_sequence(switch_count, links_per_gpu * gpu_count);
    }
  }
  return sequences;
}

SearchPlan read_search_plan(const Value& definition) {
  definition.allow({"name", "description", "gpus", "ports", "gpu", "protocol", "switches",
                    "workload", "routing", "seed", "finalists", "effort"});
  SearchPlan plan;
  plan.gpu_count = static_cast<int>(definition.at("gpus").integer(2, max_search_gpu_count));
  plan.hardware.gpu = definition.find("gpu").value_or(Value::of_text("p100"));
  const Value gpu = resolve_reference(CatalogKind::gpu, plan.hardware.gpu);
  plan.hardware.protocol = read_search_protocol(definition, gpu);
  const Value ports = (definition.find("ports") ? definition : gpu).at("ports");
  plan.ports_per_gpu = static_cast<int>(ports.integer(1, max_search_port_count));
  if (const auto switches = definition.find("switches")) read_search_switches(*switches, plan);
  if (const auto seed = definition.find("seed")) {
    plan.seed = seed->integer(0, std::numeric_limits<std::int64_t>::max());
  }
  if (const auto finalists = definition.find("finalists")) {
    plan.finalist_count = static_cast<int>(finalists->integer(1, 100));
  }
  if (const auto effort = definition.find("effort")) plan.effort = effort->number(0.001, 1000);
  plan.routing_algorithm = definition.find("routing").and_then(find_routing_algorithm_name);

  plan.scenario =
      definition.without({"gpus", "ports", "gpu", "protocol", "switches", "finalists", "effort"});
  if (!definition.find("workload")) {
    plan.scenario = plan.scenario.with("workload", make_default_search_workload(plan.gpu_count));
  }
  return plan;
}

}  // namespace flitwise

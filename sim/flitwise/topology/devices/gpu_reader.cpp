#include <cstddef>
#include <format>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "flitwise/topology/devices/gpu_spec.hpp"

namespace flitwise {
namespace {

constexpr double max_latency_cycles = 1e7;

int read_count(const Value& map, std::string_view key, int max_count) {
  return static_cast<int>(map.at(key).integer(1, max_count));
}

Bytes read_capacity(const Value& map, std::string_view key) {
  const Value capacity = map.at(key);
  if (capacity.size() < cache_line_bytes) {
    capacity.fail(std::format("`{}` ({} B) must be at least one cache line of {} B", key,
                              capacity.size(), cache_line_bytes));
  }
  return capacity.size();
}

double read_efficiency(const std::optional<Value>& efficiency) {
  return efficiency ? efficiency->number(0.01, 1) : 1.0;
}

/// Reads a map keyed by data type. An omitted type takes the value of the key `default` if present,
/// and `default_value` otherwise.
template <typename ReadValue>
PerDataType read_per_data_type(const Value& map, double default_value, ReadValue read_value) {
  auto keys = get_data_type_names();
  keys.emplace_back("default");
  default_value = map.allow(keys).find("default").transform(read_value).value_or(default_value);
  PerDataType result;
  for (std::size_t index = 0; index < data_type_count; ++index) {
    result.values[index] = map.find(keys[index]).transform(read_value).value_or(default_value);
  }
  return result;
}

UnitSpec read_unit_spec(const Value& unit, double default_hertz) {
  unit.allow({"clock", "operations", "sustained"});
  return {read_per_data_type(unit.find("clock").value_or(Value{}), default_hertz,
                             [](const Value& clock) { return clock.hertz(); }),
          read_per_data_type(unit.at("operations"), 0,
                             [](const Value& count) { return count.number(0, 1e9); }),
          read_per_data_type(unit.find("sustained").value_or(Value{}), 1, read_efficiency)};
}

SmSpec read_sm_spec(const Value& sm) {
  sm.allow({"schedulers", "warp_size", "warps", "blocks", "threads_per_block",
            "registers_per_thread", "registers"});
  return {read_count(sm, "schedulers", 64),
          read_count(sm, "warp_size", 1024),
          read_count(sm, "warps", 4096),
          read_count(sm, "blocks", 4096),
          read_count(sm, "threads_per_block", 65536),
          read_count(sm, "registers_per_thread", 65536),
          read_capacity(sm, "registers")};
}

GemmLibrarySpec read_gemm_library_spec(const Value& gemm) {
  gemm.allow({"tile_overhead", "exposed_loads", "exposed_overhead", "multicast", "most_splits"});
  return {gemm.at("tile_overhead").time(), gemm.at("exposed_loads").number(0, 1),
          gemm.at("exposed_overhead").number(0, 1), read_count(gemm, "multicast", 64),
          read_count(gemm, "most_splits", 1024)};
}

void read_compute_section(const Value& compute, GpuSpec& gpu) {
  compute.allow({"sms", "clock", "sm", "vector", "matrix", "launch", "gemm"});
  gpu.sm_count = read_count(compute, "sms", 65536);
  gpu.sm = read_sm_spec(compute.at("sm"));
  gpu.hertz = compute.at("clock").hertz();
  gpu.vector = read_unit_spec(compute.at("vector"), gpu.hertz);
  if (const auto matrix = compute.find("matrix")) gpu.matrix = read_unit_spec(*matrix, gpu.hertz);
  gpu.launch_latency = compute.at("launch").time();
  gpu.gemm = read_gemm_library_spec(compute.at("gemm"));
}

/// `extra_keys` are the keys of `level` that the caller reads.
MemoryLevelSpec read_memory_level(const Value& level, std::vector<std::string> extra_keys = {}) {
  extra_keys.insert(extra_keys.end(), {"size", "latency_cycles", "bytes_per_clock"});
  level.allow(extra_keys);
  return {read_capacity(level, "size"), level.at("latency_cycles").number(1, max_latency_cycles),
          level.at("bytes_per_clock").number(0.01, 1e9)};
}

L2Spec read_l2_spec(const Value& cache) {
  L2Spec l2{read_memory_level(cache, {"ways", "partitions", "far_latency_cycles",
                                      "keep_noncoherent", "keep_written_back"})};
  l2.ways = read_count(cache, "ways", 256);
  if (cache.find("partitions")) l2.partitions = read_count(cache, "partitions", 128);
  if (const auto latency = cache.find("far_latency_cycles")) {
    l2.far_latency_cycles = latency->number(1, max_latency_cycles);
  }
  if (const auto flag = cache.find("keep_noncoherent")) l2.keep_noncoherent = flag->boolean();
  if (const auto flag = cache.find("keep_written_back")) l2.keep_written_back = flag->boolean();
  return l2;
}

void read_caches_section(const Value& caches, GpuSpec& gpu) {
  caches.allow({"shared", "l1", "l2", "last_level"});
  gpu.shared = read_memory_level(caches.at("shared"));
  gpu.l1 = read_memory_level(caches.at("l1"));
  gpu.l2 = read_l2_spec(caches.at("l2"));
  if (const auto level = caches.find("last_level")) gpu.last_level = read_memory_level(*level);
}

HbmSpec read_hbm_spec(const Value& memory) {
  memory.allow({"bandwidth", "capacity", "latency_cycles", "read_efficiency", "write_efficiency",
                "turnaround", "tlb"});
  HbmSpec hbm{read_capacity(memory, "capacity"),
              memory.at("bandwidth").rate().to_bytes_per_second(),
              memory.at("latency_cycles").number(1, max_latency_cycles),
              read_efficiency(memory.find("read_efficiency")),
              read_efficiency(memory.find("write_efficiency"))};
  if (const auto turnaround = memory.find("turnaround")) {
    hbm.turnaround_penalty = turnaround->number(0, 10);
  }
  if (const auto tlb = memory.find("tlb")) {
    tlb->allow({"reach", "miss_cycles"});
    hbm.tlb_reach = tlb->at("reach").size();
    hbm.tlb_miss_latency = tlb->at("miss_cycles").number(0, max_latency_cycles);
  }
  return hbm;
}

}  // namespace

GpuSpec read_gpu_spec(const Value& definition) {
  if (!definition.find("compute")) {
    definition.fail(
        "the GPU definition has no `compute` map, which is required to run kernels; add "
        "`compute`, or inherit from a built-in GPU with `extend: h100`");
  }
  GpuSpec gpu;
  const auto name = definition.find("name");
  gpu.name = name ? name->text() : "this GPU";
  if (const auto description = definition.find("description")) {
    gpu.description = description->text();
  }
  read_compute_section(definition.at("compute"), gpu);
  read_caches_section(definition.at("caches"), gpu);
  gpu.hbm = read_hbm_spec(definition.at("memory"));
  return gpu;
}

Arithmetic read_arithmetic(const Value& operation, const GpuSpec& gpu, const char* default_type) {
  const std::optional<ExecutionUnit> unit = operation.find("unit").transform([](const Value& name) {
    return name.choice<ExecutionUnit>({{"vector", ExecutionUnit::vector},
                                       {"matrix", ExecutionUnit::matrix},
                                       {"tensor", ExecutionUnit::matrix}});
  });
  const auto select_unit = [&](DataType type) { return unit.value_or(gpu.get_fastest_unit(type)); };
  const auto is_supported = [&](DataType type) {
    return gpu.get_peak_rate(type, select_unit(type)) > 0;
  };
  const Value type_name =
      operation.find("dtype").value_or(Value::of_text(default_type, operation.get_location()));
  const auto type = static_cast<DataType>(type_name.keyword(get_data_type_names()));
  if (is_supported(type)) return {type, select_unit(type)};
  std::string suggestion;
  for (std::size_t index = 0; index < data_type_count; ++index) {
    if (!is_supported(static_cast<DataType>(index))) continue;
    suggestion += (suggestion.empty() ? "; choose from " : ", ") + get_data_type_names()[index];
  }
  const char* unit_name = !unit                            ? "any"
                          : *unit == ExecutionUnit::matrix ? "the matrix"
                                                           : "the vector";
  type_name.fail(std::format("`dtype` {} is not supported by {} unit of {}{}", get_name(type),
                             unit_name, gpu.name, suggestion));
}

}  // namespace flitwise

#include <cstddef>
#include <vector>

#include "flitwise/commands/commands.hpp"
#include "flitwise/config/catalog.hpp"
#include "flitwise/topology/devices/gpu_spec.hpp"

namespace flitwise {
namespace {

std::vector<DataType> list_supported_data_types(const GpuSpec& gpu) {
  std::vector<DataType> types;
  for (std::size_t index = 0; index < data_type_count; ++index) {
    const auto type = static_cast<DataType>(index);
    if (gpu.get_peak_rate(type) > 0) types.push_back(type);
  }
  return types;
}

Table make_peak_rate_table(const GpuSpec& gpu) {
  Table table{"arithmetic",
              "Peak arithmetic throughput",
              {{"dtype", "type"},
               {"bytes_per_value", "bytes per value", "", 5, Notation::significant},
               {"vector_TFLOPS", "vector", "TFLOPS", 1},
               {"matrix_TFLOPS", "matrix", "TFLOPS", 1},
               {"ridge_flop_per_byte", "ridge", "FLOP/B", 1}}};
  table.caption = "A kernel whose arithmetic intensity is below the ridge point is HBM-bound.";
  for (const DataType type : list_supported_data_types(gpu)) {
    const auto make_tflops_cell = [&](ExecutionUnit unit) {
      const double peak_rate = gpu.get_peak_rate(type, unit);
      return peak_rate > 0 ? Cell(peak_rate / 1e12) : Cell();
    };
    table.rows.push_back({get_name(type), get_bytes_per_value(type),
                          make_tflops_cell(ExecutionUnit::vector),
                          make_tflops_cell(ExecutionUnit::matrix), gpu.get_ridge_point(type)});
  }
  return table;
}

Table make_memory_hierarchy_table(const GpuSpec& gpu) {
  Table table{"memory",
              "Memory hierarchy",
              {{"level", "level"},
               make_size_column("size_bytes", "size"),
               {"instances", "instances"},
               {"latency_cycles", "latency", "cycles", 0},
               {"latency_ns", "latency", "ns", 0},
               {"bandwidth_GBps", "total bandwidth", "GB/s", 0}}};
  const auto add_level = [&](const char* name, Bytes size, int instance_count,
                             double latency_cycles, double bytes_per_clock) {
    table.rows.push_back({name, size, instance_count, latency_cycles,
                          latency_cycles / gpu.hertz * 1e9, bytes_per_clock * gpu.hertz / 1e9});
  };
  // An FP32 multiply-add counts as 2 operations and accesses 16 bytes: 3 operands and 1 result.
  const double register_bytes_per_clock = gpu.vector.operations_per_clock[DataType::fp32] / 2 * 16;
  add_level("registers", gpu.sm.register_file_bytes, gpu.sm_count, 1,
            register_bytes_per_clock * gpu.sm_count);
  add_level("shared memory", gpu.shared.size, gpu.sm_count, gpu.shared.latency_cycles,
            gpu.shared.bytes_per_clock * gpu.sm_count);
  add_level("l1", gpu.l1.size, gpu.sm_count, gpu.l1.latency_cycles,
            gpu.l1.bytes_per_clock * gpu.sm_count);
  const L2Spec& l2 = gpu.l2;
  const double l2_bytes_per_clock = l2.bytes_per_clock * gpu.sm_count;
  add_level("l2", l2.size / l2.partitions, l2.partitions, l2.latency_cycles, l2_bytes_per_clock);
  if (l2.far_latency_cycles) {
    add_level("l2, far partition", l2.size, 1, *l2.far_latency_cycles, l2_bytes_per_clock);
  }
  if (const auto& cache = gpu.last_level) {
    add_level("last-level cache", cache->size, 1, cache->latency_cycles, cache->bytes_per_clock);
  }
  add_level("hbm", gpu.hbm.capacity, 1, gpu.hbm.latency_cycles,
            gpu.hbm.bytes_per_second / gpu.hertz);
  return table;
}

/// Consecutive data types with the same peak rate share one ceiling.
Roofline make_gpu_roofline(const GpuSpec& gpu) {
  Roofline roofline{
      .bandwidths_GBps = {{"HBM", gpu.hbm.bytes_per_second / 1e9},
                          {"L2", gpu.l2.bytes_per_clock * gpu.sm_count * gpu.hertz / 1e9}}};
  auto& peaks = roofline.peaks_TFLOPS;
  for (const DataType type : list_supported_data_types(gpu)) {
    const double peak_TFLOPS = gpu.get_peak_rate(type) / 1e12;
    if (!peaks.empty() && peaks.back().value == peak_TFLOPS) {
      peaks.back().name += ", " + get_name(type);
    } else {
      peaks.push_back({get_name(type), peak_TFLOPS});
    }
  }
  return roofline;
}

Document handle_gpu_command(const Invocation& invocation) {
  const Value definition =
      resolve_reference(CatalogKind::gpu, invocation.apply_overrides(invocation.get_value("gpu")));
  const GpuSpec gpu = read_gpu_spec(definition);
  Document document{.title = gpu.description.empty() ? gpu.name : gpu.description};
  document.add_field({"gpu", "name"}, gpu.name);
  document.add_field({"sms", "SMs or CUs"}, gpu.sm_count);
  document.add_field({"clock_MHz", "clock", "MHz", 0}, gpu.hertz / 1e6);
  document.add_field({"schedulers_per_sm", "schedulers per SM"}, gpu.sm.schedulers);
  document.add_field({"warps_per_sm", "warps per SM"}, gpu.sm.max_warps);
  document.add_field({"warp_size", "threads per warp"}, gpu.sm.warp_size);
  document.add_field({"resident_threads", "resident threads"}, gpu.get_max_resident_threads());
  document.add_field({"shared_memory_bytes", ""}, gpu.shared.size);
  document.add_field({"hbm_GBps", "HBM bandwidth", "GB/s", 0}, gpu.hbm.bytes_per_second / 1e9);
  for (const DataType type : list_supported_data_types(gpu)) {
    document.add_field({"peak_TFLOPS." + get_name(type), ""}, gpu.get_peak_rate(type) / 1e12);
    document.add_field({"ridge_flop_per_byte." + get_name(type), ""}, gpu.get_ridge_point(type));
  }
  document.tables = {make_peak_rate_table(gpu), make_memory_hierarchy_table(gpu)};
  document.charts.push_back({"Roofline", make_gpu_roofline(gpu)});
  document.inputs.push_back({gpu.name, definition});
  return document;
}

}  // namespace

Command make_gpu_command() {
  return {
      .name = "gpu",
      .summary = "Show a GPU's peak rates, memory hierarchy and roofline",
      .examples = {"flitwise gpu h100", "flitwise gpu mi355x --set compute.clock=2GHz"},
      .arguments = {{"gpu", "GPU", "Built-in GPU or YAML file", "", true}},
      .handler = handle_gpu_command,
  };
}

}  // namespace flitwise

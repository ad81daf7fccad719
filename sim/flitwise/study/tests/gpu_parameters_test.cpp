#include <gmock/gmock.h>

#include <cctype>
#include <cmath>
#include <cstddef>
#include <expected>
#include <format>
#include <map>
#include <string>
#include <vector>

#include "flitwise/config/catalog.hpp"
#include "flitwise/config/input_error.hpp"
#include "flitwise/study/simulation.hpp"

namespace flitwise {
namespace {

/// A set of kernels that together exercise every component of the GPU model.
const Value& get_gpu_coverage_workload() {
  static const Value workload = Value::parse(R"(
- {op: gemm, gpu: gpu0, shape: [8192, 8192, 2048]}
- {op: gemm, gpu: gpu0, shape: [128, 128, 65536]}
- {op: gemm, gpu: gpu0, shape: [4096, 4096, 4096], dtype: fp32, unit: vector}
- {op: stream, gpu: gpu0, kind: triad, size: 1 GiB}
- {op: kernel, gpu: gpu0, threads: 1024, registers: 8, read: 8 GiB, footprint: 16 KiB, access: 16 B}
- {op: kernel, gpu: gpu0, threads: 64, registers: 16, read: 8 GiB, footprint: 2 MiB, access: 16 B}
- {op: kernel, gpu: gpu0, registers: 200, read: 8 GiB, footprint: 128 MiB, access: 32 B}
- {op: kernel, gpu: gpu0, shared_memory: 32 KiB, shared_traffic: 64 GiB}
- {op: kernel, gpu: gpu0, pattern: random, read: 1 GiB, footprint: 24 MiB}
- {op: kernel, gpu: gpu0, loop: {iterations: 1000, compute: 4, wait: 4}}
# Latency-bound kernels whose occupancy is limited by warps, registers and shared memory.
- {op: kernel, gpu: gpu0, blocks: 65536, threads: 1024, registers: 8, loop: {compute: 1, wait: 900}}
- {op: kernel, gpu: gpu0, blocks: 65536, registers: 200, loop: {compute: 1, wait: 900}}
- {op: kernel, gpu: gpu0, blocks: 65536, shared_memory: 32 KiB, loop: {compute: 1, wait: 900}}
- {op: pointer_chase, gpu: gpu0, shared_memory: true, size: 4 KiB}
- {op: pointer_chase, gpu: gpu0, size: 16 KiB}
- {op: pointer_chase, gpu: gpu0, size: 2 MiB}
- {op: pointer_chase, gpu: gpu0, size: 4400 KiB}
- {op: pointer_chase, gpu: gpu0, size: 40 MiB}
- {op: pointer_chase, gpu: gpu0, size: 40 GiB})");
  return workload;
}

/// The end time of each coverage kernel on `gpu`, or the message of the `InputError`.
std::expected<std::vector<Time>, std::string> simulate_gpu_coverage(const Value& gpu) {
  const Value scenario = Value::parse("topology: {nodes: [{name: gpu0}]}")
                             .with("topology.nodes.0.gpu", gpu)
                             .with("workload", get_gpu_coverage_workload());
  try {
    std::vector<Time> end_times;
    for (const OpResult& op : simulate(read_scenario(scenario)).ops) {
      end_times.push_back(op.end.value());
    }
    return end_times;
  } catch (const InputError& error) {
    return std::unexpected(error.what());
  }
}

/// Appends the numeric scalars under `value`, whose key path is `path`, to `parameters`. Skips the
/// entries for data types that the coverage workload does not use.
void collect_gpu_parameters(const std::string& path, const Value& value,
                            Value::Entries& parameters) {
  if (value.is_scalar()) {
    if (std::isdigit(value.text().front()) != 0) parameters.emplace_back(path, value);
    return;
  }
  const std::string data_type = path.starts_with("compute.matrix") ? "fp16" : "fp32";
  const bool is_keyed_by_data_type = value.find("fp64") || value.find("default");
  for (const auto& [key, child] : value.entries()) {
    if (!is_keyed_by_data_type || key == data_type ||
        (key == "default" && !value.find(data_type))) {
      collect_gpu_parameters(std::format("{}.{}", path, key), child, parameters);
    }
  }
}

TEST(GpuParameters, EveryNumericParameterAffectsTimingOrValidation) {
  // Maps each parameter that only bounds the input to a fragment of the expected error message.
  const std::map<std::string, std::string> limit_errors{
      {"memory.capacity", "GiB of memory"},
      {"compute.sm.threads_per_block", ".threads"},
      {"compute.sm.registers_per_thread", ".registers"}};

  for (const char* gpu_name : {"h100", "mi350x"}) {
    const Value gpu = resolve_reference(CatalogKind::gpu, Value::of_text(gpu_name));
    const auto baseline = simulate_gpu_coverage(gpu);
    ASSERT_TRUE(baseline.has_value()) << baseline.error();
    Value::Entries parameters;
    for (const char* section : {"memory", "compute", "caches"}) {
      collect_gpu_parameters(section, gpu.at(section), parameters);
    }
    EXPECT_GT(parameters.size(), 30U);
    for (const auto& [path, value] : parameters) {
      SCOPED_TRACE(std::format("{} {}", gpu_name, path));
      std::size_t unit_offset = 0;
      const double number = std::stod(value.text(), &unit_offset);
      const auto simulate_with_number = [&](double new_number) {
        const std::string text = format_round_trip(new_number) + value.text().substr(unit_offset);
        return simulate_gpu_coverage(gpu.with(path, Value::of_text(text)));
      };
      auto perturbed = simulate_with_number(number == 0    ? 0.5
                                            : number >= 16 ? std::floor(number / 16)
                                                           : number / 2);
      if (const auto limit = limit_errors.find(path); limit != limit_errors.end()) {
        EXPECT_THAT(perturbed.error_or("no error"), testing::HasSubstr(limit->second));
        continue;
      }
      // A reduced value may be invalid or too small for a kernel. An error is no evidence of an
      // effect on timing, so the comparison then uses an increased value.
      if (!perturbed) perturbed = simulate_with_number(2 * number);
      EXPECT_EQ(perturbed.error_or("no error"), "no error");
      EXPECT_NE(perturbed.value_or(*baseline), *baseline);
    }
  }
}

}  // namespace
}  // namespace flitwise

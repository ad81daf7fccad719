#include <cstdint>
#include <format>
#include <memory>
#include <string>
#include <vector>

#include "flitwise/gpu/gemm_model.hpp"
#include "flitwise/workload/kernel/kernel_memory.hpp"
#include "flitwise/workload/kernel/kernel_ops.hpp"

namespace flitwise {
namespace {

GemmSpec read_gemm_spec(const Value& spec, const GpuSpec& gpu) {
  constexpr std::int64_t max_dimension = std::int64_t{1} << 31;
  const Value shape = spec.at("shape");
  const std::vector<Value> dimensions = shape.items();
  if (dimensions.size() != 3) {
    shape.fail(std::format("must be [M, N, K], such as [8192, 8192, 8192], but has length {}",
                           dimensions.size()));
  }
  GemmSpec gemm{dimensions[0].integer(1, max_dimension), dimensions[1].integer(1, max_dimension),
                dimensions[2].integer(1, max_dimension)};
  if (const auto batch = spec.find("batch")) gemm.batch = batch->integer(1, max_dimension);
  gemm.arithmetic = read_arithmetic(spec, gpu, "fp16");
  require_hbm_capacity(shape, gpu, gemm.get_input_bytes() + gemm.get_output_bytes());
  return gemm;
}

KernelProgram read_gemm_program(const Value& spec, const KernelPlacement& placement) {
  const GemmSpec gemm = read_gemm_spec(spec, placement.gpu);
  const int sm_count = placement.sm_count;
  const auto model = std::make_shared<const GemmModel>(placement.gpu, gemm, sm_count);
  KernelProgram program{gemm.get_operation_count(),
                        gemm.get_input_bytes() + gemm.get_output_bytes()};
  program.data_type = gemm.arithmetic.type;
  program.prepare_launch = [model, sm_count, bytes = program.bytes](SharedCaches& caches) {
    caches.evict_bytes(bytes);
    return PreparedKernel{model->compute_traffic(sm_count), [model](int granted_sm_count) {
                            return model->plan_phases(granted_sm_count);
                          }};
  };
  program.append_details = [model, sm_count, gemm](double /*mean_seconds*/,
                                                   std::vector<Detail>& details) {
    const GemmTile& tile = model->get_tile();
    details.push_back({"dtype", get_name(gemm.arithmetic.type)});
    details.push_back({"occupancy", model->get_occupancy()});
    details.push_back({"waves", static_cast<double>(model->get_block_count()) / sm_count});
    details.push_back({"tile", std::format("{}x{}", tile.rows, tile.columns)});
    if (tile.k_splits > 1) details.push_back({"k_splits", std::int64_t{tile.k_splits}});
  };
  return program;
}

}  // namespace

std::unique_ptr<Operation> read_gemm(const std::string& /*op*/, const Value& spec,
                                     const Machine& machine) {
  return make_kernel_operation(spec, machine, {"shape", "batch", "dtype", "unit"},
                               read_gemm_program);
}

}  // namespace flitwise

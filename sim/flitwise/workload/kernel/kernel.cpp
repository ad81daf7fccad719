#include <cstdint>
#include <format>
#include <memory>
#include <string>
#include <utility>

#include "flitwise/workload/kernel/grid_program.hpp"
#include "flitwise/workload/kernel/kernel_ops.hpp"

namespace flitwise {
namespace {

void read_warp_loop(const Value& loop, KernelSpec& kernel) {
  constexpr double max_loop_cycles = 1e12;
  loop.allow({"iterations", "compute", "wait"});
  if (const auto iterations = loop.find("iterations")) {
    kernel.iterations = iterations->integer(1, 1'000'000'000'000);
  }
  for (const Value& branch_cycles : loop.at("compute").items()) {
    kernel.path_cycles.push_back(branch_cycles.number(0, max_loop_cycles));
  }
  if (const auto wait = loop.find("wait")) kernel.wait_cycles = wait->number(0, max_loop_cycles);
}

void read_access_pattern(const Value& spec, KernelSpec& kernel) {
  const auto stride = spec.find("stride");
  if (stride) kernel.pattern = AccessPattern::strided;
  if (const auto pattern = spec.find("pattern")) {
    kernel.pattern =
        pattern->choice<AccessPattern>({{"sequential", AccessPattern::sequential},
                                        {"strided", AccessPattern::strided},
                                        {"random", AccessPattern::random},
                                        {"read-after-write", AccessPattern::read_after_write}});
    if (kernel.pattern == AccessPattern::read_after_write && kernel.write.bytes == 0) {
      pattern->fail("read-after-write requires a `write` size of at least 1 B, but `write` is 0 B");
    }
  }
  if (kernel.pattern == AccessPattern::strided) {
    kernel.stride = spec.at("stride").size();
  } else if (stride) {
    stride->fail(std::format("`stride` applies only to the pattern strided, but `pattern` is {}",
                             spec.at("pattern").text()));
  }
  if (const auto footprint = spec.find("footprint")) {
    if (footprint->size() == 0) footprint->fail("must be at least 1 B, but is 0 B");
    kernel.footprint = footprint->size();
  }
}

KernelProgram read_kernel_program(const Value& spec, const KernelPlacement& placement) {
  KernelSpec kernel;
  read_block_options(spec, placement.gpu, kernel);
  if (!spec.find("blocks")) {
    kernel.blocks = std::int64_t{placement.sm_count} *
                    compute_occupancy(placement.gpu, kernel.block).blocks_per_sm;
  }
  if (const auto operations = spec.find("operations")) {
    kernel.operations = operations->number(0, 1e24);
  }
  kernel.arithmetic = read_arithmetic(spec, placement.gpu, "fp32");
  if (const auto divergence = spec.find("divergence")) kernel.divergence = divergence->number(0, 1);
  if (const auto loop = spec.find("loop")) read_warp_loop(*loop, kernel);
  if (const auto read = spec.find("read")) kernel.read.bytes = read->size();
  if (const auto write = spec.find("write")) kernel.write.bytes = write->size();
  if (const auto shared = spec.find("shared_traffic")) kernel.shared_traffic = shared->size();
  read_access_pattern(spec, kernel);
  return read_grid_program(spec, placement, std::move(kernel));
}

}  // namespace

std::unique_ptr<Operation> read_kernel(const std::string& /*op*/, const Value& spec,
                                       const Machine& machine) {
  return make_kernel_operation(
      spec, machine,
      append_grid_keys({"operations", "dtype", "unit", "divergence", "loop", "read", "write",
                        "shared_traffic", "pattern", "stride", "footprint"}),
      read_kernel_program);
}

}  // namespace flitwise

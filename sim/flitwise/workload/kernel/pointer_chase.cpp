#include "flitwise/gpu/pointer_chase.hpp"

#include <cstdint>
#include <format>
#include <memory>
#include <string>
#include <vector>

#include "flitwise/workload/kernel/kernel_memory.hpp"
#include "flitwise/workload/kernel/kernel_ops.hpp"

namespace flitwise {
namespace {

constexpr int pointer_bytes = 8;

PointerChaseResult read_local_chase(const Value& spec, const GpuSpec& gpu) {
  const Value size = spec.at("size");
  const Bytes footprint_bytes = size.size();
  if (footprint_bytes < pointer_bytes) {
    size.fail(std::format("must be at least {} B, the size of one pointer, but is {} B",
                          pointer_bytes, footprint_bytes));
  }
  if (const auto shared = spec.find("shared_memory"); shared && shared->boolean()) {
    if (footprint_bytes > gpu.shared.size) {
      size.fail(std::format("{} exceeds the {} of shared memory per SM of {}; reduce `size`",
                            format_size(footprint_bytes), format_size(gpu.shared.size), gpu.name));
    }
    return {.cycles = gpu.shared.latency_cycles};
  }
  require_hbm_capacity(size, gpu, static_cast<double>(footprint_bytes));
  return simulate_pointer_chase(gpu, footprint_bytes);
}

KernelProgram read_chase_program(const Value& spec, const KernelPlacement& placement) {
  const auto loads = spec.find("loads");
  const std::int64_t integer_load_count = loads ? loads->integer(1, 1'000'000'000'000) : 10'000;
  const auto load_count = static_cast<double>(integer_load_count);
  const double clock_hertz = placement.gpu.hertz;
  KernelProgram program{.bytes = load_count * pointer_bytes};
  MemoryTraffic traffic;
  Phase phase{.label = "pointer chase", .sm_count = 1, .bound = Bound::latency};
  if (auto remote = read_remote_memory(spec.find("from"), Access::read, placement)) {
    // Remote data is not cached, so `size` is validated but does not affect the latency.
    if (const auto size = spec.find("size")) size->size();
    remote->access.transfer.bytes = integer_load_count * sector_bytes;
    remote->access.transfer.payload = sector_bytes;
    remote->access.transfer.window = 1;
    program.remote_accesses.push_back(remote->access);
    phase.seconds = load_count * to_seconds(remote->min_round_trip_time);
  } else {
    const PointerChaseResult chase = read_local_chase(spec, placement.gpu);
    traffic.add_scaled_traffic(chase.load_fractions, load_count * sector_bytes);
    phase.seconds = load_count * chase.cycles / clock_hertz;
  }
  program.prepare_launch = [traffic, phase](SharedCaches& /*caches*/) {
    return PreparedKernel{traffic, [phase](int /*sm_count*/) { return std::vector{phase}; }};
  };
  program.append_details = [load_count, clock_hertz](double mean_seconds,
                                                     std::vector<Detail>& details) {
    details.push_back({"load_latency_cycles", mean_seconds / load_count * clock_hertz});
    details.push_back({"load_latency_ns", mean_seconds / load_count * 1e9});
  };
  return program;
}

}  // namespace

std::unique_ptr<Operation> read_pointer_chase(const std::string& /*op*/, const Value& spec,
                                              const Machine& machine) {
  return make_kernel_operation(spec, machine, {"size", "loads", "from", "shared_memory"},
                               read_chase_program);
}

}  // namespace flitwise

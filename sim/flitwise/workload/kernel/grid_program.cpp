#include "flitwise/workload/kernel/grid_program.hpp"

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <format>
#include <functional>
#include <limits>
#include <memory>

#include "flitwise/workload/kernel/kernel_memory.hpp"

namespace flitwise {
namespace {

void require_nonzero_occupancy(const Value& spec, const GpuSpec& gpu, const BlockShape& block) {
  const Occupancy occupancy = compute_occupancy(gpu, block);
  if (occupancy.blocks_per_sm > 0) return;
  spec.fail(std::format(
      "a block with `threads` {}, `registers` {} and `shared_memory` {} requires more {} than one "
      "SM of {} has ({} warps, {} of registers, {} of shared memory); reduce these values",
      block.threads, block.registers, format_size(block.shared_memory), occupancy.limiting_resource,
      gpu.name, gpu.sm.max_warps, format_size(gpu.sm.register_file_bytes),
      format_size(gpu.shared.size)));
}

/// If `is_single_buffer` is set, the read and write footprints overlap.
void require_footprint_capacity(const Value& spec, const GpuSpec& gpu, const KernelSpec& kernel,
                                bool is_single_buffer) {
  const auto compute_local_footprint = [&](const KernelData& data) {
    if (const double bytes = kernel.compute_transferred_bytes(data.bytes); bytes > 0x1p60) {
      spec.fail(std::format(
          "the kernel transfers {:.4g} EiB, which exceeds the limit of 1 EiB; reduce the size",
          bytes / 0x1p60));
    }
    return data.remote_latency || data.bytes == 0 ? 0 : kernel.get_footprint(data);
  };
  const double read_bytes = compute_local_footprint(kernel.read);
  const double write_bytes = compute_local_footprint(kernel.write);
  require_hbm_capacity(
      spec, gpu, is_single_buffer ? std::max(read_bytes, write_bytes) : read_bytes + write_bytes);
}

/// Completes `access` for `data`. The rate limit spreads the requests uniformly over the execution
/// time that the kernel has without memory traffic.
KernelRemoteAccess make_paced_access(KernelRemoteAccess access, const KernelData& data,
                                     const KernelModel& model, int sm_count) {
  const double bytes = model.get_kernel().compute_transferred_bytes(data.bytes);
  double seconds = 0;
  for (const Phase& phase : model.plan_phases({}, sm_count)) seconds += phase.seconds;
  // A higher rate exceeds the bandwidth of any link, so no limit is needed.
  constexpr double max_paced_bytes_per_second = 1e13;
  Transfer& transfer = access.transfer;
  transfer.bytes = std::llround(bytes);
  transfer.payload = model.get_request_bytes();
  transfer.window = static_cast<int>(std::min<std::int64_t>(
      model.count_requests_in_flight(sm_count), std::numeric_limits<int>::max()));
  if (bytes < seconds * max_paced_bytes_per_second) {
    transfer.rate_limit = Rate::from_bytes_per_second(std::max(1.0, bytes / seconds));
  }
  return access;
}

/// The callback resolves `buffer_name` at the first launch, and reuses the buffers afterwards.
std::function<PreparedKernel(SharedCaches&)> make_grid_launch_callback(
    const std::shared_ptr<const KernelModel>& model, const std::string& buffer_name) {
  return [model, buffer_name, read_buffer = BufferId{},
          write_buffer = BufferId{}](SharedCaches& caches) mutable {
    if (read_buffer == 0) {
      read_buffer = caches.get_buffer_id(buffer_name);
      write_buffer = caches.get_buffer_id(buffer_name);
    }
    const MemoryTraffic traffic = model->simulate_cache_accesses(caches, read_buffer, write_buffer);
    return PreparedKernel{
        traffic, [model, traffic](int sm_count) { return model->plan_phases(traffic, sm_count); }};
  };
}

void append_grid_details(const KernelModel& model, int sm_count, double mean_seconds,
                         std::vector<Detail>& details) {
  const KernelSpec& kernel = model.get_kernel();
  const Occupancy& occupancy = model.get_occupancy();
  if (kernel.operations > 0) details.push_back({"dtype", get_name(kernel.arithmetic.type)});
  const double warp_occupancy =
      1.0 * occupancy.blocks_per_sm * occupancy.warps_per_block / model.get_gpu().sm.max_warps;
  const double wave_count = static_cast<double>(kernel.blocks) / sm_count / occupancy.blocks_per_sm;
  details.push_back({"occupancy", warp_occupancy});
  details.push_back({"occupancy_limit", std::string(occupancy.limiting_resource)});
  details.push_back({"achieved_occupancy", warp_occupancy * wave_count / std::ceil(wave_count)});
  details.push_back({"waves", wave_count});
  details.push_back(
      {"scheduler_utilization", model.compute_issue_seconds(sm_count) / mean_seconds});
  if (kernel.read.remote_latency || kernel.write.remote_latency) {
    details.push_back({"requests_in_flight", model.count_requests_in_flight(sm_count)});
  }
}

}  // namespace

std::vector<std::string> append_grid_keys(std::vector<std::string> keys) {
  keys.insert(keys.end(), {"blocks", "threads", "registers", "shared_memory", "access",
                           "loads_in_flight", "from", "to", "buffer", "coherent"});
  return keys;
}

void read_block_options(const Value& spec, const GpuSpec& gpu, KernelSpec& kernel) {
  BlockShape& block = kernel.block;
  if (const auto blocks = spec.find("blocks")) {
    kernel.blocks = blocks->integer(1, std::int64_t{1} << 40);
  }
  if (const auto threads = spec.find("threads")) {
    block.threads = static_cast<int>(threads->integer(1, gpu.sm.max_threads_per_block));
  }
  if (const auto registers = spec.find("registers")) {
    block.registers = static_cast<int>(registers->integer(1, gpu.sm.max_registers_per_thread));
  }
  if (const auto shared = spec.find("shared_memory")) block.shared_memory = shared->size();
  require_nonzero_occupancy(spec, gpu, block);
  if (const auto access = spec.find("access")) {
    if (access->size() < 1 || access->size() > sector_bytes) {
      access->fail(std::format("{} is out of range; the access size per thread is 1 B to {} B",
                               format_size(access->size()), sector_bytes));
    }
    kernel.access_bytes = static_cast<int>(access->size());
  }
  if (const auto loads = spec.find("loads_in_flight")) {
    kernel.loads_in_flight = static_cast<int>(loads->integer(1, 256));
  }
}

KernelProgram read_grid_program(const Value& spec, const KernelPlacement& placement,
                                KernelSpec kernel) {
  if (const auto coherent = spec.find("coherent")) kernel.coherent = coherent->boolean();
  const auto source = read_remote_memory(spec.find("from"), Access::read, placement);
  const auto destination = read_remote_memory(spec.find("to"), Access::write, placement);
  if (source && kernel.read.bytes == 0) spec.at("from").fail("the kernel reads 0 B; remove `from`");
  if (destination && kernel.write.bytes == 0) {
    spec.at("to").fail("the kernel writes 0 B; remove `to`");
  }
  if (source) kernel.read.remote_latency = source->min_round_trip_time;
  if (destination) kernel.write.remote_latency = destination->min_round_trip_time;

  const auto buffer = spec.find("buffer");
  require_footprint_capacity(spec, placement.gpu, kernel,
                             buffer || kernel.pattern == AccessPattern::read_after_write);

  const auto model = std::make_shared<const KernelModel>(placement.gpu, kernel);
  const int sm_count = placement.sm_count;
  KernelProgram program{kernel.operations,
                        static_cast<double>(kernel.read.bytes + kernel.write.bytes),
                        make_grid_launch_callback(model, buffer ? buffer->text() : "")};
  program.data_type = kernel.arithmetic.type;
  if (source) {
    program.remote_accesses.push_back(
        make_paced_access(source->access, kernel.read, *model, sm_count));
  }
  if (destination) {
    program.remote_accesses.push_back(
        make_paced_access(destination->access, kernel.write, *model, sm_count));
  }
  program.append_details = [model, sm_count](double mean_seconds, std::vector<Detail>& details) {
    append_grid_details(*model, sm_count, mean_seconds, details);
  };
  return program;
}

}  // namespace flitwise

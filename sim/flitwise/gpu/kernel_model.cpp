#include "flitwise/gpu/kernel_model.hpp"

#include <algorithm>
#include <cmath>
#include <functional>
#include <utility>

namespace flitwise {
namespace {

/// The distance in bytes between the addresses that consecutive threads access.
Bytes get_thread_stride(const KernelSpec& kernel) {
  if (kernel.pattern == AccessPattern::random) return cache_line_bytes;
  return std::max<Bytes>(kernel.access_bytes, kernel.stride);
}

/// The mean issue cycles per loop iteration. A divergent warp serializes all branch paths, and a
/// convergent warp executes one path, each with equal probability.
double compute_mean_branch_cycles(const KernelSpec& kernel) {
  if (kernel.path_cycles.empty()) return 0;
  const double total_cycles = std::ranges::fold_left(kernel.path_cycles, 0.0, std::plus{});
  return std::lerp(total_cycles / static_cast<double>(kernel.path_cycles.size()), total_cycles,
                   kernel.divergence);
}

}  // namespace

double KernelSpec::compute_transferred_bytes(Bytes requested_bytes) const {
  const Bytes bytes_per_thread = std::min<Bytes>(get_thread_stride(*this), sector_bytes);
  return static_cast<double>(requested_bytes) * static_cast<double>(bytes_per_thread) /
         access_bytes;
}

double KernelSpec::get_footprint(const KernelData& data) const {
  const double transferred_bytes = std::max(1.0, compute_transferred_bytes(data.bytes));
  if (!footprint) return transferred_bytes;
  const auto footprint_bytes = static_cast<double>(*footprint);
  return pattern == AccessPattern::random ? footprint_bytes
                                          : std::min(footprint_bytes, transferred_bytes);
}

KernelModel::KernelModel(GpuSpec gpu, KernelSpec kernel)
    : gpu_(std::move(gpu)),
      kernel_(std::move(kernel)),
      occupancy_(compute_occupancy(gpu_, kernel_.block)) {}

double KernelModel::get_warp_count() const {
  return static_cast<double>(kernel_.blocks) * occupancy_.warps_per_block;
}

int KernelModel::get_active_lane_count() const {
  return std::min(gpu_.sm.warp_size, kernel_.block.threads);
}

double KernelModel::count_memory_instructions(Bytes bytes) const {
  return static_cast<double>(bytes) / static_cast<double>(kernel_.blocks) / kernel_.block.threads /
         kernel_.access_bytes;
}

int KernelModel::get_request_bytes() const {
  const auto coalesced_threads =
      std::clamp<Bytes>(cache_line_bytes / get_thread_stride(kernel_), 1, get_active_lane_count());
  return std::clamp(
      static_cast<int>(kernel_.compute_transferred_bytes(coalesced_threads * kernel_.access_bytes)),
      sector_bytes, cache_line_bytes);
}

std::int64_t KernelModel::count_requests_in_flight(int sm_count) const {
  const std::int64_t resident_blocks =
      std::min(kernel_.blocks, std::int64_t{sm_count} * occupancy_.blocks_per_sm);
  const auto bytes_per_warp_load = static_cast<Bytes>(
      kernel_.compute_transferred_bytes(Bytes{get_active_lane_count()} * kernel_.access_bytes));
  return resident_blocks * occupancy_.warps_per_block * kernel_.loads_in_flight *
         ceil_div(bytes_per_warp_load, get_request_bytes());
}

double KernelModel::compute_issue_seconds(int sm_count) const {
  const double active_sms = std::min<double>(sm_count, static_cast<double>(kernel_.blocks));
  return compute_warp_timing({}).issue_time * get_warp_count() /
         std::min(get_warp_count(), active_sms * gpu_.sm.schedulers);
}

double KernelModel::compute_l1_hit_rate() const {
  if (kernel_.pattern == AccessPattern::read_after_write) return 0;
  const double footprint = kernel_.get_footprint(kernel_.read);
  const double resident_fraction = std::min(1.0, static_cast<double>(gpu_.l1.size) / footprint);
  if (resident_fraction < 1 && kernel_.pattern != AccessPattern::random) return 0;
  // L1 is private to an SM, so every active SM incurs compulsory misses on the whole footprint.
  const double active_sms = std::min<double>(gpu_.sm_count, static_cast<double>(kernel_.blocks));
  const double compulsory_miss_rate = active_sms * resident_fraction * footprint /
                                      kernel_.compute_transferred_bytes(kernel_.read.bytes);
  return resident_fraction * std::max(0.0, 1 - compulsory_miss_rate);
}

MemoryTraffic KernelModel::simulate_cache_accesses(SharedCaches& caches, BufferId read_buffer,
                                                   BufferId write_buffer) const {
  const auto make_stream = [this](const KernelData& data, BufferId buffer, bool is_write) {
    return AccessStream{
        .buffer = buffer,
        .bytes = data.remote_latency ? 0 : kernel_.compute_transferred_bytes(data.bytes),
        .footprint_bytes = kernel_.get_footprint(data),
        .is_write = is_write,
        .is_random = kernel_.pattern == AccessPattern::random,
        .is_coherent = kernel_.coherent};
  };
  AccessStream reads = make_stream(kernel_.read, read_buffer, false);
  AccessStream writes = make_stream(kernel_.write, write_buffer, true);
  MemoryTraffic traffic;
  if (kernel_.pattern == AccessPattern::read_after_write) {
    // Every pass overwrites the whole footprint first, so all passes after the first are identical.
    const double pass_count = std::max(1.0, writes.bytes / writes.footprint_bytes);
    writes.bytes /= pass_count;
    reads.bytes /= pass_count;
    reads.buffer = write_buffer;
    reads.footprint_bytes = std::min(reads.footprint_bytes, writes.footprint_bytes);
    for (const double multiplicity : {1.0, pass_count - 1}) {
      if (multiplicity == 0) break;
      traffic.add_scaled_traffic(caches.simulate_stream(writes), multiplicity);
      caches.execute_fence();
      traffic.add_scaled_traffic(caches.simulate_stream(reads), multiplicity);
    }
    return traffic;
  }
  if (reads.bytes > 0) traffic.from_l1 = reads.bytes * compute_l1_hit_rate();
  reads.bytes -= traffic.from_l1;
  traffic.add_scaled_traffic(caches.simulate_stream(reads));
  traffic.add_scaled_traffic(caches.simulate_stream(writes));
  caches.execute_fence();
  return traffic;
}

WarpTiming KernelModel::compute_warp_timing(const MemoryTraffic& traffic) const {
  const auto iterations = static_cast<double>(kernel_.iterations);
  const double global_loads = count_memory_instructions(kernel_.read.bytes);
  const double shared_loads = count_memory_instructions(kernel_.shared_traffic);
  const double global_load_batches = std::ceil(global_loads / kernel_.loads_in_flight);
  const double shared_load_batches = std::ceil(shared_loads / kernel_.loads_in_flight);
  const double load_latency =
      kernel_.read.remote_latency
          ? to_seconds(*kernel_.read.remote_latency) * gpu_.hertz
          : compute_mean_read_latency(gpu_, traffic, 1 - 1.0 / gpu_.l2.partitions,
                                      kernel_.get_footprint(kernel_.read));

  // A store takes an issue cycle but does not stall its warp.
  const double issue_cycles = iterations * compute_mean_branch_cycles(kernel_) + global_loads +
                              shared_loads + count_memory_instructions(kernel_.write.bytes);
  const double stall_cycles = iterations * kernel_.wait_cycles +
                              global_load_batches * load_latency +
                              shared_load_batches * gpu_.shared.latency_cycles;
  WarpTiming warp{std::max({iterations, global_load_batches, shared_load_batches}),
                  issue_cycles / gpu_.hertz, stall_cycles / gpu_.hertz};
  if (kernel_.operations > 0) {
    // Inactive lanes also consume issue slots: the unused lanes of a partial warp, and half the
    // lanes of a divergent warp.
    const double issued_per_active_lane = static_cast<double>(occupancy_.warps_per_block) *
                                          gpu_.sm.warp_size / kernel_.block.threads *
                                          (1 + kernel_.divergence);
    const double scheduler_rate =
        gpu_.get_peak_rate(kernel_.arithmetic.type, kernel_.arithmetic.unit) / gpu_.sm_count /
        gpu_.sm.schedulers;
    warp.issue_time +=
        kernel_.operations / get_warp_count() * issued_per_active_lane / scheduler_rate;
  }
  return warp;
}

std::vector<Phase> KernelModel::plan_phases(const MemoryTraffic& traffic, int sm_count) const {
  const WarpTiming warp = compute_warp_timing(traffic);
  const auto grid_size = static_cast<double>(kernel_.blocks);
  const auto compute_wave = [&](double block_count, int blocks_per_sm) {
    const auto warps_per_scheduler = static_cast<int>(
        ceil_div(std::int64_t{blocks_per_sm} * occupancy_.warps_per_block, gpu_.sm.schedulers));
    const bool is_latency_hidden = (warps_per_scheduler - 1) * warp.issue_time >= warp.stall_time;
    Phase wave{.seconds = compute_scheduler_time(warp, warps_per_scheduler),
               .bound = is_latency_hidden ? Bound::compute : Bound::latency};
    const auto apply_sm_bandwidth = [&](double bytes, const MemoryLevelSpec& level, Bound bound) {
      wave.apply_min_duration(
          bytes / grid_size * blocks_per_sm / level.bytes_per_clock / gpu_.hertz, bound);
    };
    apply_sm_bandwidth(static_cast<double>(kernel_.shared_traffic), gpu_.shared, Bound::shared);
    apply_sm_bandwidth(traffic.get_read_bytes(), gpu_.l1, Bound::l1);
    apply_sm_bandwidth(traffic.get_l1_miss_bytes() + traffic.to_l2, gpu_.l2, Bound::l2);
    apply_memory_bandwidth_limits(wave, gpu_, traffic, block_count / grid_size);
    return wave;
  };
  return plan_waves(kernel_.blocks, occupancy_.blocks_per_sm, sm_count, compute_wave);
}

}  // namespace flitwise

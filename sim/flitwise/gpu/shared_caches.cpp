#include "flitwise/gpu/shared_caches.hpp"

#include <algorithm>
#include <cmath>

namespace flitwise {
namespace {

constexpr double max_simulated_l2_lines = 512;
constexpr double max_simulated_last_level_lines = 8192;

}  // namespace

SharedCaches::SharedCaches(const GpuSpec& gpu)
    : gpu_(gpu),
      bytes_per_simulated_line_(static_cast<double>(gpu.l2.size) / max_simulated_l2_lines) {
  if (gpu.last_level) {
    bytes_per_simulated_line_ =
        std::max(bytes_per_simulated_line_,
                 static_cast<double>(gpu.last_level->size) / max_simulated_last_level_lines);
  }
}

BufferId SharedCaches::get_buffer_id(const std::string& name) {
  ++last_buffer_id_;
  return name.empty() ? last_buffer_id_
                      : buffers_by_name_.try_emplace(name, last_buffer_id_).first->second;
}

std::int64_t SharedCaches::convert_to_line_count(double bytes) const {
  return std::llround(std::ceil(bytes / bytes_per_simulated_line_));
}

MemoryTraffic SharedCaches::simulate_stream(const AccessStream& stream) {
  if (stream.bytes == 0) return {};
  const auto capacity_bytes =
      static_cast<double>(std::max(gpu_.l2.size, gpu_.last_level ? gpu_.last_level->size : 0));
  const bool is_thrashing = !stream.is_random && (stream.is_coherent || gpu_.l2.keep_noncoherent) &&
                            std::min(stream.bytes, stream.footprint_bytes) >= 2 * capacity_bytes;
  return is_thrashing ? simulate_thrashing_stream(stream, capacity_bytes)
                      : simulate_sampled_stream(stream);
}

MemoryTraffic SharedCaches::simulate_thrashing_stream(const AccessStream& stream,
                                                      double capacity_bytes) {
  AccessStream prefix = stream;
  prefix.bytes = tags_ ? capacity_bytes : 0;
  MemoryTraffic traffic = tags_ ? simulate_sampled_stream(prefix) : MemoryTraffic{};
  tags_.reset();
  const MemoryTraffic read_miss{.from_hbm = 1};
  const MemoryTraffic write_miss{
      .to_l2 = 1, .to_last_level = gpu_.last_level ? 1.0 : 0.0, .to_hbm = 1};
  traffic.add_scaled_traffic(stream.is_write ? write_miss : read_miss, stream.bytes - prefix.bytes);
  return traffic;
}

MemoryTraffic SharedCaches::simulate_sampled_stream(const AccessStream& stream) {
  if (!tags_) {
    tags_.emplace(SetAssociativeCache(convert_to_line_count(static_cast<double>(gpu_.l2.size)),
                                      gpu_.l2.ways));
    if (gpu_.last_level) {
      tags_->last_level.emplace(convert_to_line_count(static_cast<double>(gpu_.last_level->size)),
                                gpu_.l2.ways);
    }
  }
  // The initial cache contents affect the hit rate for one pass over the footprint, or until the
  // stream has replaced them. After this warm-up window the stream is in steady state.
  const std::int64_t capacity_lines = std::max(
      tags_->l2.get_line_count(), tags_->last_level ? tags_->last_level->get_line_count() : 0);
  const std::int64_t footprint_lines = convert_to_line_count(stream.footprint_bytes);
  const std::int64_t window_size =
      stream.is_random ? 4 * capacity_lines : std::min(2 * capacity_lines, footprint_lines);
  const double bytes_per_line = stream.footprint_bytes / static_cast<double>(footprint_lines);
  const std::int64_t access_count =
      std::max<std::int64_t>(1, std::llround(std::min(stream.bytes / bytes_per_line, 0x1p60)));
  const std::int64_t warmup_count = std::min(access_count, window_size);
  const std::int64_t sample_count = std::min(access_count - warmup_count, window_size);

  const double bytes_per_access = stream.bytes / static_cast<double>(access_count);
  MemoryTraffic traffic;
  traffic.add_scaled_traffic(simulate_window(stream, 0, warmup_count), bytes_per_access);
  if (sample_count > 0) {
    traffic.add_scaled_traffic(simulate_window(stream, warmup_count, sample_count),
                               bytes_per_access * static_cast<double>(access_count - warmup_count) /
                                   static_cast<double>(sample_count));
  }
  return traffic;
}

MemoryTraffic SharedCaches::simulate_window(const AccessStream& stream, std::int64_t first_index,
                                            std::int64_t count) {
  const auto footprint_lines =
      static_cast<std::uint64_t>(convert_to_line_count(stream.footprint_bytes));
  const std::uint64_t base_address = (RandomStream::hash_bits(stream.buffer) >> 2) + 1;
  MemoryTraffic line_counts;
  for (std::int64_t index = first_index; index < first_index + count; ++index) {
    const std::uint64_t offset =
        stream.is_random ? random_.below(footprint_lines) : index % footprint_lines;
    access_line(stream, base_address + offset, line_counts);
  }
  return line_counts;
}

void SharedCaches::access_line(const AccessStream& stream, std::uint64_t line_address,
                               MemoryTraffic& line_counts) {
  const SetAssociativeCache::AccessResult bypass{.hit = false, .became_dirty = true};
  // Returns true if the access propagates to the next level. A null `cache` is bypassed.
  const auto access_level = [&](SetAssociativeCache* cache, double& read_hits, double& writes) {
    const auto result = cache ? cache->access_line(line_address, stream.is_write) : bypass;
    if (stream.is_write) writes += 1;
    if (!stream.is_write && result.hit) read_hits += 1;
    return stream.is_write ? result.became_dirty : !result.hit;
  };
  const bool uses_l2 = stream.is_coherent || gpu_.l2.keep_noncoherent;
  if (!access_level(uses_l2 ? &tags_->l2 : nullptr, line_counts.from_l2, line_counts.to_l2)) return;
  if (tags_->last_level &&
      !access_level(&*tags_->last_level, line_counts.from_last_level, line_counts.to_last_level)) {
    return;
  }
  (stream.is_write ? line_counts.to_hbm : line_counts.from_hbm) += 1;
}

void SharedCaches::execute_fence() {
  if (tags_) tags_->l2.write_back_dirty_lines(gpu_.l2.keep_written_back);
}

void SharedCaches::evict_bytes(double bytes) {
  if (tags_) simulate_stream({get_buffer_id(""), bytes, bytes});
}

}  // namespace flitwise

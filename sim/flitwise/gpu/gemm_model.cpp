#include "flitwise/gpu/gemm_model.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <utility>

#include "flitwise/gpu/waves.hpp"

namespace flitwise {
namespace {

/// The candidate row and column counts of a tile.
constexpr int tile_dimensions[] = {256, 192, 160, 128, 64, 32};
constexpr std::int64_t k_per_main_loop_iteration = 32;

double to_double(std::int64_t value) { return static_cast<double>(value); }

}  // namespace

double GemmSpec::get_operation_count() const {
  return 2 * to_double(m) * to_double(n) * to_double(k) * to_double(batch);
}

double GemmSpec::get_input_bytes() const {
  return to_double(m + n) * to_double(k) * to_double(batch) * get_bytes_per_value(arithmetic.type);
}

double GemmSpec::get_output_bytes() const {
  return to_double(m) * to_double(n) * to_double(batch) *
         std::max(2.0, get_bytes_per_value(arithmetic.type));
}

GemmModel::GemmModel(GpuSpec gpu, const GemmSpec& gemm, int sm_count)
    : gpu_(std::move(gpu)), gemm_(gemm), tile_{32, 32} {
  double min_seconds = std::numeric_limits<double>::infinity();
  for (const int rows : tile_dimensions) {
    for (const int columns : tile_dimensions) {
      // Accumulators may use half of the register file; operands and addresses need the remainder.
      if (2 * compute_accumulator_bytes({rows, columns}) > to_double(gpu_.sm.register_file_bytes))
        continue;
      for (int splits = 1; splits <= gpu_.gemm.max_k_splits; splits *= 2) {
        const GemmTile tile{rows, columns, splits};
        double seconds = 0;
        for (const Phase& phase : plan_phases(tile, sm_count)) {
          seconds += std::max(phase.seconds, phase.hbm_seconds);
        }
        if (seconds < min_seconds) {
          min_seconds = seconds;
          tile_ = tile;
        }
        if (count_blocks(tile) >= sm_count) break;
      }
    }
  }
}

double GemmModel::get_occupancy() const {
  const double warp_count = std::max(to_double(gpu_.sm.schedulers),
                                     tile_.rows * tile_.columns / 128.0 / gpu_.sm.warp_size);
  return std::min(1.0, warp_count / gpu_.sm.max_warps);
}

std::int64_t GemmModel::count_blocks(const GemmTile& tile) const {
  return ceil_div(gemm_.m, tile.rows) * ceil_div(gemm_.n, tile.columns) * gemm_.batch *
         tile.k_splits;
}

double GemmModel::compute_k_per_block(const GemmTile& tile) const {
  return to_double(ceil_div(gemm_.k, k_per_main_loop_iteration * tile.k_splits) *
                   k_per_main_loop_iteration);
}

double GemmModel::compute_accumulator_bytes(const GemmTile& tile) const {
  return std::max(4.0, get_bytes_per_value(gemm_.arithmetic.type)) * tile.rows * tile.columns;
}

MemoryTraffic GemmModel::compute_traffic(const GemmTile& tile, int sm_count) const {
  const double block_count = to_double(count_blocks(tile));
  const double bytes_per_row =
      compute_k_per_block(tile) * get_bytes_per_value(gemm_.arithmetic.type);
  const double loaded_bytes = block_count * (tile.rows + tile.columns) * bytes_per_row;

  // The tiles of a wave iterate over K in lockstep and cover a region of the output that is as
  // close to square as `m` and `n` allow. L2 fetches each operand row and column once per region.
  const double output_area = to_double(gemm_.m) * to_double(gemm_.n);
  const double region_area = std::min(output_area, to_double(sm_count) * tile.rows * tile.columns);
  const double short_side = std::min(std::sqrt(region_area), to_double(std::min(gemm_.m, gemm_.n)));
  const double region_count = output_area * to_double(gemm_.batch) * tile.k_splits / region_area;
  const double fetched_bytes = std::min(
      loaded_bytes, region_count * (short_side + region_area / short_side) * bytes_per_row);

  const double input_bytes = gemm_.get_input_bytes();
  const double output_bytes = gemm_.get_output_bytes();
  const auto compute_miss_bytes = [&](const MemoryLevelSpec& cache) {
    const double capacity = to_double(cache.size);
    if (input_bytes + output_bytes <= capacity) return 0.0;
    return input_bytes <= capacity / 2 ? std::min(fetched_bytes, input_bytes) : fetched_bytes;
  };
  const double l2_miss_bytes = compute_miss_bytes(gpu_.l2);
  const double hbm_read_bytes = gpu_.last_level
                                    ? std::min(l2_miss_bytes, compute_miss_bytes(*gpu_.last_level))
                                    : l2_miss_bytes;
  return {.from_l2 = loaded_bytes - l2_miss_bytes,
          .from_last_level = l2_miss_bytes - hbm_read_bytes,
          .from_hbm = hbm_read_bytes,
          .to_l2 = output_bytes,
          .to_last_level = gpu_.last_level ? output_bytes : 0,
          .to_hbm = hbm_read_bytes > 0 ? output_bytes : 0};
}

Phase GemmModel::compute_main_loop_timing(const GemmTile& tile) const {
  const GemmLibrarySpec& library = gpu_.gemm;
  const auto [type, unit] = gemm_.arithmetic;
  const double sm_rate = gpu_.get_peak_rate(type, unit) / gpu_.sm_count *
                         gpu_.get_unit_spec(unit).sustained_fraction[type];
  const double l2_rate = gpu_.l2.bytes_per_clock * gpu_.hertz;
  const double k_per_block = compute_k_per_block(tile);
  const double arithmetic_seconds = 2 * k_per_block * tile.rows * tile.columns / sm_rate;
  const double operand_bytes = k_per_block * (tile.rows + tile.columns) * get_bytes_per_value(type);
  const double load_seconds = operand_bytes / (l2_rate * library.multicast_width);

  Phase main_loop{.seconds = arithmetic_seconds};
  main_loop.apply_min_duration(load_seconds, Bound::l2);
  main_loop.apply_min_duration(operand_bytes / gpu_.shared.bytes_per_clock / gpu_.hertz,
                               Bound::shared);
  main_loop.seconds += library.exposed_load_fraction * std::min(arithmetic_seconds, load_seconds);
  return main_loop;
}

double GemmModel::compute_overhead_seconds(const GemmTile& tile) const {
  const double l2_rate = gpu_.l2.bytes_per_clock * gpu_.hertz;
  const double pipeline_seconds = to_seconds(gpu_.gemm.tile_overhead);
  if (tile.k_splits == 1) {
    return pipeline_seconds + gemm_.get_output_bytes() / to_double(count_blocks(tile)) / l2_rate;
  }
  // With split-K, each block stores its partial sums, and the reduction loads them again.
  return 2 * (pipeline_seconds + compute_accumulator_bytes(tile) / l2_rate);
}

std::vector<Phase> GemmModel::plan_phases(const GemmTile& tile, int sm_count) const {
  const MemoryTraffic traffic = compute_traffic(tile, sm_count);
  const std::int64_t grid_size = count_blocks(tile);
  // The overhead of the last tile on each SM is fully exposed, because no later tile overlaps it.
  const double exposed_fraction = std::lerp(gpu_.gemm.exposed_overhead_fraction, 1.0,
                                            1 / to_double(ceil_div(grid_size, sm_count)));
  const double overhead_seconds = compute_overhead_seconds(tile);
  Phase block = compute_main_loop_timing(tile);
  if (overhead_seconds > block.seconds) block.bound = Bound::latency;
  block.seconds = std::max(overhead_seconds, block.seconds + exposed_fraction * overhead_seconds);
  return plan_waves(grid_size, 1, sm_count, [&](double block_count, int /*blocks_per_sm*/) {
    Phase wave = block;
    apply_memory_bandwidth_limits(wave, gpu_, traffic, block_count / to_double(grid_size));
    return wave;
  });
}

}  // namespace flitwise

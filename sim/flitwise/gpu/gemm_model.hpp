#pragma once

#include <cstdint>
#include <vector>

#include "flitwise/gpu/memory_traffic.hpp"

namespace flitwise {

/// `batch` independent products of an `m` x `k` matrix and a `k` x `n` matrix.
struct GemmSpec {
  std::int64_t m = 1, n = 1, k = 1;
  std::int64_t batch = 1;
  Arithmetic arithmetic;

  double get_operation_count() const;
  double get_input_bytes() const;
  /// Output elements are at least 16 bits wide.
  double get_output_bytes() const;
};

/// The output tile that one thread block computes.
struct GemmTile {
  int rows = 0;
  int columns = 0;
  int k_splits = 1;  ///< split-K factor: the number of thread blocks that reduce into one tile
};

/// The timing model of a library GEMM. Each SM computes one tile at a time, with the tile shape
/// that is fastest on `sm_count` SMs. Operands that fit in a cache are assumed to be resident.
class GemmModel {
 public:
  GemmModel(GpuSpec gpu, const GemmSpec& gemm, int sm_count);

  const GemmTile& get_tile() const { return tile_; }
  /// Resident warps as a fraction of SmSpec::max_warps, assuming 128 accumulators per thread.
  double get_occupancy() const;
  std::int64_t get_block_count() const { return count_blocks(tile_); }
  MemoryTraffic compute_traffic(int sm_count) const { return compute_traffic(tile_, sm_count); }
  std::vector<Phase> plan_phases(int sm_count) const { return plan_phases(tile_, sm_count); }

 private:
  std::int64_t count_blocks(const GemmTile& tile) const;
  /// The extent of K that one thread block reduces, padded to whole main loop iterations.
  double compute_k_per_block(const GemmTile& tile) const;
  double compute_accumulator_bytes(const GemmTile& tile) const;
  MemoryTraffic compute_traffic(const GemmTile& tile, int sm_count) const;
  Phase compute_main_loop_timing(const GemmTile& tile) const;
  /// The prologue and epilogue time of one thread block: pipeline fill, drain and output stores.
  double compute_overhead_seconds(const GemmTile& tile) const;
  std::vector<Phase> plan_phases(const GemmTile& tile, int sm_count) const;

  GpuSpec gpu_;
  GemmSpec gemm_;
  GemmTile tile_;
};

}  // namespace flitwise

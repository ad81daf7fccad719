#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "flitwise/config/value.hpp"
#include "flitwise/core/units.hpp"
#include "flitwise/topology/devices/data_type.hpp"

namespace flitwise {

/// The cache line size, which is also the maximum payload of an SM's request on a link.
inline constexpr int cache_line_bytes = 128;
/// The sector size: the minimum granularity of a memory transaction.
inline constexpr int sector_bytes = 32;

/// A class of execution unit: CUDA cores (`vector`) or Tensor Cores (`matrix`).
enum class ExecutionUnit { vector, matrix };

/// The throughput of one class of execution unit, aggregated over one SM.
struct UnitSpec {
  PerDataType hertz;
  PerDataType operations_per_clock;  ///< an FMA counts as 2; 0 if the data type is unsupported
  PerDataType sustained_fraction;    ///< fraction of the peak rate that a tuned main loop achieves
};

/// The resource limits of an NVIDIA streaming multiprocessor (SM) or an AMD compute unit (CU).
struct SmSpec {
  int schedulers = 0;  ///< warp schedulers
  int warp_size = 0;
  int max_warps = 0;
  int max_blocks = 0;
  int max_threads_per_block = 0;
  int max_registers_per_thread = 0;
  Bytes register_file_bytes = 0;  ///< register file size
};

struct MemoryLevelSpec {
  Bytes size = 0;
  double latency_cycles = 0;   ///< total load-to-use latency, in SM clock cycles
  double bytes_per_clock = 0;  ///< bandwidth per SM, or per GPU for the last-level cache
};

struct L2Spec : MemoryLevelSpec {
  int ways = 0;
  int partitions = 1;  ///< each holds an equal part of `size`; an SM is local to one partition
  /// Hit latency in a remote partition, in cycles. If unset, only the local partition can hit.
  std::optional<double> far_latency_cycles;
  bool keep_noncoherent = true;   ///< if false, non-coherent accesses bypass the cache
  bool keep_written_back = true;  ///< if false, a fence invalidates the lines that it writes back
};

struct HbmSpec {
  Bytes capacity = 0;
  double bytes_per_second = 0;  ///< peak bandwidth
  double latency_cycles = 0;    ///< SM clock cycles
  double read_efficiency = 1;
  double write_efficiency = 1;
  /// Bus turnaround overhead, in byte times per byte of the lesser of read and write traffic.
  double turnaround_penalty = 0;
  Bytes tlb_reach = 0;
  double tlb_miss_latency = 0;  ///< SM clock cycles

  /// The time for which a mix of `read_bytes` and `written_bytes` occupies the memory bus.
  double compute_busy_seconds(double read_bytes, double written_bytes) const;
};

/// The efficiency parameters of the vendor's GEMM library, such as cuBLAS or rocBLAS.
struct GemmLibrarySpec {
  Time tile_overhead{};  ///< pipeline fill and drain time per tile
  /// Fraction of the shorter of load time and arithmetic time that the longer does not overlap.
  double exposed_load_fraction = 0;
  /// Fraction of a tile's overhead and store time that the SM's next tile does not overlap.
  double exposed_overhead_fraction = 1;
  int multicast_width = 1;  ///< number of SMs that receive one load from L2
  int max_k_splits = 1;     ///< maximum split-K factor, used when there are fewer tiles than SMs
};

struct GpuSpec {
  std::string name;
  std::string description;
  int sm_count = 0;
  double hertz = 0;
  SmSpec sm;
  UnitSpec vector;
  UnitSpec matrix;
  Time launch_latency{};  ///< delay from the end of a kernel to the next kernel's first instruction
  GemmLibrarySpec gemm;
  MemoryLevelSpec shared;
  MemoryLevelSpec l1;
  L2Spec l2;
  std::optional<MemoryLevelSpec> last_level;
  HbmSpec hbm;

  const UnitSpec& get_unit_spec(ExecutionUnit unit) const {
    return unit == ExecutionUnit::matrix ? matrix : vector;
  }
  /// Operations per second over all SMs; 0 if `unit` does not support `type`.
  double get_peak_rate(DataType type, ExecutionUnit unit) const;
  double get_peak_rate(DataType type) const { return get_peak_rate(type, get_fastest_unit(type)); }
  ExecutionUnit get_fastest_unit(DataType type) const;
  /// The roofline ridge point: the arithmetic intensity, in operations per byte, at which compute
  /// time equals HBM time.
  double get_ridge_point(DataType type) const { return get_peak_rate(type) / hbm.bytes_per_second; }
  std::int64_t get_max_resident_threads() const {
    return std::int64_t{sm_count} * sm.max_warps * sm.warp_size;
  }
};

/// `definition` is a GPU definition with `extend` already resolved.
GpuSpec read_gpu_spec(const Value& definition);

/// The data type and execution unit of a kernel's arithmetic instructions.
struct Arithmetic {
  DataType type = DataType::fp32;
  ExecutionUnit unit = ExecutionUnit::vector;
};

/// Reads the `dtype` and `unit` keys of `operation`, which default to `default_type` and the faster
/// unit. Throws InputError if `gpu`, or the selected unit, does not support the data type.
Arithmetic read_arithmetic(const Value& operation, const GpuSpec& gpu, const char* default_type);

}  // namespace flitwise

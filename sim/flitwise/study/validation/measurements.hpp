#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <vector>

#include "flitwise/config/value.hpp"

namespace flitwise {

enum class MeasuredUnit { us, GBps, busbw_GBps, TFLOPS };

/// One published hardware measurement, and the workload that reproduces it.
struct MeasuredCase {
  std::string group;    ///< the organization or authors that published the measurement
  std::string source;   ///< URL or citation
  std::string machine;  ///< name of a built-in machine, or of a standalone GPU
  Value topology;       ///< the topology of one node
  int node_count = 1;
  std::optional<Value> gpus_per_node;  ///< GPUs per node in a collective; unset selects all GPUs
  std::string op;
  std::string variant;           ///< distinguishes series with the same `machine` and `op`
  std::size_t series_index = 0;  ///< cases of one series differ only in size or shape
  std::vector<Value> workload_items;
  Bytes size = 0;       ///< bytes, or the multiply-add count of a GEMM
  bool fitted = false;  ///< true if a built-in parameter was fitted to this measurement
  MeasuredUnit unit = MeasuredUnit::us;
  double value = 0;  ///< measured value, in `unit`

  bool is_collective() const;
};

/// Parses the files of the directory measurements/, which are embedded in the library.
std::vector<MeasuredCase> load_built_in_measurements();

}  // namespace flitwise

#include "flitwise/topology/devices/gpu_spec.hpp"

#include <algorithm>

namespace flitwise {

double HbmSpec::compute_busy_seconds(double read_bytes, double written_bytes) const {
  return (read_bytes / read_efficiency + written_bytes / write_efficiency +
          turnaround_penalty * std::min(read_bytes, written_bytes)) /
         bytes_per_second;
}

double GpuSpec::get_peak_rate(DataType type, ExecutionUnit unit) const {
  const UnitSpec& spec = get_unit_spec(unit);
  return sm_count * spec.operations_per_clock[type] * spec.hertz[type];
}

ExecutionUnit GpuSpec::get_fastest_unit(DataType type) const {
  return get_peak_rate(type, ExecutionUnit::matrix) >= get_peak_rate(type, ExecutionUnit::vector)
             ? ExecutionUnit::matrix
             : ExecutionUnit::vector;
}

}  // namespace flitwise

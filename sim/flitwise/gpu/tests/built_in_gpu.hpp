#pragma once

#include <string>

#include "flitwise/config/catalog.hpp"
#include "flitwise/topology/devices/gpu_spec.hpp"

namespace flitwise {

inline GpuSpec read_built_in_gpu(const std::string& name) {
  return read_gpu_spec(resolve_reference(CatalogKind::gpu, Value::of_text(name)));
}

}  // namespace flitwise

#include "flitwise/gpu/copy_engines.hpp"

#include <utility>

namespace flitwise {

void CopyEngines::acquire_engine(NodeId gpu, Action on_acquired) {
  const auto [entry, inserted] = pools_.try_emplace(gpu);
  EnginePool& pool = entry->second;
  if (inserted) pool.idle_count = topology_.get_device(gpu).gpu_copy.get_spec().engine_count;
  if (pool.idle_count == 0) {
    pool.pending_requests.push_back(std::move(on_acquired));
    return;
  }
  --pool.idle_count;
  on_acquired();
}

void CopyEngines::release_engine(NodeId gpu) {
  EnginePool& pool = pools_.at(gpu);
  if (pool.pending_requests.empty()) {
    ++pool.idle_count;
    return;
  }
  const Action on_acquired = std::move(pool.pending_requests.front());
  pool.pending_requests.pop_front();
  on_acquired();
}

}  // namespace flitwise

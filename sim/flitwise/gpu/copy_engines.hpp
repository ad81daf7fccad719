#pragma once

#include <deque>
#include <map>

#include "flitwise/core/scheduler.hpp"
#include "flitwise/topology/topology.hpp"

namespace flitwise {

/// Allocates the copy engines of all GPUs in one simulation. An engine executes one copy at a time.
class CopyEngines {
 public:
  explicit CopyEngines(const Topology& topology) : topology_(topology) {}

  /// Calls `on_acquired` when an engine of `gpu` is available, synchronously if one is idle.
  /// Requests are served in FIFO order.
  void acquire_engine(NodeId gpu, Action on_acquired);
  void release_engine(NodeId gpu);

 private:
  struct EnginePool {
    int idle_count = 0;
    std::deque<Action> pending_requests;
  };

  const Topology& topology_;
  std::map<NodeId, EnginePool> pools_;
};

}  // namespace flitwise

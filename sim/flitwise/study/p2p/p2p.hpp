#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <vector>

#include "flitwise/study/simulation.hpp"
#include "flitwise/workload/transfer/copy_plan.hpp"

namespace flitwise {

struct P2pSettings {
  Bytes size = 0;
  CopyMethod copy_method = CopyMethod::copy_engine;
  Fidelity fidelity = Fidelity::automatic;
  /// Sources and destinations. An empty list selects every GPU and CPU, or a sample of them on a
  /// large machine.
  std::vector<NodeId> from;
  std::vector<NodeId> to;
};

/// Copy performance of one ordered pair of nodes on an otherwise idle machine.
struct P2pMetrics {
  double one_way_GBps = 0;
  double two_way_GBps = 0;  ///< sum of both directions, with two concurrent copies
  Time latency{};           ///< duration of a 4 B copy
  Time wire_latency{};      ///< `latency` minus the launch overheads
};

struct P2pRow {
  NodeId from = 0;
  NodeId to = 0;
  std::string path;
  P2pMetrics metrics;
};

struct P2pResult {
  Fidelity fidelity = Fidelity::packet;  ///< of the bandwidth measurements
  FidelityChoice fidelity_choice;
  std::vector<P2pRow> rows;  ///< omits pairs that have no route or contain no GPU
  /// One pair is simulated per equivalence class of paths; the other pairs reuse its metrics.
  std::size_t simulated_pair_count = 0;
  bool sampled = false;  ///< true if `rows` covers only a sample of the nodes
  std::string failure;
};

/// Measures copy bandwidth and latency for each pair in `settings`.
P2pResult measure_p2p(const std::shared_ptr<const Machine>& machine, const P2pSettings& settings,
                      const ProgressHook& progress = {});

}  // namespace flitwise

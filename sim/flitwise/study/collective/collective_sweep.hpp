#pragma once

#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "flitwise/study/runner.hpp"
#include "flitwise/workload/collective/collective_operation.hpp"

namespace flitwise {

/// The machine and communicator of an nccl-tests-style benchmark.
struct CollectiveBenchmark {
  std::shared_ptr<const Machine> machine;
  std::shared_ptr<const Communicator> communicator;

  /// Returns a copy whose communicator uses the collective library defined by `library`.
  CollectiveBenchmark replace_library(const Value& library) const;
};

/// Returns a cluster of `node_count` copies of `topology`, or the plain machine if `node_count`
/// is 1.
std::shared_ptr<const Machine> read_cluster(const Value& topology, int node_count);

/// Builds a communicator over the first `gpus_per_node` GPUs of each chassis, or over all GPUs if
/// `gpus_per_node` is unset.
CollectiveBenchmark make_collective_benchmark(std::shared_ptr<const Machine> machine,
                                              const std::optional<Value>& gpus_per_node);

/// The result for one message size.
struct CollectiveRow {
  Bytes size = 0;
  std::optional<Time> time;  ///< unset if the collective did not complete
  std::string algorithm;
  std::string protocol;
  Fidelity fidelity = Fidelity::flow;
  FidelityChoice fidelity_choice;
  bool folded = false;
  std::string failure;
};

/// Returns a scenario whose only operation is the collective `spec`.
Scenario make_collective_scenario(const CollectiveBenchmark& bench, const CollectiveSpec& spec,
                                  FabricSettings settings);

struct CollectiveSweep {
  CollectiveSpec spec;  ///< `spec.size` is overridden by each element of `sizes`
  std::vector<Bytes> sizes;
  FabricSettings settings{.fidelity = Fidelity::automatic};
};

/// Returns one row per element of `sweep.sizes`.
std::vector<CollectiveRow> sweep_collective(const CollectiveBenchmark& bench,
                                            const CollectiveSweep& sweep, Runner& runner);

}  // namespace flitwise

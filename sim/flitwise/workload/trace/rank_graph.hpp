#pragma once

#include <cstdint>
#include <vector>

#include "flitwise/workload/trace/trace.hpp"

namespace flitwise::chakra {

/// The acyclic dependency graph of one rank. Vertices are indices into `trace.nodes`.
struct RankGraph {
  Trace trace;
  std::vector<std::vector<std::uint32_t>> successors;
  std::vector<std::uint32_t> in_degrees;
  /// Control dependencies that were dropped because their node id is not in the trace.
  std::int64_t missing_dependency_count = 0;
  /// Control dependencies that were dropped to break a cycle.
  std::int64_t circular_dependency_count = 0;
};

/// In a captured trace (one with `is_cpu_op` nodes), control dependencies are call-stack parents,
/// and are dropped where they would form a cycle. Any other cycle throws InputError.
RankGraph build_rank_graph(Trace trace, bool data_dependencies_only);

}  // namespace flitwise::chakra

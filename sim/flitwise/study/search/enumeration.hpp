#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "flitwise/study/search/candidate_graph.hpp"

namespace flitwise {

/// Returns one graph per isomorphism class of the connected, loopless multigraphs that realize
/// `sequence`. Returns `std::nullopt` if `sequence` has more than 16 nodes, or if the enumeration
/// exceeds `max_step_count` backtracking steps.
std::optional<std::vector<CandidateGraph>> enumerate_graphs(const DegreeSequence& sequence,
                                                            std::int64_t max_step_count);

}  // namespace flitwise

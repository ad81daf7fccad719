#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "flitwise/config/value.hpp"
#include "flitwise/fabric/settings.hpp"
#include "flitwise/study/search/candidate_graph.hpp"

namespace flitwise {

/// The validated parameters of a topology search.
struct SearchPlan {
  int gpu_count = 0;
  int ports_per_gpu = 0;  ///< fabric port count of each GPU
  int max_switch_count = 0;
  int ports_per_switch = 0;
  CandidateHardware hardware;
  Value scenario;  ///< a scenario definition without the `topology` key
  /// The routing algorithm of `scenario`. If unset, the search selects one for each graph.
  std::optional<std::string> routing_algorithm;
  std::uint64_t seed = 1;
  Fidelity fidelity = Fidelity::automatic;  ///< of the runs that rank the finalists
  int finalist_count = 3;
  double effort = 1;  ///< multiplies the annealing step count and the packet-fidelity run budget

  /// Returns the switchless sequence, then one sequence for each combination of switch count and
  /// number of links between a switch and a GPU.
  std::vector<DegreeSequence> list_degree_sequences() const;
};

SearchPlan read_search_plan(const Value& definition);

}  // namespace flitwise

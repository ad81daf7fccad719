#pragma once

#include <string>
#include <vector>

#include "flitwise/study/collective/collective_sweep.hpp"

namespace flitwise {

/// The measured time of one collective on real hardware.
struct Observation {
  CollectiveBenchmark bench;
  CollectiveSpec spec;
  Time measured_time{};

  /// Simulates `spec` on `bench`. Throws InputError if the run does not complete.
  RunResult simulate_collective(Fidelity fidelity, std::shared_ptr<ProbeCache> probe_cache = {},
                                const Runner& runner = Runner(1)) const;
  /// The time at flow fidelity.
  Time predict_time() const { return simulate_collective(Fidelity::flow).time; }
};

struct FittedValue {
  std::string path;            ///< dotted key path in a library definition
  std::string original_value;  ///< original value, with its unit
  std::string fitted_value;    ///< fitted value, with its unit
};

enum class FitScope {
  all_parameters,
  marked_parameters,  ///< only the parameters that the library's own file marks as `fitted`
};

/// Fits the parameters of the library that all `observations` share, and returns only the
/// parameters that affect an observation. Each parameter is regularized toward its current value,
/// so that parameters which the observations cannot identify stay close to it.
std::vector<FittedValue> fit_library(const std::vector<Observation>& observations, FitScope scope,
                                     Runner& runner);

/// Returns `library` with the `path` of each element of `values` set to its `fitted_value`.
Value apply_fitted_values(Value library, const std::vector<FittedValue>& values);

}  // namespace flitwise

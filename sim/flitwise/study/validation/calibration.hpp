#pragma once

#include <optional>
#include <string>
#include <vector>

#include "flitwise/study/validation/benchmark_log.hpp"
#include "flitwise/study/validation/library_fit.hpp"

namespace flitwise {

struct CalibrationInput {
  Value topology;  ///< the topology of one node, or of the entire cluster
  std::vector<LoggedRun> runs;
  std::vector<LoggedRun> held_out_runs;  ///< predicted, but excluded from the fit
  /// The node count. If unset, it is inferred from each run's rank and host counts.
  std::optional<int> node_count;
};

struct CalibratedRow {
  std::string log_path;  ///< path of the log file
  Collective kind = Collective::all_reduce;
  int rank_count = 0;
  Bytes size = 0;
  bool fitted = false;  ///< false if the row was held out
  Time measured_time{};
  Time original_time{};            ///< prediction with the original library
  Time fitted_time{};              ///< prediction with the fitted library
  FidelityChoice fidelity_choice;  ///< of `fitted_time`
};

struct Calibration {
  std::vector<FittedValue> values;
  std::vector<CalibratedRow> rows;
};

/// Fits the collective library to `input.runs`, holding out every third row of runs with more than
/// three rows, and predicts all rows. Throws InputError if a run exceeds the topology's bandwidth
/// bound, or is slow enough to indicate faulty hardware.
Calibration calibrate_library(const CalibrationInput& input, Runner& runner);

/// Returns the YAML text of `topology` with `values` applied to its `library`. The values have the
/// provenance `fitted`, with `source` as the citation.
std::string format_calibrated_topology(const Value& topology,
                                       const std::vector<FittedValue>& values,
                                       const std::string& source);

}  // namespace flitwise

#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "flitwise/study/validation/error_summary.hpp"
#include "flitwise/study/validation/library_fit.hpp"
#include "flitwise/study/validation/measurements.hpp"

namespace flitwise {

/// A category of measurements, with limits on the relative error of its held-out cases.
struct AccuracyBand {
  const char* name;
  std::optional<double> median_limit;
  std::optional<double> p90_limit;
};

struct ValidatedCase {
  MeasuredCase measured;
  const AccuracyBand* band = nullptr;
  int rank_count = 0;    ///< 0 unless the case is a collective
  double predicted = 0;  ///< predicted value, in `measured.unit`
  double error = 0;      ///< predicted time / measured time - 1
};

struct BandErrors {
  const AccuracyBand* band = nullptr;
  ErrorSummary held_out;
  ErrorSummary fitted;

  void add_case(const ValidatedCase& validated);
  /// Returns `std::nullopt` if `band` has no limit or `held_out` is empty.
  std::optional<bool> is_within_limits() const;
};

/// Simulates each element of `cases` at flow fidelity, and compares it with its measurement.
std::vector<ValidatedCase> validate_cases(const std::vector<MeasuredCase>& cases, Runner& runner);

/// Returns one element per accuracy band, including empty bands, in a fixed order.
std::vector<BandErrors> group_errors_by_band(const std::vector<ValidatedCase>& cases);

/// Fits each library to its collectives in `cases` that have `fitted` set. The result is keyed by
/// library name.
std::map<std::string, std::vector<FittedValue>> refit_libraries(
    const std::vector<MeasuredCase>& cases, Runner& runner);

}  // namespace flitwise

#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "flitwise/config/value.hpp"
#include "flitwise/study/sweep/axis.hpp"

namespace flitwise {

/// A parameter sweep over a base scenario. Points are the Cartesian product of `axes`, indexed in
/// row-major order. A run's index is `point_index * seed_count + seed_offset`.
struct Study {
  std::string name;
  Value scenario;
  std::vector<SweepAxis> axes;
  std::size_t point_count = 1;
  std::size_t seed_count = 1;  ///< consecutive seeds per point, starting at the scenario's `seed`

  std::size_t get_run_count() const { return point_count * seed_count; }
  /// Returns, for each axis, the index into its `values` at `point_index`.
  std::vector<std::size_t> get_coordinates(std::size_t point_index) const;
  /// Returns `scenario` with the values of `point_index` applied.
  Value get_scenario(std::size_t point_index) const;
  /// Returns a zero-based index that is equal for points with the same `topology` and `routing`.
  std::size_t get_machine_index(std::size_t point_index) const;
  /// Returns text such as "errors.ber=1e-9, workload.0.payload=32 B".
  std::string format_point(std::size_t point_index) const;
  /// Stops varying `path`, so that it keeps its value from `scenario`. Removes axes without paths.
  void remove_varied_path(std::string_view path);
};

/// Returns the study `definition` with a `scenario` file path replaced by the file's contents, so
/// that key paths can address the scenario's values.
Value inline_scenario(const Value& definition);

Study read_study(const Value& definition);

}  // namespace flitwise

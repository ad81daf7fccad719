#include "flitwise/commands/corruption_fields.hpp"

#include "flitwise/study/stress/corruption_estimator.hpp"

namespace flitwise {

void add_corruption_time_field(Document& document, double undetected_per_second,
                               const std::string& unit_suffix) {
  const double seconds = 1 / undetected_per_second;
  const double years = seconds / seconds_per_year;
  const bool use_years = years > 1;
  const char* unit = !use_years ? "s" : years < 1.005 ? "year" : "years";
  document.add_field({"mean_time_to_corruption_s", ""}, seconds);
  document.add_field(
      make_significant_column("", "mean time to silent corruption", unit + unit_suffix),
      use_years ? years : seconds);
}

}  // namespace flitwise

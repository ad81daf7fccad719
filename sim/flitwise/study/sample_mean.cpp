#include "flitwise/study/sample_mean.hpp"

#include <boost/math/distributions/students_t.hpp>

#include <cmath>

namespace flitwise {

SampleMean compute_sample_mean(std::span<const double> samples) {
  // Welford's algorithm: identical samples yield their exact value and zero variance.
  double count = 0;
  double mean = 0;
  double squared_deviation_sum = 0;
  for (const double sample : samples) {
    if (std::isnan(sample)) continue;
    const double deviation = sample - mean;
    mean += deviation / ++count;
    squared_deviation_sum += deviation * (sample - mean);
  }
  if (count == 0) return {};
  if (count == 1) return {mean};
  // Boost.Math's long double tables are initialized at every program start and fail under Valgrind.
  using DoublePolicy = boost::math::policies::policy<boost::math::policies::promote_double<false>>;
  const double t_quantile =
      quantile(boost::math::students_t_distribution<double, DoublePolicy>(count - 1), 0.975);
  return {mean, t_quantile * std::sqrt(squared_deviation_sum / (count - 1) / count)};
}

}  // namespace flitwise

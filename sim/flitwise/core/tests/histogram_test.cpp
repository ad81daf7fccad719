#include "flitwise/core/histogram.hpp"

#include <gtest/gtest.h>

#include <cstdint>

namespace flitwise {
namespace {

TEST(Histogram, QuantileRelativeErrorIsWithinBound) {
  Histogram histogram;
  for (std::int64_t i = 1; i <= 100'000; ++i) histogram.add(Time{i * 37});
  EXPECT_EQ(histogram.mean(), Time{37 * 100'001 / 2 + 1});
  EXPECT_EQ(histogram.min(), Time{37});
  EXPECT_EQ(histogram.max(), Time{3'700'000});
  for (const double probability : {0.001, 0.5, 0.99, 0.999}) {
    EXPECT_NEAR(histogram.quantile(probability).count() / (probability * 3'700'000), 1, 0.002);
  }
}

TEST(Histogram, ExtrapolationRepeatsSamplesAddedAfterSnapshot) {
  Histogram histogram;
  histogram.add(Time{10});
  const Histogram snapshot = histogram;
  histogram.add(Time{120});
  histogram.extrapolate_samples(snapshot, 9);
  EXPECT_EQ(histogram.count(), 11);
  EXPECT_EQ(histogram.mean(), Time{(10 + 10 * 120) / 11});
}

}  // namespace
}  // namespace flitwise

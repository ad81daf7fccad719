#include "flitwise/core/timing_wheel.hpp"

#include <gtest/gtest.h>

#include <cstdint>
#include <map>
#include <ranges>
#include <span>
#include <vector>

#include "flitwise/core/random_stream.hpp"

namespace flitwise {
namespace {

TEST(TimingWheel, PopAndDrainOrderMatchesMultimap) {
  TimingWheel wheel(4, 12);
  std::multimap<Time, std::uint32_t> expected;
  RandomStream random(1, "wheel");
  Time now{};
  for (std::uint32_t code = 0; code < 50'000; ++code) {
    // Delays of 0 to 20,475 ps cover ties, events in buckets and events beyond the 4,096 ps
    // horizon.
    const Time time = now + Time{5 * random.below(std::uint64_t{1} << random.below(13))};
    wheel.push(time, code);
    expected.emplace(time, code);
    const Time time_limit = now + Time{random.below(400)};
    if (random.below(code % 1000 < 100 ? 60 : 2) > 0) continue;
    const std::span<const std::uint32_t> batch = wheel.pop(time_limit, now);
    ASSERT_EQ(batch.empty(), expected.begin()->first > time_limit);
    if (batch.empty()) continue;
    ASSERT_EQ(now, expected.begin()->first);
    ASSERT_EQ(batch.size(), expected.count(now));
    for (const std::uint32_t popped_code : batch) {
      ASSERT_EQ(popped_code, expected.begin()->second);
      expected.erase(expected.begin());
    }
  }
  const std::vector<TimingWheel::Event> drained_events = wheel.drain_events(now);
  ASSERT_EQ(drained_events.size(), expected.size());
  for (const auto& [event, expected_event] : std::views::zip(drained_events, expected)) {
    ASSERT_EQ(event.time, expected_event.first);
    ASSERT_EQ(event.code, expected_event.second);
  }
}

}  // namespace
}  // namespace flitwise

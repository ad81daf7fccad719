#include <gtest/gtest.h>

#include <cstddef>
#include <map>
#include <set>
#include <utility>
#include <vector>

#include "flitwise/collective/algorithms.hpp"
#include "flitwise/collective/verifier.hpp"

namespace flitwise {
namespace {

RankLayout make_ringless_layout(const std::vector<int>& chassis_sizes) {
  RankLayout layout;
  for (const int size : chassis_sizes) {
    ChassisLayout& chassis = layout.chassis.emplace_back();
    for (int index = 0; index < size; ++index) chassis.ranks.push_back(layout.rank_count++);
  }
  return layout;
}

TEST(DirectSchedule, SchedulesWithSeveralBatchesPassVerifier) {
  for (const std::vector<int>& sizes : std::vector<std::vector<int>>{
           {34}, {72}, {33, 33}, {8, 8, 8, 8, 8, 8}, {40, 1, 7}, std::vector(35, 1)}) {
    const RankLayout layout = make_ringless_layout(sizes);
    for (std::size_t kind = 0; kind < get_collective_names().size(); ++kind) {
      const auto verification = verify_schedule(
          make_schedule(Algorithm::direct, {static_cast<Collective>(kind), layout, 3}));
      EXPECT_TRUE(verification) << layout.rank_count << " ranks: " << verification.error();
    }
  }
}

TEST(DirectSchedule, EachAllToAllRoundIsPermutation) {
  for (const auto& [chassis_count, chassis_size] : {std::pair{17, 8}, {2, 33}, {1, 72}, {5, 3}}) {
    const RankLayout layout = make_ringless_layout(std::vector(chassis_count, chassis_size));
    const Schedule schedule = make_schedule(Algorithm::direct, {Collective::all_to_all, layout});
    std::vector<int> send_counts(layout.rank_count);
    std::map<int, std::set<int>> receivers_by_round;
    std::size_t step_count = 0;
    for (const ThreadBlock& block : schedule.thread_blocks) {
      step_count += block.steps.size();
      for (const ScheduleStep& step : block.steps) {
        if (step.send_connection == no_connection) continue;
        receivers_by_round[send_counts[block.participant]++].insert(
            schedule.connections[step.send_connection].receiver);
      }
    }
    EXPECT_EQ(std::ssize(receivers_by_round), layout.rank_count - 1);
    for (const auto& [round, receivers] : receivers_by_round) {
      EXPECT_EQ(std::ssize(receivers), layout.rank_count) << round;
    }
    // A pair has one send, one receive and at most one barrier step.
    EXPECT_LE(step_count, 3U * layout.rank_count * layout.rank_count);
  }
}

}  // namespace
}  // namespace flitwise

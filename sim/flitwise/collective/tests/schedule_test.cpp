#include <gmock/gmock.h>

#include <algorithm>
#include <cstddef>
#include <format>
#include <limits>
#include <map>
#include <ranges>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "flitwise/collective/algorithms.hpp"
#include "flitwise/collective/layout.hpp"
#include "flitwise/collective/verifier.hpp"
#include "flitwise/topology/machine.hpp"

namespace flitwise {
namespace {

/// Each chassis has two rings and two switch planes, with weights 2 and 1.
RankLayout make_test_layout(const std::vector<int>& chassis_sizes) {
  RankLayout layout;
  for (const int size : chassis_sizes) {
    const auto ranks =
        std::ranges::to<std::vector>(std::views::iota(layout.rank_count, layout.rank_count + size));
    layout.chassis.push_back(
        {ranks, {{ranks, 2}, {{ranks.rbegin(), ranks.rend()}, 1}}, {{0, 2}, {1, 1}}});
    layout.rank_count += size;
  }
  return layout;
}

/// The support table of docs/collectives.md has 6 direct, 5 ring, 3 halving-doubling and 1 tree
/// combinations on any layout. Homogeneous chassis add 3 hierarchical combinations, and 3 NVLS
/// combinations on one chassis or 1 on several.
constexpr int heterogeneous_schedule_count = 6 + 5 + 3 + 1;
constexpr int single_chassis_schedule_count = heterogeneous_schedule_count + 3 + 3;
constexpr int multi_chassis_schedule_count = heterogeneous_schedule_count + 3 + 1;

/// Calls `visitor` with the schedule of each supported algorithm and collective, and checks that
/// there are `expected_count` such combinations.
template <typename Visitor>
void visit_supported_schedules(const RankLayout& layout, int expected_count,
                               const Visitor& visitor) {
  SCOPED_TRACE(std::format("{} ranks in {} chassis", layout.rank_count, layout.chassis.size()));
  int schedule_count = 0;
  for (std::size_t index = 1; index < get_algorithm_names().size(); ++index) {
    const auto algorithm = static_cast<Algorithm>(index);
    for (std::size_t kind = 0; kind < get_collective_names().size(); ++kind) {
      const ScheduleRequest request{static_cast<Collective>(kind), layout, layout.rank_count / 2,
                                    5};
      if (!check_algorithm_support(algorithm, request.kind, layout)) continue;
      SCOPED_TRACE(get_name(algorithm) + " " + get_name(request.kind));
      visitor(make_schedule(algorithm, request));
      ++schedule_count;
    }
  }
  EXPECT_EQ(schedule_count, expected_count);
}

void expect_valid_schedule(const Schedule& schedule) {
  const auto verification = verify_schedule(schedule);
  EXPECT_TRUE(verification) << verification.error();
}

void expect_every_step_removal_detected(const Schedule& schedule) {
  for (const auto [block_index, block] : std::views::enumerate(schedule.thread_blocks)) {
    for (const auto [step_index, step] : std::views::enumerate(block.steps)) {
      const bool is_no_op = step.send_connection == no_connection &&
                            step.recv_connection == no_connection &&
                            step.source.buffer == step.destination.buffer;
      if (is_no_op) continue;
      Schedule mutated = schedule;
      mutated.thread_blocks[block_index].steps[step_index] = {};
      EXPECT_FALSE(verify_schedule(mutated))
          << "thread block " << block_index << ", step " << step_index;
    }
  }
}

TEST(Schedules, AllAlgorithmsPassVerificationForUpTo33Ranks) {
  for (int rank_count = 1; rank_count <= 33; ++rank_count) {
    for (int chassis_count = 1; chassis_count <= rank_count; ++chassis_count) {
      if (rank_count % chassis_count != 0) continue;
      visit_supported_schedules(
          make_test_layout(std::vector<int>(chassis_count, rank_count / chassis_count)),
          chassis_count == 1 ? single_chassis_schedule_count : multi_chassis_schedule_count,
          expect_valid_schedule);
    }
  }
}

TEST(Schedules, UnequalChassisSizesPassVerification) {
  for (const auto& chassis_sizes : {std::vector{3, 1, 4}, std::vector{1, 5}}) {
    visit_supported_schedules(make_test_layout(chassis_sizes), heterogeneous_schedule_count,
                              expect_valid_schedule);
  }
}

TEST(Schedules, VerifierDetectsRemovalOfAnyDataMovementStep) {
  visit_supported_schedules(make_test_layout({5}), single_chassis_schedule_count,
                            expect_every_step_removal_detected);
  visit_supported_schedules(make_test_layout({2, 2, 2}), multi_chassis_schedule_count,
                            expect_every_step_removal_detected);
}

TEST(Schedules, VerifierDetectsMismatchedChunkAndMissingDependency) {
  const RankLayout layout = make_test_layout({4});
  Schedule ring = make_schedule(Algorithm::ring, {Collective::all_reduce, layout});
  ring.thread_blocks[1].steps.front().first_segment = 1;
  EXPECT_THAT(verify_schedule(ring).error_or(""), testing::HasSubstr("reduces mismatched chunks"));

  Schedule tree = make_schedule(Algorithm::tree, {Collective::all_reduce, layout});
  for (ThreadBlock& block : tree.thread_blocks) {
    block.steps.front().dependency_block = no_thread_block;
  }
  EXPECT_THAT(verify_schedule(tree).error_or(""), testing::HasSubstr("uninitialised chunk"));
}

TEST(Schedules, RingScheduleSizeIsLinearInRankCount) {
  const RankLayout layout = make_test_layout({4096});
  const Schedule schedule = make_schedule(Algorithm::ring, {Collective::all_reduce, layout});
  EXPECT_EQ(schedule.thread_blocks.size(), 2 * 4096U);  // One per ring and rank.
  for (const ThreadBlock& block : schedule.thread_blocks) ASSERT_EQ(block.steps.size(), 5U);
}

/// The aggregate bandwidth of the rings over the first `gpu_count` GPUs, in units of one link's
/// bandwidth. It is 0 if any ring hop has no direct link.
double compute_ring_bandwidth(const std::string& topology_yaml, std::size_t gpu_count) {
  const auto machine = read_machine(Value::parse(topology_yaml));
  const Topology& topology = machine->topology();
  const auto gpus = std::ranges::to<std::vector>(std::views::take(topology.gpus, gpu_count));
  std::map<std::pair<NodeId, NodeId>, double> link_counts, weight_by_hop;
  for (ChannelId channel = 0; channel < topology.get_channel_count(); ++channel) {
    ++link_counts[{topology.get_source(channel), topology.get_target(channel)}];
  }
  const std::vector<Ring> rings = compute_rank_layout(topology, gpus).chassis.front().rings;
  for (const Ring& ring : rings) {
    EXPECT_EQ(std::ranges::to<std::set>(ring.members).size(), gpu_count);
    for (std::size_t i = 0; i < gpu_count; ++i) {
      weight_by_hop[{gpus[ring.members[i]], gpus[ring.members[(i + 1) % gpu_count]]}] +=
          ring.weight;
    }
  }
  double bandwidth = std::numeric_limits<double>::infinity();
  for (const auto& [hop, weight] : weight_by_hop) {
    bandwidth = std::min(bandwidth, sum_weights(rings) * link_counts[hop] / weight);
  }
  return bandwidth;
}

TEST(RingSearch, ReachesExpectedBandwidthOnBuiltInMeshes) {
  EXPECT_EQ(compute_ring_bandwidth("dgx1-p100", 8), 4);
  EXPECT_EQ(compute_ring_bandwidth("dgx1-v100", 8), 6);
  EXPECT_EQ(compute_ring_bandwidth("dgx1-p100", 4), 3);
  EXPECT_EQ(compute_ring_bandwidth("dgx1-p100", 6), 2);
  for (std::size_t gpu_count = 2; gpu_count <= 8; ++gpu_count) {
    EXPECT_EQ(compute_ring_bandwidth("mi300x-8", gpu_count), gpu_count - 1);
  }
}

// A regression check, not validation: the rule was derived from the measurement on 7 P100 GPUs.
TEST(RingSearch, DoesNotShareLinksOutsideFullMesh) {
  EXPECT_EQ(compute_ring_bandwidth("dgx1-p100", 7), 2);
}

TEST(RingSearch, FindsHamiltonianCyclesInLargeGraphs) {
  for (const auto& [generator, gpu_count] : {std::pair{"ring, size: 300", 300U},
                                             {"mesh, dims: [8, 8]", 64U},
                                             {"mesh, dims: [32, 32]", 1024U}}) {
    const auto topology = std::format("{{generate: {}, gpu: p100, protocol: nvlink1}}", generator);
    EXPECT_EQ(compute_ring_bandwidth(topology, gpu_count), 2) << generator;
  }
}

TEST(RingSearch, FallbackRingContainsAllRanksWithoutHamiltonianCycle) {
  EXPECT_EQ(compute_ring_bandwidth("dgx1-p100", 5), 0);
}

}  // namespace
}  // namespace flitwise

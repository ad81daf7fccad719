#include "flitwise/workload/traffic/traffic_patterns.hpp"

#include <gmock/gmock.h>

#include <algorithm>
#include <string>
#include <vector>

#include "flitwise/core/random_stream.hpp"

namespace flitwise {
namespace {

using testing::ElementsAre;

/// Samples the pattern `spec` on a DGX-1. Element [from][to] is the fraction of the packets of GPU
/// `from` that are addressed to GPU `to`.
std::vector<std::vector<double>> sample_pattern_matrix(const std::string& spec) {
  static const auto machine = read_machine(Value::of_text("dgx1-p100"));
  const std::vector<NodeId>& gpus = machine->topology().gpus;
  const auto get_rank = [&](NodeId node) { return std::ranges::find(gpus, node) - gpus.begin(); };
  const TrafficPattern pattern = read_traffic_pattern(Value::parse(spec), *machine);
  RandomStream random(1, "test");
  const auto destinations = pattern.destinations(random);
  std::vector matrix(8, std::vector<double>(8));
  constexpr int packet_count = 8 * 7 * 256;
  for (const NodeId from : pattern.sources) {
    for (int index = 0; index < packet_count; ++index) {
      const NodeId to = destinations->pick(from, index, random);
      matrix[get_rank(from)][get_rank(to)] += 1.0 / packet_count;
    }
  }
  return matrix;
}

/// The destination rank of each GPU, or -1 if the GPU does not have exactly one destination.
std::vector<int> find_fixed_destinations(const std::string& spec) {
  std::vector<int> ranks;
  for (const std::vector<double>& row : sample_pattern_matrix(spec)) {
    const auto maximum = std::ranges::max_element(row);
    ranks.push_back(*maximum > 0.999 ? static_cast<int>(maximum - row.begin()) : -1);
  }
  return ranks;
}

TEST(TrafficPatterns, FixedDestinationsMatchDefinitions) {
  EXPECT_THAT(find_fixed_destinations("{pattern: neighbour}"), ElementsAre(1, 2, 3, 4, 5, 6, 7, 0));
  EXPECT_THAT(find_fixed_destinations("{pattern: bit-complement}"),
              ElementsAre(7, 6, 5, 4, 3, 2, 1, 0));
  EXPECT_THAT(find_fixed_destinations("{pattern: incast, target: gpu2}"),
              ElementsAre(2, 2, -1, 2, 2, 2, 2, 2));
  EXPECT_THAT(find_fixed_destinations("{pattern: transpose, gpus: 'gpu[4-7]', self: true}"),
              ElementsAre(-1, -1, -1, -1, 4, 6, 5, 7));
  const std::vector<int> permutation = find_fixed_destinations("{pattern: permutation}");
  EXPECT_THAT(permutation, testing::UnorderedElementsAre(0, 1, 2, 3, 4, 5, 6, 7));
  for (int rank = 0; rank < 8; ++rank) EXPECT_NE(permutation[rank], rank);
}

TEST(TrafficPatterns, DestinationDistributionsMatchDefinitions) {
  const auto uniform = sample_pattern_matrix("{pattern: uniform}");
  const auto uniform_with_self = sample_pattern_matrix("{pattern: uniform, self: true}");
  const auto all_to_all = sample_pattern_matrix("{pattern: all-to-all}");
  const auto hotspot = sample_pattern_matrix("{pattern: hotspot, target: gpu3, share: 0.3}");
  for (int from = 0; from < 8; ++from) {
    for (int to = 0; to < 8; ++to) {
      const double expected_uniform = from == to ? 0 : 1.0 / 7;
      const double expected_hotspot =
          from == 3 ? expected_uniform : 0.7 * expected_uniform + (to == 3 ? 0.3 : 0);
      EXPECT_NEAR(uniform[from][to], expected_uniform, expected_uniform / 10);
      EXPECT_NEAR(uniform_with_self[from][to], 1.0 / 8, 0.012);
      EXPECT_NEAR(all_to_all[from][to], expected_uniform, 1e-9);
      EXPECT_NEAR(hotspot[from][to], expected_hotspot, 0.015);
    }
  }
}

}  // namespace
}  // namespace flitwise

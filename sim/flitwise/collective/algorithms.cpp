#include "flitwise/collective/algorithms.hpp"

#include <algorithm>
#include <format>
#include <vector>

#include "flitwise/collective/algorithms/builders.hpp"

namespace flitwise {
namespace {

constexpr int max_direct_ranks = 2048;

struct AlgorithmEntry {
  Algorithm algorithm;
  void (*build_schedule)(Schedule&, const ScheduleRequest&);
  Collective last_supported_kind;  ///< all preceding `Collective` enumerators are supported too
};

constexpr AlgorithmEntry algorithm_table[] = {
    {Algorithm::ring, build_ring_schedule, Collective::reduce},
    {Algorithm::tree, build_tree_schedule, Collective::all_reduce},
    {Algorithm::halving_doubling, build_halving_doubling_schedule, Collective::reduce_scatter},
    {Algorithm::direct, build_direct_schedule, Collective::all_to_all},
    {Algorithm::hierarchical, build_hierarchical_schedule, Collective::reduce_scatter},
    {Algorithm::nvls, build_nvls_schedule, Collective::reduce_scatter},
};

const AlgorithmEntry& get_algorithm_entry(Algorithm algorithm) {
  return *std::ranges::find(algorithm_table, algorithm, &AlgorithmEntry::algorithm);
}

/// True if all chassis have the same rank count and the same weights in the member `items`.
template <typename Weighted>
bool has_homogeneous_chassis(const RankLayout& layout,
                             std::vector<Weighted> ChassisLayout::* items) {
  const ChassisLayout& first = layout.chassis.front();
  return std::ranges::all_of(layout.chassis, [&](const ChassisLayout& chassis) {
    return chassis.ranks.size() == first.ranks.size() &&
           std::ranges::equal(chassis.*items, first.*items, {}, &Weighted::weight,
                              &Weighted::weight);
  });
}

std::string format_supporting_algorithms(Collective kind) {
  std::string names = get_name(Algorithm::automatic);
  for (const AlgorithmEntry& entry : algorithm_table) {
    if (kind <= entry.last_supported_kind) names += ", " + get_name(entry.algorithm);
  }
  return names;
}

}  // namespace

std::expected<void, std::string> check_algorithm_support(Algorithm algorithm, Collective kind,
                                                         const RankLayout& layout) {
  if (kind > get_algorithm_entry(algorithm).last_supported_kind) {
    return std::unexpected(std::format("algorithm {} does not support {}; choose from {}",
                                       get_name(algorithm), get_name(kind),
                                       format_supporting_algorithms(kind)));
  }
  if (algorithm == Algorithm::direct && layout.rank_count > max_direct_ranks) {
    return std::unexpected(
        std::format("the rank count ({}) exceeds the limit of {} for algorithm direct; use fewer "
                    "GPUs",
                    layout.rank_count, max_direct_ranks));
  }
  const bool is_nvls = algorithm == Algorithm::nvls;
  if (is_nvls && layout.chassis.front().planes.empty()) {
    return std::unexpected(
        "algorithm nvls requires a switch that has a `reduction_rate` and is linked to every GPU "
        "of a node; choose another algorithm");
  }
  if (is_nvls && layout.chassis.size() > 1 && kind != Collective::all_reduce) {
    return std::unexpected(std::format(
        "algorithm nvls supports only all_reduce across {} nodes, not {}; choose ring or "
        "hierarchical",
        layout.chassis.size(), get_name(kind)));
  }
  if ((is_nvls && !has_homogeneous_chassis(layout, &ChassisLayout::planes)) ||
      (algorithm == Algorithm::hierarchical &&
       !has_homogeneous_chassis(layout, &ChassisLayout::rings))) {
    return std::unexpected(std::format(
        "algorithm {} requires the same GPU count and links in all {} nodes; choose ring",
        get_name(algorithm), layout.chassis.size()));
  }
  return {};
}

Schedule make_schedule(Algorithm algorithm, const ScheduleRequest& request) {
  Schedule schedule{
      .kind = request.kind, .rank_count = request.layout.rank_count, .root = request.root};
  if (schedule.rank_count > 1) {
    get_algorithm_entry(algorithm).build_schedule(schedule, request);
    return schedule;
  }
  schedule.chunk_count = 1;
  schedule.set_chunk_owner(0, 1, 0);
  schedule.add_thread_block(
      {.steps = {{.source = {ChunkBuffer::input}, .destination = {ChunkBuffer::output}}}});
  return schedule;
}

}  // namespace flitwise

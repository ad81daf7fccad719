#include "flitwise/collective/program.hpp"

#include <algorithm>
#include <cmath>

#include "flitwise/collective/algorithms.hpp"

namespace flitwise {
namespace {

/// Channels fill one after another, so the count is fractional: the last one may be partly used.
double compute_channel_count(const ProtocolCosts& costs, double size, int shard_count) {
  return std::clamp<double>(size / shard_count / static_cast<double>(costs.min_channel_bytes), 1,
                            costs.max_channels);
}

/// The fractional loop count under NCCL's chunk size heuristic, which halves the message size while
/// the loop count is too low to amortise the pipeline fill time.
double compute_heuristic_loop_count(const Schedule::Pipeline& pipeline, const ProtocolCosts& costs,
                                    int shard_count, double size) {
  Bytes message_bytes = costs.slot_bytes;
  double loop_count =
      size / pipeline.partition_count /
      (static_cast<double>(message_bytes) * compute_channel_count(costs, size, shard_count));
  for (const int threshold : pipeline.loop_thresholds) {
    if (loop_count >= threshold || message_bytes <= costs.min_channel_bytes) continue;
    loop_count *= 2;
    message_bytes /= 2;
  }
  return loop_count;
}

/// Divides the array into loops such that neither a channel's message size nor the loop count falls
/// as the array grows. The heuristic has that property only until all channels are in use, and then
/// at powers of two. Between those, the size of a loop is interpolated.
void set_pipeline_loops(const Schedule::Pipeline& pipeline, const ProtocolCosts& costs,
                        int shard_count, CollectivePlan& plan) {
  const auto compute_loop_count = [&](double size) {
    return compute_heuristic_loop_count(pipeline, costs, shard_count, size);
  };
  const auto size = static_cast<double>(plan.size);
  const double all_channels_size =
      static_cast<double>(costs.min_channel_bytes) * costs.max_channels * shard_count;
  double loop_count = compute_loop_count(std::min(size, all_channels_size));
  double message_count = loop_count;  // Per channel and partition, without rounding.
  if (size > all_channels_size) {
    const double lower_size = std::exp2(std::ilogb(size));
    const auto interpolate_count = [&](double lower_count, double upper_count) {
      return size / std::lerp(lower_size / lower_count, 2 * lower_size / upper_count,
                              size / lower_size - 1);
    };
    const double lower_count = compute_loop_count(lower_size);
    const double upper_count = compute_loop_count(2 * lower_size);
    const double max_loop_count = std::max(loop_count, 1.0) * size / all_channels_size;
    loop_count =
        std::min(interpolate_count(std::ceil(lower_count), std::ceil(upper_count)), max_loop_count);
    message_count = interpolate_count(lower_count, upper_count);
  }
  // Equal loops are preferred if they shrink the messages only negligibly.
  constexpr double max_rounding_ratio = 1.005;
  if (std::ceil(loop_count) < max_rounding_ratio * loop_count) loop_count = std::ceil(loop_count);
  plan.set_loop_count(loop_count);
  plan.message_gap_count = std::max(message_count * pipeline.partition_count - 1, 0.0);
}

/// The data is striped over all rings or rails, unless that leaves one with less than a flit per
/// step. A ring that is added as the array grows therefore saves no significant time.
int compute_max_ring_count(const CollectiveSpec& spec, Algorithm algorithm, int rank_count) {
  constexpr Bytes min_ring_step_bytes = 16;
  const bool is_sharded = algorithm == Algorithm::ring && !is_rooted(spec.kind);
  const Bytes step_bytes = spec.size / (is_sharded ? rank_count : 1);
  return static_cast<int>(std::clamp<Bytes>(step_bytes / min_ring_step_bytes, 1, 1 << 30));
}

}  // namespace

CollectiveProgram make_collective_program(const Communicator& communicator,
                                          const CollectiveSpec& spec, const KernelChoice& choice) {
  const int rank_count = communicator.get_rank_count();
  const auto schedule = std::make_shared<const Schedule>(make_schedule(
      choice.algorithm, {spec.kind, communicator.layout, spec.root,
                         compute_max_ring_count(spec, choice.algorithm, rank_count)}));
  const ProtocolCosts& costs = communicator.library.get_costs(choice.protocol);
  // For the LL ring, `min_channel_bytes` applies to each rank's shard rather than to the array.
  const bool is_ll_ring =
      choice.algorithm == Algorithm::ring && choice.protocol == CollectiveProtocol::ll;
  const int shard_count = is_ll_ring ? rank_count : 1;
  const double channel_count =
      compute_channel_count(costs, static_cast<double>(spec.size), shard_count);
  CollectivePlan plan{spec.size, choice.protocol, static_cast<int>(std::ceil(channel_count)),
                      spec.launch, channel_count / std::ceil(channel_count)};
  if (schedule->pipeline) {
    set_pipeline_loops(*schedule->pipeline, costs, shard_count, plan);
  } else if (choice.algorithm == Algorithm::ring && costs.hop_latency > Time{}) {
    plan.slices_per_step = 2;
  }
  return {schedule, plan};
}

}  // namespace flitwise

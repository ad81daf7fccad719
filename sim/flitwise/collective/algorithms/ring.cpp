#include <algorithm>
#include <cstddef>
#include <ranges>
#include <vector>

#include "flitwise/collective/algorithms/builders.hpp"

namespace flitwise {
namespace {

/// The steps of the rank at `ring_index`, which owns the segment with the same index.
std::vector<ScheduleStep> make_ring_steps(Collective kind, int ring_size, int ring_index,
                                          int prev_connection, int next_connection,
                                          const CollectivePhase& phase) {
  const ChunkAddress source = phase.get_source_address();
  const ChunkAddress result = phase.get_destination_address();
  std::vector<ScheduleStep> steps;
  // The first repetition of `step` processes segment `ring_index` - `segment_lag`.
  const auto append_step = [&](int segment_lag, int repeat_count, ScheduleStep step) {
    step.chunk_count = phase.chunks_per_step;
    step.repeat_count = repeat_count;
    step.first_segment = (ring_index + ring_size - segment_lag % ring_size) % ring_size;
    step.segment_count = ring_size;
    if (repeat_count > 0) steps.push_back(step);
  };
  if (ring_size == 1) {
    append_step(0, 1, {.source = source, .destination = result, .fused = true});
    return steps;
  }
  if (kind == Collective::all_gather) {
    append_step(0, 1,
                {.source = source, .destination = result, .send_connection = next_connection});
  } else {
    append_step(1, 1, {.source = source, .send_connection = next_connection});
    append_step(
        2, ring_size - 2,
        {.recv_connection = prev_connection, .source = source, .send_connection = next_connection});
    append_step(
        0, 1,
        {.recv_connection = prev_connection,
         .source = source,
         .destination = result,
         .send_connection = kind == Collective::all_reduce ? next_connection : no_connection});
  }
  if (kind == Collective::reduce_scatter) return steps;
  append_step(1, ring_size - 2,
              {.recv_connection = prev_connection,
               .destination = result,
               .send_connection = next_connection});
  append_step(ring_size - 1, 1, {.recv_connection = prev_connection, .destination = result});
  return steps;
}

/// Adds one thread block per element of `ranks`, consecutively. Returns the index of the first.
int add_ring_blocks(Schedule& schedule, Collective kind, const std::vector<int>& ranks,
                    const CollectivePhase& phase) {
  const int ring_size = static_cast<int>(ranks.size());
  const int first_block = static_cast<int>(schedule.thread_blocks.size());
  const int first_connection = static_cast<int>(schedule.connections.size());
  for (int index = 0; index < ring_size; ++index) {
    const int next_connection =
        ring_size > 1 ? schedule.add_connection(ranks[index], ranks[(index + 1) % ring_size])
                      : no_connection;
    const int prev_connection = first_connection + (index + ring_size - 1) % ring_size;
    schedule.add_thread_block(
        {ranks[index], phase.channel_fraction,
         make_ring_steps(kind, ring_size, index, prev_connection, next_connection, phase)});
  }
  return first_block;
}

void set_segment_owners(Schedule& schedule, const std::vector<int>& ranks,
                        const CollectivePhase& phase) {
  for (int index = 0; index < std::ssize(ranks); ++index) {
    schedule.set_chunk_owner(phase.first_chunk + index * phase.chunks_per_step,
                             phase.chunks_per_step, ranks[index]);
  }
}

/// Adds one thread block per element of `ranks`, with one step that forwards to the next rank.
/// Returns the index of the first thread block.
int add_chain_blocks(Schedule& schedule, const std::vector<int>& ranks,
                     const CollectivePhase& phase) {
  const int first_block = static_cast<int>(schedule.thread_blocks.size());
  int prev_connection = no_connection;
  for (std::size_t i = 0; i < ranks.size(); ++i) {
    const int next_connection =
        i + 1 < ranks.size() ? schedule.add_connection(ranks[i], ranks[i + 1]) : no_connection;
    const ScheduleStep step{.recv_connection = prev_connection,
                            .send_connection = next_connection,
                            .chunk_count = phase.chunks_per_step};
    schedule.add_thread_block({ranks[i], phase.channel_fraction, {step}});
    prev_connection = next_connection;
  }
  return first_block;
}

/// Rotates the ring `ranks` into a chain that starts (broadcast) or ends (reduce) at the root.
void add_rooted_chain(Schedule& schedule, std::vector<int> ranks, const CollectivePhase& phase) {
  const auto root = std::ranges::find(ranks, schedule.root);
  if (schedule.kind == Collective::broadcast) {
    std::ranges::rotate(ranks, root);
    add_chain_broadcast(schedule, ranks, phase);
  } else {
    std::ranges::rotate(ranks, root + 1);
    add_chain_reduction(schedule, ranks, phase);
  }
}

/// Adds the hierarchical collective that uses ring `ring_index` of every chassis: an intra-chassis
/// reduce-scatter, one inter-chassis ring per local rank, and an intra-chassis all-gather.
void add_hierarchical_rings(Schedule& schedule, const RankLayout& layout, std::size_t ring_index,
                            const CollectivePhase& phase) {
  const Collective kind = *schedule.kind;
  const int chassis_count = static_cast<int>(layout.chassis.size());
  const int shard_chunk_count = phase.chunks_per_step * chassis_count;
  std::vector<int> first_network_blocks;  // The first thread block of each inter-chassis ring.
  for (int index = 0; index < layout.rank_count / chassis_count; ++index) {
    std::vector<int> ranks;
    ranks.reserve(layout.chassis.size());
    for (const ChassisLayout& chassis : layout.chassis) {
      ranks.push_back(chassis.rings[ring_index].members[index]);
    }
    const CollectivePhase network_phase{
        phase.first_chunk + index * shard_chunk_count, phase.chunks_per_step,
        phase.channel_fraction,
        kind == Collective::all_gather ? ChunkBuffer::input : ChunkBuffer::output};
    first_network_blocks.push_back(add_ring_blocks(schedule, kind, ranks, network_phase));
    set_segment_owners(schedule, ranks, network_phase);
  }
  for (int chassis_index = 0; chassis_index < chassis_count; ++chassis_index) {
    const std::vector<int>& ranks = layout.chassis[chassis_index].rings[ring_index].members;
    CollectivePhase local_phase{phase.first_chunk, shard_chunk_count, phase.channel_fraction};
    if (kind != Collective::all_gather) {
      const int first_block =
          add_ring_blocks(schedule, Collective::reduce_scatter, ranks, local_phase);
      for (int i = 0; i < std::ssize(ranks); ++i) {
        schedule.add_dependency(first_network_blocks[i] + chassis_index, first_block + i);
      }
    }
    if (kind != Collective::reduce_scatter) {
      local_phase.source = ChunkBuffer::output;
      const int first_block = add_ring_blocks(schedule, Collective::all_gather, ranks, local_phase);
      for (int i = 0; i < std::ssize(ranks); ++i) {
        schedule.add_dependency(first_block + i, first_network_blocks[i] + chassis_index);
      }
    }
  }
}

}  // namespace

int add_chain_reduction(Schedule& schedule, const std::vector<int>& ranks,
                        const CollectivePhase& phase) {
  const int first_block = add_chain_blocks(schedule, ranks, phase);
  for (ThreadBlock& block : std::views::drop(schedule.thread_blocks, first_block)) {
    block.steps.front().source = phase.get_source_address();
  }
  schedule.thread_blocks.back().steps.front().destination = phase.get_destination_address();
  return static_cast<int>(schedule.thread_blocks.size()) - 1;
}

int add_chain_broadcast(Schedule& schedule, const std::vector<int>& ranks,
                        const CollectivePhase& phase) {
  const int first_block = add_chain_blocks(schedule, ranks, phase);
  for (ThreadBlock& block : std::views::drop(schedule.thread_blocks, first_block)) {
    block.steps.front().destination = phase.get_destination_address();
  }
  schedule.thread_blocks[first_block].steps.front().source = phase.get_source_address();
  return first_block;
}

void build_ring_schedule(Schedule& schedule, const ScheduleRequest& request) {
  const bool has_root = is_rooted(request.kind);
  const RankLayout& layout =
      has_root ? request.layout.get_rooted_layout(request.root) : request.layout;
  const std::vector<Ring> rings = layout.make_global_rings(request.max_rings);
  const double total_weight = sum_weights(rings);
  schedule.relay_paths = layout.relay_paths;
  if (has_root)
    schedule.pipeline = Schedule::Pipeline::make_pipeline_for_depth(schedule.rank_count - 1);
  for (const Ring& ring : rings) {
    const CollectivePhase phase{schedule.chunk_count, ring.weight, ring.weight / total_weight};
    if (has_root) {
      add_rooted_chain(schedule, ring.members, phase);
    } else {
      add_ring_blocks(schedule, request.kind, ring.members, phase);
      set_segment_owners(schedule, ring.members, phase);
    }
    schedule.chunk_count += ring.weight * (has_root ? 1 : schedule.rank_count);
  }
}

void build_hierarchical_schedule(Schedule& schedule, const ScheduleRequest& request) {
  const ChassisLayout& first_chassis = request.layout.chassis.front();
  const double total_weight = sum_weights(first_chassis.rings);
  schedule.relay_paths = request.layout.relay_paths;
  if (request.layout.chassis.size() > 1) {
    schedule.pipeline = {.partition_count = static_cast<int>(first_chassis.ranks.size())};
  }
  for (const auto [ring_index, ring] : std::views::enumerate(first_chassis.rings)) {
    add_hierarchical_rings(schedule, request.layout, ring_index,
                           {schedule.chunk_count, ring.weight, ring.weight / total_weight});
    schedule.chunk_count += ring.weight * schedule.rank_count;
  }
}

}  // namespace flitwise

#pragma once

#include <vector>

#include "flitwise/collective/algorithms.hpp"
#include "flitwise/collective/schedule.hpp"

namespace flitwise {

/// Each builder adds connections and thread blocks to `schedule`, whose `kind`, `rank_count` (at
/// least 2) and `root` are already set.
void build_ring_schedule(Schedule& schedule, const ScheduleRequest& request);
void build_hierarchical_schedule(Schedule& schedule, const ScheduleRequest& request);
void build_tree_schedule(Schedule& schedule, const ScheduleRequest& request);
void build_halving_doubling_schedule(Schedule& schedule, const ScheduleRequest& request);
void build_direct_schedule(Schedule& schedule, const ScheduleRequest& request);
void build_nvls_schedule(Schedule& schedule, const ScheduleRequest& request);

/// The chunks, channels and buffers of one phase of an algorithm.
struct CollectivePhase {
  int first_chunk = 0;
  int chunks_per_step = 1;
  double channel_fraction = 1;
  ChunkBuffer source = ChunkBuffer::input;
  ChunkBuffer destination = ChunkBuffer::output;

  ChunkAddress get_source_address() const { return {source, first_chunk}; }
  ChunkAddress get_destination_address() const { return {destination, first_chunk}; }
};

/// Reduces the chunks of `phase` along the chain `ranks`. Returns the last rank's thread block.
int add_chain_reduction(Schedule& schedule, const std::vector<int>& ranks,
                        const CollectivePhase& phase);
/// Broadcasts the chunks of `phase` along the chain `ranks`. Returns the first rank's thread block.
int add_chain_broadcast(Schedule& schedule, const std::vector<int>& ranks,
                        const CollectivePhase& phase);

/// The thread blocks of one rank in a double binary tree, with one element per tree.
struct TreeRankBlocks {
  std::vector<int> input_blocks;   ///< read the rank's input
  std::vector<int> result_blocks;  ///< store the reduced result
};

/// Adds a double binary tree all-reduce over `ranks` (at least 2). Each tree carries
/// `phase.chunks_per_step` chunks. The result is indexed like `ranks`.
std::vector<TreeRankBlocks> add_double_binary_tree(Schedule& schedule,
                                                   const std::vector<int>& ranks,
                                                   const CollectivePhase& phase);

}  // namespace flitwise

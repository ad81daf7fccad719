#include <cstddef>
#include <vector>

#include "flitwise/collective/algorithms/builders.hpp"

namespace flitwise {
namespace {

/// Builds the NVLS (NVLink SHARP) steps of one switch. The switch processes a contiguous region of
/// the array, which consists of one shard of `phase.chunks_per_step` chunks per local rank.
class NvlsPlaneBuilder {
 public:
  NvlsPlaneBuilder(Schedule& schedule, const ChassisLayout& chassis, NodeId switch_node,
                   const CollectivePhase& phase)
      : schedule_(schedule),
        ranks_(chassis.ranks),
        switch_participant_(schedule.rank_count + static_cast<int>(schedule.switches.size())),
        phase_(phase),
        region_chunk_count_(phase.chunks_per_step * static_cast<int>(chassis.ranks.size())) {
    schedule.switches.push_back(switch_node);
    for (int local_rank = 0; local_rank < std::ssize(ranks_); ++local_rank) {
      schedule.set_chunk_owner(get_shard_offset(local_rank), phase.chunks_per_step,
                               ranks_[local_rank]);
    }
  }

  int get_shard_offset(int local_rank) const {
    return phase_.first_chunk + local_rank * phase_.chunks_per_step;
  }

  /// The switch reduces the region over all ranks, and each rank stores its shard at
  /// `get_shard_address(local_rank)`. Returns the receiving thread block of each local rank.
  template <typename AddressFunction>
  std::vector<int> add_reduce_scatter(const AddressFunction& get_shard_address) {
    const ChunkAddress region{ChunkBuffer::input, phase_.first_chunk};
    const int reduction_block = schedule_.add_thread_block({switch_participant_});
    for (const int rank : ranks_) {
      const Sender upstream = add_sender(rank, switch_participant_, region, region_chunk_count_);
      std::vector<ScheduleStep>& steps = schedule_.thread_blocks[reduction_block].steps;
      steps.push_back(make_recv_step(upstream.connection, region, region_chunk_count_));
      steps.back().accumulates = steps.size() > 1;
    }
    std::vector<int> recv_blocks;
    for (int local_rank = 0; local_rank < std::ssize(ranks_); ++local_rank) {
      const Sender downstream =
          add_sender(switch_participant_, ranks_[local_rank],
                     {ChunkBuffer::input, get_shard_offset(local_rank)}, phase_.chunks_per_step);
      schedule_.add_dependency(downstream.block, reduction_block);
      const ScheduleStep recv_step = make_recv_step(
          downstream.connection, get_shard_address(local_rank), phase_.chunks_per_step);
      recv_blocks.push_back(schedule_.add_thread_block({ranks_[local_rank], 1, {recv_step}}));
    }
    return recv_blocks;
  }

  /// Each rank sends its shard from `get_shard_address(local_rank)`, and the switch multicasts the
  /// region to all ranks. Returns the sending thread block of each local rank.
  template <typename AddressFunction>
  std::vector<int> add_all_gather(const AddressFunction& get_shard_address) {
    const int gather_block = schedule_.add_thread_block({switch_participant_});
    std::vector<int> send_blocks;
    for (int local_rank = 0; local_rank < std::ssize(ranks_); ++local_rank) {
      const Sender upstream = add_sender(ranks_[local_rank], switch_participant_,
                                         get_shard_address(local_rank), phase_.chunks_per_step);
      schedule_.thread_blocks[gather_block].steps.push_back(
          make_recv_step(upstream.connection, {ChunkBuffer::output, get_shard_offset(local_rank)},
                         phase_.chunks_per_step));
      send_blocks.push_back(upstream.block);
    }
    const ChunkAddress region{ChunkBuffer::output, phase_.first_chunk};
    for (const int rank : ranks_) {
      const Sender downstream = add_sender(switch_participant_, rank, region, region_chunk_count_);
      schedule_.add_dependency(downstream.block, gather_block);
      // The switch writes to the library's staging buffer, so the rank copies to the user buffer.
      ScheduleStep copy_step = make_recv_step(downstream.connection, region, region_chunk_count_);
      copy_step.fused = false;
      schedule_.add_thread_block({rank, phase_.channel_fraction, {copy_step}});
    }
    return send_blocks;
  }

 private:
  struct Sender {
    int block, connection;
  };

  Sender add_sender(int sender, int receiver, ChunkAddress source, int chunk_count) {
    const int connection = schedule_.add_connection(sender, receiver);
    const ScheduleStep step{
        .source = source, .send_connection = connection, .chunk_count = chunk_count};
    return {schedule_.add_thread_block({sender, phase_.channel_fraction, {step}}), connection};
  }

  static ScheduleStep make_recv_step(int connection, ChunkAddress destination, int chunk_count) {
    return {.recv_connection = connection,
            .destination = destination,
            .chunk_count = chunk_count,
            .fused = true};
  }

  Schedule& schedule_;
  const std::vector<int>& ranks_;
  int switch_participant_;
  CollectivePhase phase_;
  int region_chunk_count_;
};

/// Indexed by local rank, then by chassis.
using NvlsTreeBlocks = std::vector<std::vector<TreeRankBlocks>>;

/// For each local rank, adds an all-reduce of the scratch buffer across all chassis (NVLS tree).
NvlsTreeBlocks add_nvls_trees(Schedule& schedule, const RankLayout& layout) {
  NvlsTreeBlocks trees;
  const CollectivePhase phase{0, schedule.scratch_chunk_count / 2, 1, ChunkBuffer::scratch,
                              ChunkBuffer::scratch};
  for (std::size_t local_rank = 0; local_rank < layout.chassis.front().ranks.size(); ++local_rank) {
    std::vector<int> ranks;
    ranks.reserve(layout.chassis.size());
    for (const ChassisLayout& chassis : layout.chassis) ranks.push_back(chassis.ranks[local_rank]);
    trees.push_back(add_double_binary_tree(schedule, ranks, phase));
  }
  return trees;
}

/// Adds a reduce-scatter and an all-gather on `plane`, with the inter-chassis all-reduce of `trees`
/// between them. `trees` is empty for a single chassis.
void add_nvls_all_reduce(Schedule& schedule, NvlsPlaneBuilder& plane, int scratch_offset,
                         const NvlsTreeBlocks& trees, std::size_t chassis_index) {
  const auto get_shard_address = [&](int /*local_rank*/) {
    return ChunkAddress{ChunkBuffer::scratch, scratch_offset};
  };
  const std::vector<int> recv_blocks = plane.add_reduce_scatter(get_shard_address);
  const std::vector<int> send_blocks = plane.add_all_gather(get_shard_address);
  for (std::size_t local_rank = 0; local_rank < recv_blocks.size(); ++local_rank) {
    if (trees.empty()) {
      schedule.add_dependency(send_blocks[local_rank], recv_blocks[local_rank]);
      continue;
    }
    const TreeRankBlocks& tree = trees[local_rank][chassis_index];
    for (const int block : tree.input_blocks)
      schedule.add_dependency(block, recv_blocks[local_rank]);
    for (const int block : tree.result_blocks) {
      schedule.add_dependency(send_blocks[local_rank], block);
    }
  }
}

}  // namespace

void build_nvls_schedule(Schedule& schedule, const ScheduleRequest& request) {
  const RankLayout& layout = request.layout;
  const int local_rank_count = static_cast<int>(layout.chassis.front().ranks.size());
  const double total_weight = sum_weights(layout.chassis.front().planes);
  // The chunk count is doubled so that each of the two binary trees can carry half of the chunks.
  schedule.scratch_chunk_count = 2 * static_cast<int>(total_weight);
  schedule.chunk_count = local_rank_count * schedule.scratch_chunk_count;
  // The thresholds are those of NCCL's chunk size heuristic for NVLS.
  schedule.pipeline = {.partition_count = local_rank_count, .loop_thresholds = {64, 8, 2}};
  NvlsTreeBlocks trees;
  if (layout.chassis.size() > 1) trees = add_nvls_trees(schedule, layout);

  for (std::size_t chassis_index = 0; chassis_index < layout.chassis.size(); ++chassis_index) {
    const ChassisLayout& chassis = layout.chassis[chassis_index];
    int scratch_offset = 0;  // The number of chunks per rank in the preceding planes.
    for (const auto [switch_node, weight, rate] : chassis.planes) {
      const CollectivePhase phase{scratch_offset * local_rank_count, 2 * weight,
                                  weight / total_weight};
      NvlsPlaneBuilder plane(schedule, chassis, switch_node, phase);
      if (request.kind == Collective::all_gather) {
        plane.add_all_gather([&](int local_rank) {
          return ChunkAddress{ChunkBuffer::input, plane.get_shard_offset(local_rank)};
        });
      } else if (request.kind == Collective::reduce_scatter) {
        plane.add_reduce_scatter([&](int local_rank) {
          return ChunkAddress{ChunkBuffer::output, plane.get_shard_offset(local_rank)};
        });
      } else {
        add_nvls_all_reduce(schedule, plane, scratch_offset, trees, chassis_index);
      }
      scratch_offset += phase.chunks_per_step;
    }
  }
}

}  // namespace flitwise
